target_sources(sheaf PRIVATE
  device_global.cpp
  image_choice.cpp
  loader.cpp
  module.cpp
  registry.cpp
  specialization.cpp
)
