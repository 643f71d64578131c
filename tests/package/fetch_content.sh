#!/usr/bin/env bash
# An outside project fetches Sheaf by a git URL, and builds the heat example.
# That builds all of Sheaf again, so CI runs this and CTest does not. The second build is used to cover
# what the first does not: g++ as Sheaf's own compiler, and a machine with no CUDA toolkit.
checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=/dev/null
source "$checkout/tests/support/shell.sh"

# A repository of its own, so that changes not yet committed are tested too.
git init --quiet sheaf
cp -r "$checkout"/{CMakeLists.txt,README.md,cmake,compat,doc,include,lib,plugins} sheaf
git -C sheaf add .
git -C sheaf -c user.name=test -c user.email= commit --quiet --no-gpg-sign --message snapshot

cp -r "$checkout/tests/package/project" .
cp "$checkout/examples/heat/heat.cpp" project
cmake -S project -B build -G Ninja -DCMAKE_CXX_COMPILER=g++ -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=16 \
  -DSHEAF_URL="file://$PWD/sheaf" -DSHEAF_COMMIT="$(git -C sheaf rev-parse HEAD)" -DSHEAF_WERROR=ON -DSHEAF_CUDA=OFF \
  -DCMAKE_BUILD_TYPE=None
cmake --build build --target heat --parallel "$(nproc)"
expect_output PASS build/heat --size 50 --steps 130
expect_error "needs a CUDA toolkit" build/_deps/sheaf-build/bin/sheaf++ --offload-arch=sm_90 -c project/heat.cpp
