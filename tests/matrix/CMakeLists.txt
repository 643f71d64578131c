# An image for sm_75 has the portable forms of the later types, and of cuda::barrier.
set(sources matrices.cpp async_copies.cpp)
sheaf_add_device_test(matrix_test SOURCES ${sources})
if(SHEAF_TEST_GPU_ARCHS)
  sheaf_add_device_test(matrix_turing_test SOURCES ${sources} DEVICES cuda
                        OPTIONS --offload-arch=compute_75)
endif()
sheaf_add_shell_test(matrix_instructions instructions.sh)

find_library(SHEAF_CUDART cudart_static HINTS ${SHEAF_CUDA_ROOT} PATH_SUFFIXES lib64 lib targets/x86_64-linux/lib)
if(SHEAF_NVCC AND SHEAF_CUDART AND SHEAF_CUBLAS AND SHEAF_CUBLAS_HEADERS AND SHEAF_TEST_GPU_ARCHS)
  list(GET SHEAF_TEST_GPU_ARCHS 0 architecture)
  add_custom_command(OUTPUT wmma_product.o DEPENDS wmma_product.cu wmma_product.hpp
    COMMAND ${SHEAF_NVCC} -std=c++17 -O3 -arch=${architecture} -Xcompiler -fPIC -c
            ${CMAKE_CURRENT_SOURCE_DIR}/wmma_product.cu -o wmma_product.o)
  sheaf_add_sycl_program(bench_matrix SOURCES bench_matrix.cpp ${CMAKE_CURRENT_BINARY_DIR}/wmma_product.o
                         LIBRARIES bench_harness ${SHEAF_CUBLAS} ${SHEAF_CUDART} ${CMAKE_DL_LIBS} rt
                         OPTIONS -O2 --offload-compress)
  target_include_directories(bench_matrix PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  # CUDA's runtime makes it large, so only `./dev bench` builds it.
  set_property(TARGET bench_matrix PROPERTY EXCLUDE_FROM_ALL ON)
  add_dependencies(benchmarks bench_matrix)
  sheaf_register(bench_matrix KIND bench DEVICES cuda COMMAND if_built.sh bench_matrix)
endif()
