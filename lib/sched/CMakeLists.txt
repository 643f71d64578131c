target_sources(sheaf PRIVATE
  async_errors.cpp
  buffer.cpp
  chores.cpp
  command_group.cpp
  compile_gate.cpp
  launch.cpp
  parking.cpp
  pool.cpp
  queue.cpp
  stream.cpp
  ticket.cpp
  traced_commands.cpp
  usm_block.cpp
  workers.cpp
)
