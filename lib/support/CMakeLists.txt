target_sources(sheaf PRIVATE error.cpp)
target_sources(sheaf PRIVATE trace.cpp)
