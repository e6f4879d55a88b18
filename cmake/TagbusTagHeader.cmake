# tagbus_tag_header(<target> HEADER <path> [NAMESPACE <name>] FILES <file>...)
#
# Writes a header of constants from tag files or folders, which <target>
# and what links it can include as "<path>".
function(tagbus_tag_header target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;NAMESPACE" "FILES")
  if(NOT arg_HEADER OR NOT arg_FILES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tagbus_tag_header(<target> HEADER <path> [NAMESPACE <name>] FILES <file>...)")
  elseif(NOT TARGET tagbus::tagbus-tags)
    message(FATAL_ERROR "tagbus_tag_header needs tagbus built with TAGBUS_TAG_FILES=ON")
  elseif(NOT arg_NAMESPACE)
    set(arg_NAMESPACE tags)
  endif()

  set(inputs "")
  set(depends "")
  foreach(path IN LISTS arg_FILES)
    cmake_path(ABSOLUTE_PATH path)
    list(APPEND inputs ${path})
    if(IS_DIRECTORY ${path})
      file(GLOB_RECURSE path CONFIGURE_DEPENDS ${path}/*.[iI][nN][iI])
    endif()
    list(APPEND depends ${path})
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_tags)
  set(header ${folder}/${arg_HEADER})
  cmake_path(GET header PARENT_PATH header_folder)
  file(MAKE_DIRECTORY ${header_folder})
  add_custom_command(OUTPUT ${header}
    COMMAND tagbus::tagbus-tags header --namespace ${arg_NAMESPACE} --output ${header} -- ${inputs}
    DEPENDS tagbus::tagbus-tags ${depends}
    VERBATIM)
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
endfunction()
