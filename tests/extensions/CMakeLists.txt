sheaf_add_device_test(group_kinds_test SOURCES group_kinds.cpp OPTIONS --offload-compress)
sheaf_add_language_test(callables_test SOURCES callables.cpp callables_elsewhere.cpp OPTIONS --offload-compress)
