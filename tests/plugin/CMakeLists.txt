function(tagbus_test_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # Otherwise g++ marks some of the standard library's symbols as never to be unloaded.
  target_compile_options(${name} PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU>,$<PLATFORM_ID:Linux>>:-fno-gnu-unique>)
  string(TOUPPER ${name} macro)
  target_compile_definitions(plugin_test PRIVATE ${macro}="$<TARGET_FILE:${name}>")
  add_dependencies(plugin_test ${name})
endfunction()

tagbus_program(plugin_test GLOB plugin_test.cc LINK test_support tagbus::trace GTest::gtest_main ${CMAKE_DL_LIBS})
add_test(NAME plugin_test COMMAND plugin_test)

foreach(name first_plugin rebuilt_plugin)
  tagbus_test_plugin(${name} plugin.cc)
  target_link_libraries(${name} PRIVATE tagbus::tagbus)
endforeach()
target_compile_definitions(rebuilt_plugin PRIVATE REBUILT)

# With visible symbols, the dynamic linker gives a plug-in its host's type ids.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  foreach(name hidden_plugin visible_plugin other_visible_plugin)
    tagbus_test_plugin(${name} declaring_plugin.cc)
    target_link_libraries(${name} PRIVATE tagbus::tagbus)
  endforeach()
  set_target_properties(visible_plugin other_visible_plugin PROPERTIES CXX_VISIBILITY_PRESET default)
  target_link_options(plugin_test PRIVATE LINKER:--export-dynamic-symbol=*type_info_of*Bare*)
endif()

# A plug-in that has the library linked in, as it should not.
file(GLOB core_sources ${PROJECT_SOURCE_DIR}/src/core/*.cc)
tagbus_test_plugin(selfish_plugin ${core_sources})
target_include_directories(selfish_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(selfish_plugin PRIVATE spdlog::spdlog absl::flat_hash_set absl::strings)
