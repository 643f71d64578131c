if(SHEAF_CUBLAS AND SHEAF_CUBLAS_HEADERS)
  sheaf_add_example(cublas SOURCES cublas.cpp LIBRARIES sheaf_cuda_headers ${SHEAF_CUBLAS} DEVICES cuda)
endif()
