# What was built with a release keeps working. These files are never made again; a new release adds its own.
#
#   sheaf++ -std=c++17 -Os -c --offload-arch=x86-64,compute_75 --offload-compress program-0.1.cpp habits-0.1.cpp
#   nm --dynamic --defined-only --just-symbols lib/libsheaf.so >symbols-0.1.txt
foreach(name program habits)
  add_executable(released_${name} ${name}-0.1.o)
  set_target_properties(released_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(released_${name} PRIVATE sheaf)
  sheaf_register(released_${name} DEVICES cpu cuda COMMAND released_${name})
endforeach()

sheaf_add_shell_test(released_symbols symbols.sh)
