# The images of kernels.cpp, as plugin_images/<part>.<back end>. They take none of the build's flags.
set(images "")
file(MAKE_DIRECTORY ${SHEAF_PROGRAM_DIR}/plugin_images)
function(add_plugin_image part backend)
  set(image ${SHEAF_PROGRAM_DIR}/plugin_images/${part}.${backend})
  string(TOUPPER ${part} macro)
  add_custom_command(OUTPUT ${image} DEPENDS kernels.cpp kernel_arguments.hpp
    COMMAND ${ARGN} -std=c++17 -D${macro} -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cpp
            -o ${image})
  set(images ${images} ${image} PARENT_SCOPE)
endfunction()
foreach(part kernels importer exporter)
  add_plugin_image(${part} cpu ${SHEAF_CLANG} -c -O1 -fPIC)
  if(SHEAF_NVCC AND SHEAF_TEST_GPU_ARCHS)
    add_plugin_image(${part} cuda ${SHEAF_NVCC} -x cu -ptx -arch=compute_75
                     -rdc=$<IF:$<STREQUAL:${part},kernels>,false,true>)
  endif()
endforeach()
add_custom_target(plugin_images DEPENDS ${images})

add_library(plugin_fixture OBJECT plugin_fixture.cpp)
add_executable(plugins any_plugin.cpp cpu_plugin.cpp disk_cache.cpp)
target_link_libraries(plugin_fixture PUBLIC sheaf_test_main sheaf_internal)
target_include_directories(plugin_fixture PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(plugins PRIVATE plugin_fixture)
target_compile_options(plugin_fixture PUBLIC ${SHEAF_TEST_OPTIMIZATION})
add_dependencies(plugins plugin_images sheaf_cpu)
sheaf_register(plugins DEVICES cpu COMMAND plugins ~[cuda]~[cuda_fault])
# The thread pool takes other paths with one thread, and with more than a small machine has.
foreach(count 1 13)
  sheaf_register(plugins_${count}_threads DEVICES cpu ENVIRONMENT SHEAF_CPU_THREADS=${count}
                 COMMAND plugins ~[cuda]~[cuda_fault])
endforeach()

if(SHEAF_CUDA_ROOT)
  target_link_libraries(plugin_fixture PUBLIC sheaf_cuda_headers)
  target_sources(plugins PRIVATE cuda_plugin.cpp)
  add_dependencies(plugins sheaf_cuda)
  sheaf_register(plugins DEVICES cuda COMMAND plugins ~[cpu]~[cuda_fault])
  sheaf_register(plugins_fault DEVICES cuda COMMAND plugins [cuda_fault])

  add_library(stand_in_library SHARED stand_in_library.cpp)
  set_target_properties(stand_in_library PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                        LIBRARY_OUTPUT_DIRECTORY ${SHEAF_PROGRAM_DIR}/stand_in)
  sheaf_add_host_test(cuda_calls SOURCES cuda_calls.cpp cuda_variants.cpp stand_in_driver.cpp LIBRARIES plugin_fixture)
  add_dependencies(cuda_calls stand_in_library sheaf_cuda)
endif()

sheaf_add_device_test(early_launch SOURCES early_launch.cpp)

sheaf_add_sycl_program(hot_kernels SOURCES hot_kernels.cpp OPTIONS -O1 --offload-compress)
sheaf_add_shell_test(specialization specialization.sh STAGED DEVICES cpu cuda)
