#!/usr/bin/env bash
# Makes the .deb and the tarball, unpacks them somewhere else, and builds the heat example against them.
source "$SHEAF_TEST_SUPPORT"

generators=TGZ
! command -v dpkg-deb >/dev/null || generators+=";DEB"
cpack --config "$SHEAF_PREFIX/CPackConfig.cmake" -G "$generators" -B made >/dev/null
mkdir tarball
tar -xf made/sheaf-*.tar.gz -C tarball --strip-components=1
if [[ $generators == *DEB ]]; then
  expect_output clang- dpkg-deb --field made/sheaf_*.deb Depends
  dpkg-deb --extract made/sheaf_*.deb deb
  diff --recursive tarball deb/usr
fi
rm -r made
if grep -rlIF -e "$SHEAF_PREFIX/" -e "$SHEAF_SOURCE_DIR/" tarball; then fail "these point back into the checkout"; fi

prefix="$PWD/déjà installé"
mv tarball "$prefix"
cp -r "$SHEAF_SOURCE_DIR/tests/package/project" "$SHEAF_SOURCE_DIR/examples/heat/heat.cpp" .
cp heat.cpp project
cmake -S project -B build -DCMAKE_CXX_COMPILER=g++ -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
cmake --build build
expect_output PASS build/heat --size 50 --steps 130 --picture plate.ppm
[[ $(stat --format %s plate.ppm) == $((13 + 3 * 50 * 50)) ]] || fail "the picture has the wrong size"
expect_output "$prefix/lib/libsheaf.so" ldd build/heat
expect_output 'project/heat.cpp' cat build/compile_commands.json

expect_no_output heat.cpp cmake --build build
touch "$prefix/include/sycl/queue.hpp"
expect_output heat.cpp cmake --build build -- -n

mv "$prefix" moved
export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig
read -ra flags < <(pkg-config --cflags sheaf)
read -ra libraries < <(pkg-config --libs sheaf)
"$(pkg-config --variable=cxx sheaf)" "${flags[@]}" --offload-arch=x86-64 -c heat.cpp
g++ heat.o "${libraries[@]}" -o heat
expect_output PASS ./heat --size 50 --steps 130
expect_output cpu moved/bin/sheaf-ls
expect_output x86-64 moved/bin/sheaf-inspect heat
expect_output Sheaf moved/lib/sheaf/clang/bin/clang++ --version
