if(NOT SHEAF_NVCC)
  return()
endif()

set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/saxpy.fatbin)
add_custom_command(OUTPUT ${fatbin} DEPENDS saxpy.cu VERBATIM
                   COMMAND ${SHEAF_NVCC} -fatbin -arch=compute_75 -code=compute_75,sm_90
                           ${CMAKE_CURRENT_SOURCE_DIR}/saxpy.cu -o ${fatbin})
sheaf_add_example(cuda_fatbin SOURCES cuda_fatbin.cpp DEVICES cuda
                  OPTIONS --sheaf-attach=${fatbin} --sheaf-unit-id=blas)
set_property(SOURCE cuda_fatbin.cpp APPEND PROPERTY OBJECT_DEPENDS ${fatbin})
