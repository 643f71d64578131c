# add_sycl_to_target(TARGET target [SOURCES source...] [OPTIONS flag...])
#
# Compiles SOURCES, or else all the target's C++ sources, as SYCL, and links the target with Sheaf.
# OPTIONS are flags for sheaf++, such as --offload-arch=sm_90.
#
# The target keeps CMake's ordinary rules, and with them its flags, header dependencies and entries in
# compile_commands.json. sheaf++ becomes its compiler launcher: it gives a command that defines
# SYCL_LANGUAGE_VERSION to clang, and leaves any other to the project's own compiler.
function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" TARGET "SOURCES;OPTIONS")
  if(NOT TARGET "${arg_TARGET}" OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: add_sycl_to_target(TARGET existing_target [SOURCES ...] [OPTIONS ...])")
  endif()
  get_property(driver GLOBAL PROPERTY SHEAF_DRIVER)

  get_property(launcher TARGET ${arg_TARGET} PROPERTY CXX_COMPILER_LAUNCHER)
  if(driver IN_LIST launcher)
    list(INSERT launcher 1 ${arg_OPTIONS} -fsycl)
  else()
    list(PREPEND launcher ${driver} ${arg_OPTIONS} --launcher)
  endif()
  set_property(TARGET ${arg_TARGET} PROPERTY CXX_COMPILER_LAUNCHER ${launcher})

  # Module scans belong to the project's own compiler.
  set(marker SYCL_LANGUAGE_VERSION=202012L)
  if(arg_SOURCES)
    target_sources(${arg_TARGET} PRIVATE ${arg_SOURCES})
    # All targets of a directory share a source's properties.
    set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${arg_TARGET} APPEND PROPERTY COMPILE_DEFINITIONS
                 "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${arg_TARGET}>:${marker}>")
    set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${arg_TARGET} PROPERTY CXX_SCAN_FOR_MODULES OFF)
  else()
    target_compile_definitions(${arg_TARGET} PRIVATE ${marker})
    set_property(TARGET ${arg_TARGET} PROPERTY CXX_SCAN_FOR_MODULES OFF)
  endif()
  if(TARGET sheaf++)
    add_dependencies(${arg_TARGET} sheaf++)
  endif()

  # Set as properties, because a target cannot mix the two signatures of target_link_libraries.
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY LINK_LIBRARIES Sheaf::sheaf)
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Sheaf::sheaf)
endfunction()
