target_sources(sheaf_container PRIVATE
  compression.cpp
  cubin.cpp
  elf.cpp
  foreign.cpp
  names.cpp
  ptx.cpp
  reader.cpp
  writer.cpp
)
