// sycl_ext_oneapi_work_group_static
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/work_group_scratch_memory.hpp> // as in DPC++

#include <type_traits>

namespace sycl::ext::oneapi::experimental {

// The compiler knows this class by its name, and moves each variable of it to local memory.
template <class T> class work_group_static final {
  static_assert(std::is_trivially_default_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "the object in a work_group_static is never constructed or destroyed");

public:
  work_group_static() = default;
  work_group_static(const work_group_static&) = delete;
  work_group_static& operator=(const work_group_static&) = delete;

  operator T&() const noexcept { return storage_; }
  T* operator&() const noexcept { return __builtin_addressof(storage_); }
  template <class Scalar = T, class = std::enable_if_t<!std::is_array_v<Scalar>>>
  const work_group_static& operator=(const T& value) const noexcept {
    storage_ = value;
    return *this;
  }

private:
  mutable T storage_;
};

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
