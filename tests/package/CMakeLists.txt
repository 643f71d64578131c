sheaf_add_shell_test(packages packages.sh DEVICES cpu)
