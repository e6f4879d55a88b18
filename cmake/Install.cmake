set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tagbus)

if(BUILD_SHARED_LIBS AND TARGET tagbus-tags)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET tagbus-tags APPEND PROPERTY INSTALL_RPATH
               "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_libraries}")
endif()
set_target_properties(${tagbus_targets} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS ${tagbus_targets} EXPORT tagbus)
install(EXPORT tagbus NAMESPACE tagbus:: FILE tagbusTargets.cmake DESTINATION ${package_folder})
install(FILES include/tagbus/tagbus.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tagbus)
foreach(layer IN LISTS tagbus_layers)
  install(DIRECTORY include/tagbus/${layer} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tagbus)
endforeach()

get_property(lua_version GLOBAL PROPERTY tagbus_found_lua_version)
configure_package_config_file(cmake/tagbusConfig.cmake.in tagbusConfig.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(tagbusConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tagbusConfig.cmake ${PROJECT_BINARY_DIR}/tagbusConfigVersion.cmake
              cmake/Dependencies.cmake cmake/Lua.cmake cmake/TagbusTagHeader.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
