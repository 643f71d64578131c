// Specialization constants. Their values travel with a kernel's arguments, so changing one compiles nothing.
#pragma once

#include <sycl/detail/builtins.hpp>

#include <type_traits>
#include <utility>

namespace sycl {

template <class T> class specialization_id {
public:
  using value_type = T;

  template <class... Args>
  explicit constexpr specialization_id(Args&&... args) : default_value_(std::forward<Args>(args)...) {}

  specialization_id(const specialization_id&) = delete;
  specialization_id(specialization_id&&) = delete;
  specialization_id& operator=(const specialization_id&) = delete;
  specialization_id& operator=(specialization_id&&) = delete;

private:
  T default_value_; // the only member: the runtime reads it at the id's address
};

namespace detail {
template <auto& Id> using specialization_type = typename std::remove_reference_t<decltype(Id)>::value_type;
}

class kernel_handler {
public:
  template <auto& Id> detail::specialization_type<Id> get_specialization_constant() const {
    using type = detail::specialization_type<Id>;
    return *static_cast<const type*>(__sheaf_specialization_constant(&Id, sizeof(type), alignof(type)));
  }
};

} // namespace sycl
