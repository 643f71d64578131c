# The image format: shared by the runtime, the compiler and sheaf-inspect.
add_library(sheaf_container STATIC container/unit.hpp)
target_link_libraries(sheaf_container PUBLIC sheaf_internal PRIVATE sheaf_zstd)

# The runtime. Each layer's folder adds its sources.
add_library(sheaf SHARED ${PROJECT_SOURCE_DIR}/include/sycl/sycl.hpp)
add_library(Sheaf::sheaf ALIAS sheaf)
target_include_directories(sheaf PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(sheaf PUBLIC cxx_std_17)
target_link_libraries(sheaf PRIVATE sheaf_container)
# The runtime outlives every library that uses it, so dlclose never unloads it.
target_link_options(sheaf PRIVATE LINKER:-z,nodelete)
target_link_options(sheaf PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/sheaf.map)
set_target_properties(sheaf PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(sheaf sheaf_container PROPERTIES LINKER_LANGUAGE CXX)

foreach(layer container support backend program memory sched graph api tools)
  add_subdirectory(${layer})
endforeach()

if(SHEAF_COMPILER_FROM)
  set(compiler_prefix ${SHEAF_COMPILER_FROM})
else()
  set(compiler_prefix ${PROJECT_BINARY_DIR})
  add_subdirectory(compiler)
endif()
set_property(GLOBAL PROPERTY SHEAF_DRIVER ${compiler_prefix}/bin/sheaf++)
