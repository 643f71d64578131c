sheaf_add_device_test(images SOURCES accessors.cpp bindless.cpp bindless_memory.cpp virtual_memory.cpp DEVICES cpu cuda)
sheaf_register(images DEVICES hip COMMAND images --filenames-as-tags "[#accessors],[no_textures],[no_virtual_memory]")
sheaf_register(images_specialized DEVICES cuda ENVIRONMENT SHEAF_SPECIALIZATION=always COMMAND images)
sheaf_add_shell_test(image_compile_errors compile_errors.sh)

find_library(SHEAF_CUDART cudart_static HINTS ${SHEAF_CUDA_ROOT} PATH_SUFFIXES lib64 lib targets/x86_64-linux/lib)
if(TARGET bench_harness AND SHEAF_NVCC AND SHEAF_CUDART AND SHEAF_TEST_GPU_ARCHS)
  list(GET SHEAF_TEST_GPU_ARCHS 0 architecture)
  add_custom_command(OUTPUT cuda_textures.o
    DEPENDS cuda_textures.cu cuda_textures.hpp ../bench/cuda_support.cuh
    COMMAND ${SHEAF_NVCC} -std=c++17 -O3 -arch=${architecture} -Xcompiler -fPIC -I${PROJECT_SOURCE_DIR}/tests -c
            ${CMAKE_CURRENT_SOURCE_DIR}/cuda_textures.cu -o cuda_textures.o)
  sheaf_add_sycl_program(bench_images SOURCES bench_main.cpp ${CMAKE_CURRENT_BINARY_DIR}/cuda_textures.o
                         LIBRARIES bench_harness ${SHEAF_CUDART} ${CMAKE_DL_LIBS} rt OPTIONS -O2 --offload-compress)
  # It carries a copy of CUDA's runtime, so an ordinary stage has no room for it.
  set_property(TARGET bench_images PROPERTY EXCLUDE_FROM_ALL ON)
  add_dependencies(benchmarks bench_images)
  sheaf_register(bench_images KIND bench DEVICES cuda COMMAND if_built.sh bench_images)
endif()
