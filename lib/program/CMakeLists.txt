target_sources(sheaf PRIVATE
  device_global.cpp
  first_release.cpp
  image_choice.cpp
  linking.cpp
  loader.cpp
  module.cpp
  prebuilt.cpp
  registry.cpp
  specialization.cpp
)
