# Writes device_bitcode.cpp from the bitcode files of the working directory.
set(source "#include <string_view>\n")
foreach(processor x86_64 nvptx64)
  file(READ ${processor}.bc bytes HEX)
  string(LENGTH ${bytes} digits)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  string(APPEND source "extern const std::string_view sheaf_${processor}_bitcode{\"${bytes}\", ${digits} / 2};\n")
endforeach()
file(WRITE device_bitcode.cpp "${source}")
