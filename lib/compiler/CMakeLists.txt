# The plugin's own work is walking the IR, which needs only LLVM's accessors inlined. More slows the build,
# and so does even that with g++, which then also warns of LLVM's headers.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(CMAKE_CXX_FLAGS_${build_type} "-O1 -DNDEBUG")
else()
  set(CMAKE_CXX_FLAGS_${build_type} "-O0 -DNDEBUG")
endif()

sheaf_add_plugin(compiler)
set_target_properties(sheaf_compiler PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(sheaf_compiler PRIVATE sheaf_llvm sheaf_container)
add_dependencies(sheaf++ sheaf_compiler)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_precompile_headers(sheaf_compiler PRIVATE <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ScalarEvolution.h>
    <llvm/Analysis/TargetLibraryInfo.h> <llvm/Analysis/ValueTracking.h> <llvm/IR/DebugInfo.h>
    <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
    <llvm/IR/PassManager.h> <llvm/Target/TargetMachine.h> <llvm/Transforms/Utils/Cloning.h>)
endif()

# LLVM's headers take longer to parse than our code, so each group is one translation unit.
function(sheaf_add_compiler_sources group)
  list(TRANSFORM ARGN REPLACE "(.+)" "${CMAKE_CURRENT_LIST_DIR}/\\1.cpp" OUTPUT_VARIABLE sources)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  target_sources(sheaf_compiler PRIVATE ${sources})
endfunction()

# Defines sheaf_NAME_bitcode: a file of device/, compiled with the flags that follow.
function(sheaf_add_bitcode name source)
  add_custom_command(OUTPUT ${name}_bitcode.cpp DEPENDS device/${source} embed_bitcode.cmake DEPFILE ${name}.d
    COMMAND ${SHEAF_CLANG} -std=c++20 -ffreestanding -fno-exceptions -fno-math-errno -Wall -Wextra ${ARGN}
            -MD -MF ${name}.d -MT ${name}_bitcode.cpp -emit-llvm
            -c ${CMAKE_CURRENT_SOURCE_DIR}/device/${source} -o ${name}.bc
    COMMAND ${CMAKE_COMMAND} -Dname=${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_bitcode.cmake)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${name}_bitcode.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  target_sources(sheaf_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_bitcode.cpp)
endfunction()

# The device library, for code that is parsed with this triple.
function(sheaf_add_device_library name triple)
  sheaf_add_bitcode(${name} library.cpp --target=${triple} -O1 -ffp-contract=off -Xclang -disable-llvm-passes
    ${ARGN})
endfunction()

sheaf_add_compiler_sources(steps builtins captures check copy describe device_library ir lift pipeline
  subprocess)
sheaf_add_compiler_sources(unit device_code device_globals device_parse embed fold options parse_choice pass
  scan source_facts targets unit_builder)
sheaf_add_compiler_sources(passes call_tables group_statics group_variables guard host_flags image_jobs
  inlining jobs kernel_size long_double optimisations refusals remarks throw_helpers vectoriser_faults)
sheaf_add_compiler_sources(items indirect_calls tangles group_scope item_body item_scopes item_terms real_groups)
sheaf_add_compiler_sources(frontend frontend/action frontend/annotator frontend/attributes
  frontend/capture_check frontend/closure frontend/device_action frontend/fingerprint
  frontend/function_properties frontend/local_extents frontend/named_kernels frontend/parse_command
  frontend/source_survey)
sheaf_add_device_library(host x86_64-pc-linux-gnu)
# Optimised here, so that a user's compile need not.
sheaf_add_bitcode(wide_maths wide_maths.cpp --target=x86_64-pc-linux-gnu -O2 -ffp-contract=on -fno-slp-vectorize
  -Wno-bitwise-instead-of-logical)

file(GLOB targets CONFIGURE_DEPENDS */target.cmake)
foreach(target IN LISTS targets)
  include(${target})
endforeach()
