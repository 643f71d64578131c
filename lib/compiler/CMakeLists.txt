# The plugin's own work is walking the IR, which needs only LLVM's accessors inlined. More slows the build,
# and so does even that with g++, which then also warns of LLVM's headers.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(CMAKE_CXX_FLAGS_${build_type} "-O1 -DNDEBUG")
else()
  set(CMAKE_CXX_FLAGS_${build_type} "-O0 -DNDEBUG")
endif()

set(steps builtins captures check copy describe device_library ir lift pipeline subprocess)
set(unit device_code device_globals device_parse embed fold options parse_choice pass scan source_facts targets
         unit_builder)
set(passes call_tables group_variables guard guarded_divisions host_flags long_double optimisations
           throw_helpers)
set(cpu cpu/builtins cpu/group_loops cpu/group_turns cpu/group_writer cpu/item_loops cpu/regions cpu/target
        cpu/uniformity)
set(cuda cuda/atomics cuda/builtins cuda/copies cuda/entries cuda/lockstep cuda/maths cuda/read_only
         cuda/target cuda/tool_faults cuda/toolkit cuda/unrolling cuda/wide_integers)
set(frontend frontend/action frontend/annotator frontend/attributes frontend/capture_check frontend/closure
             frontend/device_action frontend/fingerprint frontend/local_extents frontend/parse_command
             frontend/source_survey)

# LLVM's headers take longer to parse than our code, so each group is one translation unit.
set(sources)
foreach(group steps unit passes cpu cuda frontend)
  list(TRANSFORM ${group} APPEND .cpp)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
  list(APPEND sources ${${group}})
endforeach()
sheaf_add_plugin(compiler ${sources})
set_target_properties(sheaf_compiler PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(sheaf_compiler PRIVATE sheaf_llvm sheaf_container)
add_dependencies(sheaf++ sheaf_compiler)

# The device library, as bitcode for each calling convention in which device code is parsed.
foreach(triple x86_64-pc-linux-gnu nvptx64-nvidia-cuda)
  string(REGEX MATCH "^[^-]+" processor ${triple})
  add_custom_command(OUTPUT ${processor}.bc DEPENDS device/library.cpp
    COMMAND ${SHEAF_CLANG} --target=${triple} -std=c++20 -O1 -ffreestanding -fno-exceptions -fno-math-errno
            -ffp-contract=off -Wall -Wextra -Xclang -disable-llvm-passes -emit-llvm
            -c ${CMAKE_CURRENT_SOURCE_DIR}/device/library.cpp -o ${processor}.bc)
  list(APPEND bitcode ${CMAKE_CURRENT_BINARY_DIR}/${processor}.bc)
endforeach()
add_custom_command(OUTPUT device_bitcode.cpp DEPENDS ${bitcode} embed_bitcode.cmake
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_bitcode.cmake)
target_sources(sheaf_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/device_bitcode.cpp)
