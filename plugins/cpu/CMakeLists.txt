sheaf_add_plugin(cpu
  context_switch.cpp
  device.cpp
  elf_object.cpp
  fiber.cpp
  fused.cpp
  image.cpp
  launch.cpp
  linker.cpp
  memory.cpp
  plugin.cpp
  signals.cpp
  stream.cpp
  thread_pool.cpp
  timeline.cpp
)
target_include_directories(sheaf_cpu PRIVATE ..)
