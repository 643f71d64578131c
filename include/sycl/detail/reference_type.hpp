// The one base of every class with SYCL's common reference semantics.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace sycl::detail {

// The runtime's way past the private constructors and members of the public classes.
struct impl_access {
  template <typename Object> static const auto& get(const Object& object) noexcept { return object.impl_; }
  template <typename Object, typename... Arguments> static Object make(Arguments&&... arguments) {
    return Object(std::forward<Arguments>(arguments)...);
  }
};

// `Pointer` is a std::shared_ptr, or a plain pointer to something that lives as long as the process.
// A derived class befriends impl_access and has a private constructor from the pointer.
template <typename Derived, typename Pointer> class reference_type {
public:
  friend bool operator==(const Derived& left, const Derived& right) noexcept {
    return impl_access::get(left) == impl_access::get(right);
  }
  friend bool operator!=(const Derived& left, const Derived& right) noexcept { return !(left == right); }

protected:
  explicit reference_type(Pointer impl) noexcept : impl_(std::move(impl)) {}

  friend struct impl_access;
  Pointer impl_;
};

template <typename Object> const auto& impl_of(const Object& object) noexcept {
  return impl_access::get(object);
}

template <typename Object, typename... Arguments> Object from_impl(Arguments&&... arguments) {
  return impl_access::make<Object>(std::forward<Arguments>(arguments)...);
}

// The base of each std::hash specialisation.
struct reference_hash {
  template <typename Object> std::size_t operator()(const Object& object) const noexcept {
    return std::hash<std::decay_t<decltype(impl_of(object))>>()(impl_of(object));
  }
};

} // namespace sycl::detail
