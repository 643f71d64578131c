sheaf_add_subdirectories(.)
