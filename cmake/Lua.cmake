# Finds Lua 5.4 or 5.5. CMake's own module looks for the headers and the library
# apart, and may pair one version's with another's. Here the headers choose the
# library, and the pair must link. The installed package includes this too.
#
# LUA_INCLUDE_DIR and LUA_LIBRARY name a particular Lua, and TAGBUS_LUA_VERSION
# a version.

cmake_policy(VERSION 3.22)

function(tagbus_lua_header_version folder result)
  set(${result} "" PARENT_SCOPE)
  if(EXISTS "${folder}/lua.h")
    file(STRINGS "${folder}/lua.h" lines REGEX "^#define[ \t]+LUA_VERSION_M(AJ|IN)OR(_N)?[ \t]+\"?[0-9]")
    if(lines MATCHES "MAJOR[^0-9]*([0-9]+).*MINOR[^0-9]*([0-9]+)")
      set(${result} ${CMAKE_MATCH_1}.${CMAKE_MATCH_2} PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Those that may go with the headers in `folder`, the ones beside them first.
function(tagbus_lua_libraries folder version result)
  if(LUA_LIBRARY)
    set(${result} "${LUA_LIBRARY}" PARENT_SCOPE)
    return()
  endif()
  string(REPLACE "." "" digits ${version})
  string(REGEX REPLACE "/include(/[^/]*)?$" "" prefix "${folder}")
  set(names NAMES lua${version} lua${digits} lua-${version} lua.${version} lua)
  find_library(tagbus_lua_beside ${names} NO_CACHE PATHS "${prefix}" PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
  find_library(tagbus_lua_anywhere ${names} NO_CACHE)
  set(found ${tagbus_lua_beside} ${tagbus_lua_anywhere})
  list(FILTER found EXCLUDE REGEX "-NOTFOUND$")
  list(REMOVE_DUPLICATES found)
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Sets `result` to the language of the library's symbols, or to nothing if it
# does not go with the headers. No two versions have both of these functions.
function(tagbus_lua_linkage folder libraries result)
  set(scratch ${CMAKE_BINARY_DIR}/CMakeFiles/tagbus_lua)
  unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
  foreach(language "C" "C++")
    file(WRITE ${scratch}/check.cc "extern \"${language}\" {
#include \"lauxlib.h\"
#include \"lualib.h\"
}
int main() {
  lua_State* lua = luaL_newstate();
  luaL_openlibs(lua);
  return lua_newuserdatauv(lua, 1, 0) == nullptr;
}
")
    try_compile(tagbus_lua_links ${scratch} ${scratch}/check.cc
                CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${folder}" LINK_LIBRARIES ${libraries})
    if(tagbus_lua_links)
      set(${result} ${language} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} "" PARENT_SCOPE)
endfunction()

# Sets `folders`, `libraries` and `definitions`, if there is a Lua that fits.
function(tagbus_find_lua)
  set(versions 5.4 5.5)
  if(TAGBUS_LUA_VERSION)
    set(versions ${TAGBUS_LUA_VERSION})
  endif()
  set(tried "")
  while(TRUE)
    set(tagbus_lua_folder "${LUA_INCLUDE_DIR}")
    if(NOT tagbus_lua_folder)
      unset(tagbus_lua_folder)
      find_path(tagbus_lua_folder lua.h NO_CACHE HINTS ENV LUA_DIR
                PATH_SUFFIXES lua5.4 lua54 lua-5.4 lua5.5 lua55 lua-5.5 lua include)
    endif()
    string(REGEX REPLACE "/$" "" folder "${tagbus_lua_folder}")
    if(NOT folder OR folder IN_LIST tried)
      return()
    endif()
    list(APPEND tried "${folder}")
    list(APPEND CMAKE_IGNORE_PATH "${folder}")

    tagbus_lua_header_version("${folder}" version)
    if(NOT version IN_LIST versions)
      continue()
    endif()
    tagbus_lua_libraries("${folder}" ${version} candidates)
    foreach(library IN LISTS candidates)
      tagbus_lua_linkage("${folder}" "${library};${CMAKE_DL_LIBS}" language)
      if(NOT language)
        message(STATUS "tagbus: ${library} does not go with the Lua ${version} headers in ${folder}")
        continue()
      endif()
      set(folders "${folder}" PARENT_SCOPE)
      set(libraries "${library}" ${CMAKE_DL_LIBS} PARENT_SCOPE)
      if(language STREQUAL "C++")
        set(definitions TAGBUS_LUA_CXX PARENT_SCOPE)
      endif()
      set_property(GLOBAL PROPERTY tagbus_found_lua_version ${version})
      return()
    endforeach()
  endwhile()
endfunction()
