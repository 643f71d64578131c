#!/usr/bin/env bash
# Misuses of images that are known when compiling.
source "$SHEAF_TEST_SUPPORT"

cat >types.cpp <<'END'
#include <sycl/ext/oneapi/bindless_images.hpp>
namespace ext = sycl::ext::oneapi::experimental;
struct own { float value[2]; };
struct odd { char value[3]; };
void use(ext::sampled_image_handle sampled, ext::unsampled_image_handle plain) {
  ext::sample_image<own>(sampled, 1.0F);
  ext::sample_image<float>(sampled, 1);
  ext::fetch_image_array<float>(plain, sycl::vec<int, 3>{}, 0);
  ext::write_image(plain, 0, odd{});
}
END
errors=$(sheaf++ -fsyntax-only types.cpp 2>&1) && fail "wrong types were accepted"
for text in "as the second template argument" "floats to sample it" "one or two dimensions" "1, 2, 4, 8 or 16 bytes"; do
  [[ $errors == *"$text"* ]] || fail "no error says '$text': $errors"
done

cat >aspect.cpp <<'END'
#include <sycl/queue.hpp>
void use(sycl::queue& queue) {
  queue.single_task([]() [[sycl::device_has(sycl::aspect::ext_oneapi_external_memory_import)]] {});
}
END
expect_error "sycl::aspect below 64, not 71" sheaf++ --offload-arch=x86-64 -c aspect.cpp
