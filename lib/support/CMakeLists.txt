target_sources(sheaf PRIVATE
  exception.cpp
  trace.cpp
)
