// Functions whose last bits are each device's own. The host looks up what they gave in a kernel that does
// nothing else, and has none of Sheaf's optimisations.
#pragma once

#include "fuzz/kernel.hpp"

#include <sycl/sycl.hpp>

namespace fuzz {

inline u32 on_device(maths function, u32 argument) {
  const float x = float(argument) * 0.75F + 0.25F;
  switch (function) {
  case sine: return get(sycl::sin(double(x)));
  case cosine: return get(sycl::cos(double(x) * 4096)); // the largest need a longer reduction
  case quick_root: return get(sycl::native::rsqrt(x));
  case quick_power: return get(sycl::native::exp2(x));
  case quick_sine: return get(sycl::native::sin(x));
  default: return get(sycl::native::recip(x));
  }
}

// Fills the table of plain_result().
void find_plain_results(sycl::queue& queue);

} // namespace fuzz
