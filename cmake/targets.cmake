# What the product's own targets have in common.

# Link this to see the contracts, lib/ as an include root, fmt and Boost.Container. It brings no code.
add_library(sheaf_internal INTERFACE)
target_include_directories(sheaf_internal INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(sheaf_internal SYSTEM INTERFACE ${SHEAF_BOOST_INCLUDE_DIR})
target_compile_definitions(sheaf_internal INTERFACE SHEAF_VERSION="${PROJECT_VERSION}")
target_compile_options(sheaf_internal INTERFACE -fvisibility=hidden -fvisibility-inlines-hidden)
target_link_libraries(sheaf_internal INTERFACE fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})

# Adds every folder under `parent` that has a CMakeLists.txt.
function(sheaf_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# sheaf_add_plugin(NAME SOURCE...) makes the target sheaf_NAME, built as lib/sheaf/libsheaf-NAME.so.
function(sheaf_add_plugin name)
  add_library(sheaf_${name} MODULE ${ARGN})
  target_link_libraries(sheaf_${name} PRIVATE sheaf_internal)
  set_target_properties(sheaf_${name} PROPERTIES OUTPUT_NAME sheaf-${name}
                        LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/sheaf>)
  install(TARGETS sheaf_${name} DESTINATION lib/sheaf)
  if(NOT name STREQUAL "compiler")
    target_link_options(sheaf_${name} PRIVATE LINKER:-z,nodelete
                        LINKER:--version-script=${PROJECT_SOURCE_DIR}/plugins/common/exports.map)
    add_dependencies(sheaf sheaf_${name})
  endif()
endfunction()

# sheaf_add_tool(NAME SOURCE...) makes the program bin/NAME.
function(sheaf_add_tool name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE sheaf_internal)
  install(TARGETS ${name} DESTINATION bin)
endfunction()
