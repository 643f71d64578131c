sheaf_add_shell_test(packages packages.sh DEVICES cpu)
sheaf_add_shell_test(oneapi_prefix oneapi_prefix.sh DEVICES cpu)
