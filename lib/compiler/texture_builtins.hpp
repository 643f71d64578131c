// The rows of builtins.hpp for <sycl/detail/texture_builtins.hpp>.
#pragma once

#include <sycl/detail/texture_builtins.hpp>

// clang-format off
// None is pure: that would let it run ahead of the test that guards its handle, or its target.
#define SHEAF_TEXTURE_BUILTINS(row) \
  row(texture_fetch, ordered, false) \
  row(texture_sample, ordered, false) \
  row(texture_level, ordered, false) \
  row(texture_gradient, ordered, false) \
  row(texture_gather, ordered, false) \
  row(surface_load, ordered, false) \
  row(surface_store, ordered, false)
// clang-format on
