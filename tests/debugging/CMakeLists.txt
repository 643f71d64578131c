# Each script builds kernels.cpp with its tool's flags. Between them they cover both parse routes.
sheaf_add_shell_test(debugging_gdb gdb.sh)
sheaf_add_shell_test(debugging_perf perf.sh)
sheaf_add_shell_test(debugging_checks checks.sh)
sheaf_add_shell_test(debugging_sanitizers sanitizers.sh ARGS -O1)
sheaf_add_shell_test(debugging_sanitizers_parsed sanitizers.sh ARGS -O0 -DTEST_DEVICE_PARSE)
sheaf_add_shell_test(debugging_linking linking.sh)
