sheaf_add_compiler_sources(wide_plan cost levels plan prepare private_arrays shapes widen)
sheaf_add_compiler_sources(wide_code accesses bases control exchanges operations values vectors)
