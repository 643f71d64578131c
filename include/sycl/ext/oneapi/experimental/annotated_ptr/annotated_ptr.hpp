// sycl_ext_oneapi_annotated_ptr: a pointer whose type holds properties.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/common_annotated_properties/properties.hpp>

#include <utility>

namespace sycl::ext::oneapi::experimental {

template <class T, class Properties = empty_properties_t>
class annotated_ref : public sycl::detail::annotations::operators::wrapper {
public:
  using sheaf_wrapped = T;

  annotated_ref(const annotated_ref&) = delete;

  operator T() const { return *address_; }

  // NOLINTBEGIN(misc-unconventional-assign-operator): the extension gives them the new value as their result
  T operator=(const annotated_ref& other) const { return *address_ = *other.address_; }
#define SHEAF_ASSIGNMENT(op)                                                                                 \
  template <class Other> T operator op(Other&& other) const {                                                \
    *address_ op sycl::detail::annotations::operators::unwrapped(std::forward<Other>(other));                \
    return *address_;                                                                                        \
  }
  // clang-format off
  SHEAF_ASSIGNMENT(=) SHEAF_ASSIGNMENT(+=) SHEAF_ASSIGNMENT(-=) SHEAF_ASSIGNMENT(*=) SHEAF_ASSIGNMENT(/=)
  SHEAF_ASSIGNMENT(%=) SHEAF_ASSIGNMENT(&=) SHEAF_ASSIGNMENT(|=) SHEAF_ASSIGNMENT(^=) SHEAF_ASSIGNMENT(<<=)
  SHEAF_ASSIGNMENT(>>=)
#undef SHEAF_ASSIGNMENT
  // NOLINTEND(misc-unconventional-assign-operator)

  T operator++() const { ++*address_; return *address_; }
  T operator--() const { --*address_; return *address_; }
  T operator++(int) const { const T old = *address_; (*address_)++; return old; }
  T operator--(int) const { const T old = *address_; (*address_)--; return old; }
  // clang-format on

private:
  template <class, class> friend class annotated_ptr;
  explicit annotated_ref(T* address) noexcept : address_(address) {}

  T* address_;
};

template <class T, class Properties>
class annotated_ptr : public sycl::detail::annotations::annotated<T*, Properties> {
  static_assert(std::is_void_v<T> || std::is_trivially_copyable_v<T>,
                "an annotated_ptr points to void or to a trivially copyable type");

public:
  using reference = annotated_ref<T, Properties>;

  annotated_ptr() noexcept = default;
  template <class... Given, sycl::detail::annotations::if_properties<Given...> = 0>
  explicit annotated_ptr(T* address, const Given&...) noexcept : address_(address) {
    annotated_ptr::template expect_among_own<Given...>();
  }
  template <class Other, class Others, class... Given,
            std::enable_if_t<std::is_convertible_v<Other*, T*>, int> = 0>
  explicit annotated_ptr(const annotated_ptr<Other, Others>& other, const Given&... given) noexcept
      : annotated_ptr(other.get(), Others{}, given...) {}

  T* get() const noexcept { return annotated_ptr::described(address_); }
  explicit operator bool() const noexcept { return address_ != nullptr; }
  operator T*() const = delete;

  reference operator*() const noexcept { return reference(get()); }
  reference operator[](std::ptrdiff_t index) const noexcept { return reference(moved(index)); }

  std::ptrdiff_t operator-(annotated_ptr other) const noexcept { return address_ - other.address_; }
  annotated_ptr operator+(std::size_t offset) const noexcept {
    return annotated_ptr(moved(static_cast<std::ptrdiff_t>(offset)));
  }
  annotated_ptr& operator++() noexcept { return *this = annotated_ptr(moved(1)); }
  annotated_ptr& operator--() noexcept { return *this = annotated_ptr(moved(-1)); }
  annotated_ptr operator++(int) noexcept { return annotated_ptr(std::exchange(address_, moved(1))); }
  annotated_ptr operator--(int) noexcept { return annotated_ptr(std::exchange(address_, moved(-1))); }

private:
  T* moved(std::ptrdiff_t offset) const noexcept {
    static_assert(!annotated_ptr::template has_property<alignment_key>(),
                  "arithmetic would break the alignment of this annotated_ptr; use get()");
    return address_ + offset;
  }

  T* address_;
};

template <class T, class... Given>
annotated_ptr(T*, Given...) -> annotated_ptr<T, sycl::detail::annotations::merged_t<Given...>>;
template <class T, class Properties, class First, class... Given>
annotated_ptr(annotated_ptr<T, Properties>, First, Given...)
    -> annotated_ptr<T, sycl::detail::annotations::merged_t<Properties, First, Given...>>;

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
