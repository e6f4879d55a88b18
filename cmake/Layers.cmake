# Libraries made of the folders under src/ and include/tagbus/.

tagbus_find_core(REQUIRED)

# Declares the option TAGBUS_<part>, and finds what it needs if it is on.
function(tagbus_part part description)
  set(missing "")
  if(PROJECT_IS_TOP_LEVEL OR TAGBUS_${part})
    foreach(dependency IN LISTS ARGN)
      tagbus_find(${dependency})
      if(NOT TARGET tagbus_deps::${dependency})
        list(APPEND missing ${dependency})
      endif()
    endforeach()
  endif()
  if(PROJECT_IS_TOP_LEVEL AND NOT missing)
    option(TAGBUS_${part} "${description}" ON)
  elseif(NOT PROJECT_IS_TOP_LEVEL)
    option(TAGBUS_${part} "${description}" OFF)
  endif()
  if(missing AND TAGBUS_${part})
    message(FATAL_ERROR "TAGBUS_${part} needs these, which were not found: ${missing}")
  elseif(missing)
    message(STATUS "tagbus: leaving out ${part}, for want of: ${missing}")
  endif()
endfunction()

macro(tagbus_add_layers target type)
  set(sources "")
  foreach(layer ${ARGN})
    file(GLOB layer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${layer}/*.cc)
    set_source_files_properties(${layer_sources} PROPERTIES UNITY_GROUP ${layer})
    list(APPEND sources ${layer_sources})
    list(APPEND tagbus_layers ${layer})
  endforeach()
  add_library(${target} ${type} ${sources})
  if(TAGBUS_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  endif()
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target}
    PRIVATE absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::hash absl::strings)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # Pairing loads makes them wait for the narrow stores that came just before.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>
                         $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-tree-slp-vectorize>)
  list(APPEND tagbus_targets ${target})
endmacro()

# Shared if BUILD_SHARED_LIBS says so.
macro(tagbus_library target)
  tagbus_add_layers(${target} "" ${ARGN})
  add_library(tagbus::${target} ALIAS ${target})
endmacro()

# Always static: these keep no state of their own, so each module may link one.
macro(tagbus_optional_library layer above)
  tagbus_add_layers(tagbus_${layer} STATIC ${layer})
  add_library(tagbus::${layer} ALIAS tagbus_${layer})
  set_target_properties(tagbus_${layer} PROPERTIES EXPORT_NAME ${layer})
  target_link_libraries(tagbus_${layer} PUBLIC tagbus::${above})
  foreach(dependency ${ARGN})
    if("${dependency}" MATCHES "json|utfcpp")  # Headers alone.
      target_link_libraries(tagbus_${layer} PRIVATE $<BUILD_INTERFACE:tagbus_deps::${dependency}>)
    else()
      target_link_libraries(tagbus_${layer} PUBLIC tagbus_deps::${dependency})
    endif()
  endforeach()
endmacro()
