// What callables.cpp and callables_elsewhere.cpp share.
#pragma once

#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;

#define CALLABLE SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::indirectly_callable)

struct shape {
  CALLABLE virtual ~shape() = default;
  [[nodiscard]] CALLABLE virtual int area() const = 0;
  // Calls another slot, which is no recursion.
  [[nodiscard]] CALLABLE virtual int volume(int height) const { return area() * height; }
  [[nodiscard]] virtual std::string name() const { return "shape"; } // for the host alone
};

struct bounds {
  double sides[5];
};

struct framed {
  [[nodiscard]] CALLABLE virtual bounds frame(bounds around) const { return around; }
  int margin = 0;
};

struct square : shape {
  explicit square(int length) : side(length) {}
  [[nodiscard]] CALLABLE int area() const override { return side * side; }
  int side;
};

// Its functions and its vtable are in the other file, and its second base needs thunks.
struct triangle : shape, virtual framed {
  triangle(int length, int* counter) : side(length), destroyed(counter) { margin = 2; }
  CALLABLE ~triangle() override;
  [[nodiscard]] CALLABLE int area() const override;
  [[nodiscard]] CALLABLE bounds frame(bounds around) const override;
  int side;
  int* destroyed;
};

// Without virtual bases, the host makes one of each pair of these an alias.
struct strip : shape {
  SYCL_EXTERNAL explicit strip(int* counter);
  CALLABLE ~strip() override;
  [[nodiscard]] CALLABLE int area() const override { return 1; }
  int* destroyed;
};

struct alignas(16) object_room {
  std::byte bytes[64];
};

// Builds a square and a triangle by a kernel of the other file.
void build_elsewhere(sycl::queue& queue, object_room* rooms, int* destroyed);

SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::nd_range_kernel<2>)
SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::work_group_size<2, 4>)
void reverse_groups(int* values, experimental::work_group_memory<int[8]> tile, short added);
