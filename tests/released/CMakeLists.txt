# What was built with a release keeps working. These files are never made again; a new release adds its own.
#
#   sheaf++ -std=c++17 -Os -c --offload-arch=x86-64,compute_75 --offload-compress SAMPLE.cpp
#   g++ -s -shared partner-VERSION.o -Wl,-soname,libpartner.so -lsheaf -o partner-VERSION.so
#   g++ -s caller.o partner-VERSION.so -lsheaf -o caller-VERSION
#   nm --dynamic --defined-only --just-symbols lib/libsheaf.so >symbols-VERSION.txt
set(releases 0.1 0.2)

foreach(object program-0.1 program-0.2 closures-0.1 habits-0.1 summaries-0.2 forms-0.2 checked-0.2 amd-0.2)
  add_executable(released_${object} ${object}.o)
  set_target_properties(released_${object} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(released_${object} PRIVATE sheaf)
  sheaf_register(released_${object} DEVICES cpu cuda COMMAND released_${object})
endforeach()
sheaf_register(released_amd-0.2 DEVICES hip COMMAND released_amd-0.2)

sheaf_add_shell_test(released_symbols symbols.sh)

# Unoptimised, so that today's side calls the inline functions that the other side may define too.
sheaf_add_sycl_program(caller OBJECT SOURCES caller.cpp OPTIONS -O0 --offload-compress)
sheaf_add_sycl_program(partner SHARED SOURCES partner.cpp OPTIONS -O0 --offload-compress)
add_custom_command(TARGET partner POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libpartner.so ${SHEAF_PROGRAM_DIR}/partner-today.so)
add_executable(caller-today)
target_link_libraries(caller-today PRIVATE caller partner sheaf)
foreach(release IN LISTS releases)
  configure_file(caller-${release} ${SHEAF_PROGRAM_DIR} COPYONLY)
  configure_file(partner-${release}.so ${SHEAF_PROGRAM_DIR} COPYONLY)
  add_executable(released_partner-${release} partner-${release}.o)
  target_link_libraries(released_partner-${release} PRIVATE caller sheaf)
  sheaf_register(released_partner-${release} DEVICES cpu cuda COMMAND released_partner-${release})
endforeach()
sheaf_add_shell_test(released_mixed mixed.sh STAGED DEVICES cpu cuda ARGS ${releases} today)

add_library(sheaf-old-0.1 MODULE plugin-0.1.cpp)
add_library(sheaf-old-0.2 MODULE plugin-0.2.o)
set_target_properties(sheaf-old-0.2 PROPERTIES LINKER_LANGUAGE CXX)
add_executable(old_plugin_user old_plugin_user.cpp)
target_compile_options(old_plugin_user PRIVATE ${SHEAF_TEST_OPTIMIZATION})
target_link_libraries(old_plugin_user PRIVATE sheaf)
add_dependencies(old_plugin_user sheaf-old-0.1 sheaf-old-0.2)
sheaf_add_shell_test(released_plugin old_plugin.sh STAGED)

# So that LD_LIBRARY_PATH can choose another copy of a library.
foreach(program caller-today old_plugin_user)
  target_link_options(${program} PRIVATE LINKER:--enable-new-dtags)
endforeach()
