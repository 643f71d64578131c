#!/usr/bin/env bash
# What CMake and Meson ask of sheaf++ besides compiling.
source "$SHEAF_TEST_SUPPORT"

[[ $(sheaf++ --version | grep -oE '[0-9]+(\.[0-9]+)+' | sed -n 1p) == "$(sheaf++ -dumpversion)" ]] ||
  fail "the first version that --version prints is not clang's"

# One source in a SYCL target and a plain one, both with a precompiled header.
echo '#include <cstdio>' >common.hpp
cat >shared.cpp <<'EOF'
#ifdef SYCL_LANGUAGE_VERSION
#include <sycl/range.hpp>
int main() { std::printf("SYCL %zu\n", sycl::range(2, 3).size()); }
#else
int main() { std::puts("plain"); }
#endif
EOF
cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.21)
project(shared CXX)
find_package(Sheaf REQUIRED)
set(CMAKE_CXX_STANDARD 17)
foreach(target listed whole plain)
  add_executable(${target} shared.cpp)
  target_precompile_headers(${target} PRIVATE common.hpp)
endforeach()
add_sycl_to_target(TARGET listed SOURCES shared.cpp)
add_sycl_to_target(TARGET whole)
EOF
for compiler in g++ "$SHEAF_CLANG"; do
  rm -rf build
  cmake -B build -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$SHEAF_PREFIX" >/dev/null
  cmake --build build
  expect_output 'SYCL 6' build/listed
  expect_output 'SYCL 6' build/whole
  expect_output plain build/plain
  expect_output libsheaf-compiler.so cat build/CMakeFiles/listed.dir/shared.cpp.o.d
done

# The scan for modules, as CMake 3.28 runs it.
scanner=("$SHEAF_PREFIX"/bin/clang-scan-deps-*)
scan() { "${scanner[0]}" -format=p1689 -- "$@" -std=c++20 -x c++ imports.cpp -c -o imports.o; }
printf '%s\n' '#ifdef SYCL_LANGUAGE_VERSION' '#include <sycl/range.hpp>' 'import for_sycl;' '#endif' >imports.cpp
if [[ -x ${SHEAF_CLANG%/*}/clang-scan-deps ]]; then
  expect_output for_sycl scan "$SHEAF_PREFIX/bin/sheaf++" -fsycl -fsycl-targets=spir64
  expect_no_output for_sycl scan "$SHEAF_CLANG"
else
  expect_error clang-tools scan sheaf++
fi
