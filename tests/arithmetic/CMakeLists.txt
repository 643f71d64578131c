sheaf_add_device_test(arithmetic_test SOURCES arithmetic.cpp OPTIONS --offload-compress)
