# Turns NAME.bc, in the working directory, into NAME_bitcode.cpp.
file(READ ${name}.bc bytes HEX)
string(LENGTH ${bytes} digits)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
file(WRITE ${name}_bitcode.cpp "#include <string_view>\n"
     "extern const std::string_view sheaf_${name}_bitcode{\"${bytes}\", ${digits} / 2};\n")
