set(group_tests atomics.cpp groups.cpp hierarchy_and_stream.cpp kernel_forms.cpp reductions.cpp sub_groups.cpp)
sheaf_add_language_test(groups_test SOURCES ${group_tests})
sheaf_add_device_test(groups_optimised_test SOURCES ${group_tests} OPTIONS -O2)
# Without vectors, one thread visits the items of a hierarchical kernel's group.
sheaf_add_device_test(one_thread_groups_test SOURCES hierarchy_and_stream.cpp DEVICES cpu
                      OPTIONS --offload-arch=x86-64)
sheaf_add_shell_test(group_instructions group_instructions.sh)
sheaf_add_shell_test(group_builds group_builds.sh DEVICES cpu)
sheaf_add_language_test(maths_test SOURCES accuracy.cpp builtins.cpp values.cpp library_calls.cpp)
sheaf_add_device_test(maths_optimised_test SOURCES library_calls.cpp OPTIONS -O2)
sheaf_add_language_test(maths_fast_test SOURCES library_calls.cpp OPTIONS -O2 -ffast-math)
sheaf_add_shell_test(value_instructions value_instructions.sh)
