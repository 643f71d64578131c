sheaf_add_example(matrix_multiply SOURCES matrix_multiply.cpp OPTIONS --offload-compress)
