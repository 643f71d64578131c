# Finds what Sheaf is built with, and wraps each in a target or a variable.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_path(SHEAF_BOOST_INCLUDE_DIR boost/container/small_vector.hpp REQUIRED)
find_path(SHEAF_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
# The static library comes first, so that a built program needs nothing but Sheaf's own files.
find_library(SHEAF_ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)

add_library(sheaf_zstd INTERFACE)
target_include_directories(sheaf_zstd SYSTEM INTERFACE ${SHEAF_ZSTD_INCLUDE_DIR})
target_link_libraries(sheaf_zstd INTERFACE ${SHEAF_ZSTD_LIBRARY})
target_link_options(sheaf_zstd INTERFACE LINKER:--exclude-libs,libzstd.a)

# Sets `result` to what llvm-config prints for `option`.
function(sheaf_ask_llvm result option)
  execute_process(COMMAND ${SHEAF_LLVM_CONFIG} ${option} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

# The compiler plugin takes its symbols from the clang that loads it, so only headers are needed.
find_program(SHEAF_LLVM_CONFIG NAMES llvm-config-22 llvm-config-19 llvm-config NAMES_PER_DIR REQUIRED
             DOC "llvm-config of the LLVM whose clang compiles SYCL sources")
sheaf_ask_llvm(SHEAF_LLVM_VERSION --version)
sheaf_ask_llvm(SHEAF_LLVM_BIN_DIR --bindir)
sheaf_ask_llvm(SHEAF_LLVM_LIB_DIR --libdir)
sheaf_ask_llvm(SHEAF_LLVM_INCLUDE_DIR --includedir)
sheaf_ask_llvm(SHEAF_LLVM_HAS_RTTI --has-rtti)
string(REGEX MATCH "^[0-9]+" SHEAF_LLVM_MAJOR ${SHEAF_LLVM_VERSION})
if(SHEAF_LLVM_MAJOR LESS 19)
  message(FATAL_ERROR "Sheaf needs LLVM 19 or 22, but ${SHEAF_LLVM_CONFIG} is from ${SHEAF_LLVM_VERSION}. "
                      "Run ./dev setup, or set SHEAF_LLVM_CONFIG.")
endif()
set(SHEAF_CLANG ${SHEAF_LLVM_BIN_DIR}/clang++)
if(NOT EXISTS ${SHEAF_CLANG} OR NOT EXISTS ${SHEAF_LLVM_INCLUDE_DIR}/clang/AST/AST.h)
  message(FATAL_ERROR "Sheaf needs clang ${SHEAF_LLVM_MAJOR} and its headers (Debian: "
                      "clang-${SHEAF_LLVM_MAJOR} and libclang-${SHEAF_LLVM_MAJOR}-dev).")
endif()

add_library(sheaf_llvm INTERFACE)
target_include_directories(sheaf_llvm SYSTEM INTERFACE ${SHEAF_LLVM_INCLUDE_DIR})
target_compile_options(sheaf_llvm INTERFACE $<$<NOT:$<BOOL:${SHEAF_LLVM_HAS_RTTI}>>:-fno-rtti>)
# LLVM 19 includes <ciso646>, about which libstdc++ 15 and later have a #warning.
target_compile_options(sheaf_llvm INTERFACE -Wno-cpp)

# SHEAF_CUDA_ROOT is empty without a toolkit. Nothing links against it: the driver is opened at run time.
set(SHEAF_CUDA_ROOT "")
if(SHEAF_CUDA)
  find_program(SHEAF_PTXAS ptxas HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda
               PATH_SUFFIXES bin)
endif()
if(SHEAF_CUDA AND SHEAF_PTXAS)
  cmake_path(GET SHEAF_PTXAS PARENT_PATH cuda_bin_dir)
  cmake_path(GET cuda_bin_dir PARENT_PATH SHEAF_CUDA_ROOT)
  find_path(SHEAF_CUDA_INCLUDE_DIR cuda.h HINTS ${SHEAF_CUDA_ROOT}
            PATH_SUFFIXES include targets/x86_64-linux/include REQUIRED)
  find_program(SHEAF_NVCC nvcc HINTS ${cuda_bin_dir})
  add_library(sheaf_cuda_headers INTERFACE)
  target_include_directories(sheaf_cuda_headers SYSTEM INTERFACE ${SHEAF_CUDA_INCLUDE_DIR})
  message(STATUS "Sheaf: LLVM ${SHEAF_LLVM_VERSION}, CUDA toolkit in ${SHEAF_CUDA_ROOT}")
else()
  message(STATUS "Sheaf: LLVM ${SHEAF_LLVM_VERSION}, no CUDA toolkit, so only the CPU device is built")
endif()

if(SHEAF_CUDA AND CUDAToolkit_ROOT)
  cmake_path(IS_PREFIX CUDAToolkit_ROOT "${SHEAF_PTXAS}" NORMALIZE is_named_toolkit)
  if(NOT is_named_toolkit)
    message(WARNING "Sheaf does not use the toolkit that CUDAToolkit_ROOT names: ${CUDAToolkit_ROOT} has no "
                    "bin/ptxas, or this build folder had already found another.")
  endif()
endif()
