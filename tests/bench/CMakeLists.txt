# Benchmarks are optimised whatever the build type. See doc/performance.md.
add_library(bench_harness STATIC chart.cpp harness.cpp)
target_link_libraries(bench_harness PRIVATE sheaf_internal)
target_compile_options(bench_harness PRIVATE -O1)

# The CPU rows are for the default flags, which give each processor its widest vectors.
set(bench_options -O2 --offload-compress ${SHEAF_TEST_ARCH_FLAGS} --offload-arch=x86-64-v4)
sheaf_add_sycl_program(bench_common OBJECT SOURCES form_rows.cpp launch_rows.cpp growth_rows.cpp scaling_rows.cpp
                       OPTIONS ${bench_options})

add_executable(bench_compile compile_main.cpp)
target_link_libraries(bench_compile PRIVATE bench_harness)
sheaf_register(bench_compile KIND bench COMMAND bench_compile ../bin/sheaf++ ${SHEAF_CLANG}
               --offload-arch=$<IF:$<BOOL:${SHEAF_CUDA_ROOT}>,sm_90,x86-64-v3>
               $<IF:$<BOOL:${SHEAF_NVCC}>,${SHEAF_NVCC},none>)

find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  add_library(bench_openmp STATIC openmp_baselines.cpp openmp_vectors.cpp)
  target_compile_options(bench_openmp PRIVATE -O3 -march=native -fno-math-errno)
  target_link_libraries(bench_openmp PRIVATE OpenMP::OpenMP_CXX)
  sheaf_add_sycl_program(bench_cpu SOURCES cpu_main.cpp cpu_vector_rows.cpp OPTIONS ${bench_options}
                         LIBRARIES bench_common bench_harness bench_openmp)
  # OpenMP's idle threads must leave the processors to the other side.
  sheaf_register(bench KIND bench DEVICES cpu ENVIRONMENT KMP_BLOCKTIME=1 GOMP_SPINCOUNT=20000
                 COMMAND if_built.sh bench_cpu)
  add_dependencies(benchmarks bench_cpu)
  # A staged folder runs where OpenMP's library may be missing.
  list(FILTER OpenMP_CXX_LIBRARIES INCLUDE REGEX "omp\\.so")
  foreach(library IN LISTS OpenMP_CXX_LIBRARIES)
    file(REAL_PATH ${library} real_library)
    cmake_path(GET real_library FILENAME name)
    string(REGEX MATCH "^[^.]*\\.so(\\.[0-9]+)?" name ${name})
    file(COPY_FILE ${real_library} ${SHEAF_PROGRAM_DIR}/${name} ONLY_IF_DIFFERENT)
  endforeach()
  set_property(TARGET bench_cpu APPEND PROPERTY BUILD_RPATH $ORIGIN)
else()
  message(STATUS "Sheaf: no OpenMP, so the CPU benchmark is left out")
endif()

find_library(SHEAF_CUDART cudart_static HINTS ${SHEAF_CUDA_ROOT} PATH_SUFFIXES lib64 lib targets/x86_64-linux/lib)
if(SHEAF_NVCC AND SHEAF_CUDART AND SHEAF_TEST_GPU_ARCHS)
  # nvcc takes one architecture. It adds PTX, which serves later GPUs.
  list(GET SHEAF_TEST_GPU_ARCHS 0 architecture)
  set(twins "")
  foreach(name cuda_fusion cuda_kernels cuda_launches cuda_shapes)
    add_custom_command(OUTPUT ${name}.o
      DEPENDS ${name}.cu cuda_baselines.hpp cuda_fusion.hpp cuda_support.cuh fusion_items.hpp shaped_items.hpp
              shapes.hpp
      COMMAND ${SHEAF_NVCC} -std=c++17 -O3 -arch=${architecture} -Xcompiler -fPIC -c
              ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu -o ${name}.o)
    list(APPEND twins ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  endforeach()
  sheaf_add_sycl_program(bench_gpu SOURCES gpu_main.cpp gpu_kernel_rows.cpp gpu_memory_rows.cpp
                         gpu_graph_rows.cpp gpu_fusion_rows.cpp ${twins}
                         LIBRARIES bench_common bench_harness ${SHEAF_CUDART} ${CMAKE_DL_LIBS} rt
                         OPTIONS -O2 --offload-compress)
  sheaf_register(bench KIND bench DEVICES cuda COMMAND bench_gpu)
endif()

sheaf_add_sycl_program(kernel_library MODULE SOURCES many_kernels.cpp OPTIONS -O2 -DKERNELS=1 -DWITH_DEVICE_GLOBAL)
add_executable(bench_programs programs_main.cpp)
target_link_libraries(bench_programs PRIVATE bench_harness sheaf ${CMAKE_DL_LIBS})
add_dependencies(bench_programs kernel_library)
sheaf_register(bench_programs KIND bench DEVICES cpu cuda
               COMMAND bench_programs ../bin/sheaf++ ${CMAKE_CURRENT_SOURCE_DIR}/many_kernels.cpp)
# These take minutes to compile, so only `./dev bench` builds them.
foreach(count 1 200 2000)
  sheaf_add_sycl_program(kernels_${count} SOURCES many_kernels.cpp OPTIONS -O2 -g0 -DKERNELS=${count})
  set_property(TARGET kernels_${count} PROPERTY EXCLUDE_FROM_ALL ON)
  add_dependencies(benchmarks kernels_${count})
endforeach()
