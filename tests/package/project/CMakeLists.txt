# A user's project. The tests copy it out of the checkout, with heat.cpp beside it.
cmake_minimum_required(VERSION 3.21)
project(outside CXX)

if(SHEAF_URL)
  include(FetchContent)
  FetchContent_Declare(Sheaf GIT_REPOSITORY ${SHEAF_URL} GIT_TAG ${SHEAF_COMMIT})
  FetchContent_MakeAvailable(Sheaf)
else()
  find_package(Sheaf 0.1 REQUIRED)
endif()

add_executable(heat heat.cpp host_only.cpp)
add_sycl_to_target(TARGET heat SOURCES heat.cpp)
