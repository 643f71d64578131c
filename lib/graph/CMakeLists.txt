target_sources(sheaf PRIVATE
  builder.cpp
  dot.cpp
  executable.cpp
  node_order.cpp
  owned_memory.cpp
  partials.cpp
  plan.cpp
  recording.cpp
  topology.cpp
  work.cpp
)
