# find_package(Sheaf) gives the library Sheaf::sheaf and the function add_sycl_to_target.
if(CMAKE_VERSION VERSION_LESS 3.21)
  set(Sheaf_FOUND FALSE)
  set(Sheaf_NOT_FOUND_MESSAGE "Sheaf needs CMake 3.21 or later")
  return()
endif()
cmake_policy(VERSION 3.21)

include(${CMAKE_CURRENT_LIST_DIR}/SheafTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddSyclToTarget.cmake)

get_filename_component(Sheaf_PREFIX ${CMAKE_CURRENT_LIST_DIR}/../../.. REALPATH)
set_property(GLOBAL PROPERTY SHEAF_DRIVER ${Sheaf_PREFIX}/bin/sheaf++)
