target_sources(sheaf PRIVATE
  context.cpp
  device.cpp
  device_filter.cpp
  fork.cpp
  loader.cpp
  plugin.cpp
  runtime.cpp
)
