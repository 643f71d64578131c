// sycl_ext_oneapi_annotated_arg: a kernel's argument whose type holds properties.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/device_copyable.hpp>
#include <sycl/ext/oneapi/experimental/common_annotated_properties/properties.hpp>

namespace sycl::ext::oneapi::experimental {

template <class T, class Properties>
class annotated_arg : public sycl::detail::annotations::annotated<T, Properties>,
                      public sycl::detail::annotations::operators::wrapper {
  static_assert(is_device_copyable_v<T>, "an annotated_arg holds a device copyable type");

public:
  using sheaf_wrapped = T;

  annotated_arg() = default;
  template <class... Given, sycl::detail::annotations::if_properties<Given...> = 0>
  annotated_arg(const T& value, const Given&...) noexcept : value_(value) {
    annotated_arg::template expect_among_own<Given...>();
  }
  template <class Other, class Others, class... Given,
            std::enable_if_t<std::is_convertible_v<Other, T>, int> = 0>
  explicit annotated_arg(const annotated_arg<Other, Others>& other, const Given&...) noexcept
      : value_(other.operator Other()) {
    annotated_arg::template expect_among_own<Others, Given...>();
  }

  operator T() const noexcept { return annotated_arg::described(value_); }

  // A pointer's subscript is the built-in one.
  template <class Held = T, std::enable_if_t<!std::is_pointer_v<Held>, int> = 0>
  auto operator[](std::ptrdiff_t index) const -> decltype(std::declval<const Held&>()[index]) {
    return value_[index];
  }
  template <class Held = T, std::enable_if_t<std::is_pointer_v<Held>, int> = 0>
  Held operator->() const noexcept {
    return *this;
  }

private:
  T value_;
};

template <class T, class... Given>
annotated_arg(T, Given...) -> annotated_arg<T, sycl::detail::annotations::merged_t<Given...>>;
template <class T, class Properties, class... Given>
annotated_arg(annotated_arg<T, Properties>, Given...)
    -> annotated_arg<T, sycl::detail::annotations::merged_t<Properties, Given...>>;

} // namespace sycl::ext::oneapi::experimental

template <class T, class Properties>
struct sycl::is_device_copyable<sycl::ext::oneapi::experimental::annotated_arg<T, Properties>>
    : sycl::is_device_copyable<T> {};

#include <sycl/detail/epilogue.hpp>
