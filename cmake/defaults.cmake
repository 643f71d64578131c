# Choices made before project() for a checkout built on its own. An enclosing project makes its own.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  return()
endif()

set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel")

# Kernels need clang anyway, and it builds the rest faster than the system's compiler.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(SHEAF_PREFERRED_CXX NAMES clang++-22 clang++-19 NAMES_PER_DIR)
  if(SHEAF_PREFERRED_CXX)
    set(CMAKE_CXX_COMPILER ${SHEAF_PREFERRED_CXX})
  endif()
endif()

find_program(SHEAF_CCACHE ccache)
if(SHEAF_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${SHEAF_CCACHE} CACHE STRING "Runs each compile command")
endif()
