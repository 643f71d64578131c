sheaf_add_device_test(graph_test SOURCES building_test.cpp model_test.cpp replay_test.cpp update_test.cpp)
