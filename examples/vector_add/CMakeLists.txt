sheaf_add_example(vector_add SOURCES vector_add.cpp)
