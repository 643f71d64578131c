sheaf_add_sycl_program(squares MODULE SOURCES squares.cpp)
sheaf_add_example(loaded_library SOURCES main.cpp LIBRARIES ${CMAKE_DL_LIBS} ARGS ./libsquares.so)
add_dependencies(loaded_library squares)
