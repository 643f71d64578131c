target_sources(sheaf PRIVATE
  builder.cpp
  dot.cpp
  executable.cpp
  owned_memory.cpp
  plan.cpp
  pool.cpp
  recording.cpp
  scratch.cpp
  topology.cpp
  usm_block.cpp
  work.cpp
)
