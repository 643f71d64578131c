sheaf_add_shell_test(driver_flags flags.sh)
sheaf_add_shell_test(driver_builds builds.sh DEVICES cpu)
sheaf_add_shell_test(driver_ccache ccache.sh ARGS cpu)
sheaf_add_shell_test(driver_ccache_gpu ccache.sh ARGS gpu)
