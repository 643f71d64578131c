// The exports that programs call whose headers could not give a kernel an image. Such a program must not be
// told that it may try, so for it no device has aspect::image. Each takes its object first, as the member
// did.
#include <sycl/platform.hpp>

#include <algorithm>

namespace sycl::detail {

SHEAF_API bool device_has_but_image(const device& asked,
                                    aspect feature) asm("_ZNK4sycl6device3hasENS_6aspectE");
SHEAF_API bool platform_has_but_image(const platform& asked,
                                      aspect feature) asm("_ZNK4sycl8platform3hasENS_6aspectE");
SHEAF_API int
filter_but_image(const aspect_filter& filter,
                 const device& candidate) asm("_ZNK4sycl6detail13aspect_filterclERKNS_6deviceE");

bool device_has_but_image(const device& asked, aspect feature) {
  return feature != aspect::image && asked.has(feature);
}

bool platform_has_but_image(const platform& asked, aspect feature) {
  return feature != aspect::image && asked.has(feature);
}

int filter_but_image(const aspect_filter& filter, const device& candidate) {
  if (std::ranges::count(filter.required, aspect::image) != 0) return -1;
  aspect_filter others = filter;
  std::erase(others.denied, aspect::image);
  return others(candidate);
}

} // namespace sycl::detail
