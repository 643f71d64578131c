foreach(sample version-1.sheaf version-2.sheaf)
  configure_file(${sample} ${SHEAF_PROGRAM_DIR}/${sample} COPYONLY)
endforeach()
sheaf_add_host_test(container_tests UNSTAGED SOURCES container.cpp LIBRARIES sheaf_container)

if(SHEAF_NVCC)
  set(prebuilt ${SHEAF_PROGRAM_DIR}/prebuilt)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)
  add_custom_command(OUTPUT ${prebuilt}.fatbin ${prebuilt}.cubin DEPENDS ${source} VERBATIM
    COMMAND ${SHEAF_NVCC} -fatbin -Xfatbin -compress-all -arch=compute_75 -code=compute_75,sm_90 ${source}
            -o ${prebuilt}.fatbin
    COMMAND ${SHEAF_NVCC} -cubin -arch=sm_90 ${source} -o ${prebuilt}.cubin)
  add_custom_target(prebuilt_binaries DEPENDS ${prebuilt}.fatbin ${prebuilt}.cubin)
  add_dependencies(container_tests prebuilt_binaries)
  target_compile_definitions(container_tests PRIVATE SHEAF_TEST_HAS_NVCC)
endif()

# Built only when asked for. It has its own copy of the parsers, instrumented.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  get_target_property(parsers sheaf_container SOURCES)
  list(FILTER parsers INCLUDE REGEX "\\.cpp$")
  add_executable(container_fuzzer EXCLUDE_FROM_ALL fuzz.cpp ${parsers})
  set_target_properties(container_fuzzer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set(instrumentation -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(container_fuzzer PRIVATE -O1 ${instrumentation})
  target_link_libraries(container_fuzzer PRIVATE sheaf_internal sheaf_zstd ${instrumentation})
endif()
