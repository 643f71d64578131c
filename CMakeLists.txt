cmake_minimum_required(VERSION 3.21)
include(cmake/defaults.cmake)
project(Sheaf VERSION 0.2.0 DESCRIPTION "SYCL 2020 for NVIDIA GPUs and CPUs" LANGUAGES CXX)

option(BUILD_TESTING "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_WERROR "Treat warnings as errors" OFF)
option(SHEAF_CUDA "Support NVIDIA GPUs if a CUDA toolkit is found" ON)
set(SHEAF_TEST_AREAS "" CACHE STRING "The folders of tests/ to build; empty for all, and the examples")
set(SHEAF_COMPILER_FROM "" CACHE PATH "Another build whose sheaf++ and compiler plugin this one reuses")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${SHEAF_WERROR}>:-Werror>)
add_compile_options(-U_GLIBCXX_DEBUG) # an enclosing project may set it, but the library has the plain layouts
add_compile_options($<$<CONFIG:>:-O2>) # an enclosing project with no build type still wants fast launches
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-subobject-linkage) # g++ takes the sources that a unity build includes for headers
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  string(APPEND CMAKE_CXX_FLAGS_DEBUG " -gdwarf-4") # Debian's valgrind cannot read clang's DWARF 5
endif()

# The build tree has the layout of an installation, so the programs find their parts in both.
# $<1:...> keeps multi-configuration generators from adding a folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
# CMake would pad a build-tree search path with empty entries, which name the working directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(lib/cmake/AddSyclToTarget.cmake)

add_subdirectory(lib)
add_subdirectory(compat)
sheaf_add_subdirectories(plugins)
include(cmake/install.cmake)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  include(cmake/testing.cmake)
  if(SHEAF_TEST_AREAS)
    foreach(area support ${SHEAF_TEST_AREAS})
      add_subdirectory(tests/${area})
    endforeach()
  else()
    sheaf_add_subdirectories(tests)
    sheaf_add_subdirectories(examples)
  endif()
  sheaf_write_stage_manifest()
endif()
