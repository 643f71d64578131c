target_sources(sheaf PRIVATE
  allocation.cpp
  commands.cpp
  replicas.cpp
  transfer.cpp
  usm.cpp
)
