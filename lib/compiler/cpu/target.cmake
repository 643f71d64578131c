sheaf_add_compiler_sources(cpu builtins calls flat_ranges group_loops group_turns group_writer item_loops
  lane_steps regions target uniformity)
