sheaf_add_example(heat SOURCES heat.cpp)
