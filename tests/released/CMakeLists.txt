# What was built with a release keeps working. These files are never made again; a new release adds its own.
#
#   sheaf++ -std=c++17 -Os -c --offload-arch=x86-64,compute_75 --offload-compress program-0.1.cpp
#   nm --dynamic --defined-only --just-symbols lib/libsheaf.so >symbols-0.1.txt
add_executable(released_program program-0.1.o)
set_target_properties(released_program PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(released_program PRIVATE sheaf)
sheaf_register(released_program DEVICES cpu cuda COMMAND released_program)

sheaf_add_shell_test(released_symbols symbols.sh)
