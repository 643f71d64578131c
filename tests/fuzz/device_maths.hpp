// Functions whose last bits are each device's own. The host looks up what they gave in a kernel that does
// nothing else. For a GPU it has none of Sheaf's optimisations. For the CPU, where a switch chooses the
// functions, it is one item of the program under test.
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

inline constexpr u32 maths_results = maths_functions * maths_arguments;

// A template, so that only a program that names it has the kernel.
template <class = void> void evaluate_alone(sycl::handler& handler, u32* results, u32 index) {
  handler.single_task(
      [=] { results[index] = on_device(maths(index / maths_arguments), index % maths_arguments); });
}

// Fills the table of plain_result().
void find_plain_results(sycl::queue& queue, maths_launch in_program);

} // namespace fuzz
