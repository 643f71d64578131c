target_sources(sheaf PRIVATE
  builder.cpp
  dot.cpp
  executable.cpp
  node_order.cpp
  owned_memory.cpp
  plan.cpp
  recording.cpp
  scratch.cpp
  topology.cpp
  work.cpp
)
