set(group_tests atomics.cpp groups.cpp hierarchy_and_stream.cpp reductions.cpp)
sheaf_add_device_test(groups_test SOURCES ${group_tests})
sheaf_add_device_test(groups_optimised_test SOURCES ${group_tests} OPTIONS -O2)
sheaf_add_shell_test(group_instructions group_instructions.sh)
