// Turns a function object into a kernel. The compiler finds the calls below, lifts the entry that
// they name, and replaces each call by the address of a slot. Without the compiler the slot is null.
#pragma once

#include <sheaf/kernel.hpp>
#include <sheaf/registration.hpp>

#include <cstddef>

extern "C" {
inline sheaf::abi::kernel_slot* __sheaf_kernel(void (* /*name*/)(), void (* /*entry*/)(),
                                               sheaf::abi::kernel_kind, int /*dimensions*/,
                                               std::size_t /*size*/, std::size_t /*alignment*/) noexcept {
  return nullptr;
}
inline sheaf::abi::kernel_slot* __sheaf_kernel_name(void (* /*name*/)()) noexcept { return nullptr; }
}

namespace sycl::detail {

// Its mangled name is the kernel's name. `Name` may be incomplete.
template <class Name> void kernel_name() {}

// The compiler passes a kernel attribute's arguments through this call, so that they are read as values.
template <std::size_t Count> struct attribute_value_list {
  long long values[Count];
};
template <class... Values>
constexpr attribute_value_list<sizeof...(Values)> attribute_values(Values... values) {
  return {{static_cast<long long>(values)...}};
}
constexpr std::nullptr_t attribute_values() { return nullptr; }

// One item of a plain range, by axis: x varies fastest.
struct range_point {
  std::size_t index[sheaf::abi::axes];
  std::size_t size[sheaf::abi::axes];
};

// The entries. `Body` is the argument block: the user's `Functor` and whatever its launch adds. It is
// copied to the device as bytes, shared by all items, and never destroyed there.
template <class Name, class Functor, class Body> void group_kernel(const Body* body) { (*body)(); }

template <class Name, class Functor, class Body>
void range_kernel(const Body* body, std::size_t x, std::size_t y, std::size_t z, std::size_t size_x,
                  std::size_t size_y, std::size_t size_z) {
  (*body)(range_point{{x, y, z}, {size_x, size_y, size_z}});
}

// An unnamed kernel uses its functor as its name. One name may have several bodies, but one functor.
template <class Name, class Functor, class Body, sheaf::abi::kernel_kind Kind, int Dimensions>
sheaf::abi::kernel_slot* slot_of_entry() noexcept {
  using function = void (*)();
  if constexpr (Kind == sheaf::abi::kernel_kind::range)
    return __sheaf_kernel(&kernel_name<Name>, reinterpret_cast<function>(&range_kernel<Name, Functor, Body>),
                          Kind, Dimensions, sizeof(Body), alignof(Body));
  else
    return __sheaf_kernel(&kernel_name<Name>, reinterpret_cast<function>(&group_kernel<Name, Functor, Body>),
                          Kind, Dimensions, sizeof(Body), alignof(Body));
}

template <class Name> sheaf::abi::kernel_slot* slot_of_name() noexcept {
  return __sheaf_kernel_name(&kernel_name<Name>);
}

} // namespace sycl::detail
