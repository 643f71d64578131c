// Pointers that name an address space. All are plain pointers: the compiler infers the space itself.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/access.hpp>
#include <sycl/detail/builtins.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace sycl {

template <class T> struct remove_decoration {
  using type = T;
};
template <class T> using remove_decoration_t = typename remove_decoration<T>::type;

namespace detail {

constexpr bool is_global(addrspace space) noexcept {
  return space == addrspace::global_space || space == addrspace::ext_intel_global_device_space ||
         space == addrspace::ext_intel_global_host_space;
}

constexpr bool includes(addrspace outer, addrspace inner) noexcept {
  return outer == inner || (outer == addrspace::global_space && is_global(inner)) ||
         (outer == addrspace::generic_space && inner != addrspace::constant_space);
}

constexpr bool reaches(addrspace space, target accessed) noexcept {
  if (accessed == target::device) return is_global(space) || space == addrspace::generic_space;
  if (accessed == target::local) return includes(space, addrspace::local_space);
  return accessed == target::constant_buffer && space == addrspace::constant_space;
}

// Adding const and forgetting the type are implicit. Converting to a base class is not offered.
template <class From, class To>
inline constexpr bool widens_to =
    std::is_convertible_v<From*, To*> &&
    (std::is_void_v<To> || std::is_same_v<std::remove_cv_t<From>, std::remove_cv_t<To>>);

template <class From, class To>
inline constexpr bool recovers_type =
    std::is_void_v<From> && !std::is_void_v<To> && (std::is_const_v<To> || !std::is_const_v<From>);

inline bool points_into(addrspace space, const volatile void* address) noexcept {
  if (space == addrspace::generic_space || !__sheaf_is_device()) return true;
  const pointer_space wanted = space == addrspace::local_space     ? pointer_space::local_memory
                               : space == addrspace::private_space ? pointer_space::private_memory
                                                                   : pointer_space::global_memory;
  return __sheaf_space_of(const_cast<const void*>(address)) == wanted;
}

} // namespace detail

// One class serves typed, void and legacy pointers. Two of them compare through `operator pointer`.
template <class ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
class multi_ptr {
  static constexpr bool is_legacy = DecorateAddress == access::decorated::legacy;

  // A legacy pointer may drop the const that a read-only accessor adds, as it could in SYCL 1.2.1.
  template <class T, access_mode Mode, target Target>
  static constexpr bool accepts_accessor =
      detail::reaches(Space, Target) &&
      detail::widens_to<
          std::conditional_t<Mode == access_mode::read && Target == target::device && !is_legacy, const T, T>,
          ElementType>;

public:
  static constexpr bool is_decorated = DecorateAddress == access::decorated::yes;
  static constexpr access::address_space address_space = Space;

  using value_type = ElementType;
  using pointer = ElementType*;
  using reference = std::add_lvalue_reference_t<ElementType>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;

  using element_type = ElementType;
  using pointer_t = pointer;
  using const_pointer_t = const ElementType*;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const ElementType>;

  multi_ptr() = default;
  multi_ptr(std::nullptr_t) noexcept {}
  template <bool Legacy = is_legacy, std::enable_if_t<Legacy, int> = 0>
  multi_ptr(pointer address) noexcept : address_(address) {}
  template <bool Legacy = is_legacy, std::enable_if_t<!Legacy, int> = 0>
  explicit multi_ptr(pointer address) noexcept : address_(address) {}

  template <class T, addrspace From, access::decorated Decorated,
            std::enable_if_t<detail::includes(Space, From) && detail::widens_to<T, ElementType>, int> = 0>
  multi_ptr(const multi_ptr<T, From, Decorated>& other) noexcept : address_(other.get()) {}

  template <
      class T, addrspace From, access::decorated Decorated,
      std::enable_if_t<From == Space ? detail::recovers_type<T, ElementType>
                                     : detail::includes(From, Space) && detail::widens_to<T, ElementType>,
                       bool> = true>
  explicit multi_ptr(const multi_ptr<T, From, Decorated>& other) noexcept
      : address_(static_cast<pointer>(other.get())) {}

  template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder,
            std::enable_if_t<accepts_accessor<T, Mode, Target>, int> = 0>
  multi_ptr(const accessor<T, Dimensions, Mode, Target, IsPlaceholder>& source) noexcept
      : address_(const_cast<T*>(static_cast<const T*>(source.get_pointer()))) {}

  template <class T, int Dimensions,
            std::enable_if_t<accepts_accessor<T, access_mode::read_write, target::local>, int> = 0>
  multi_ptr(const local_accessor<T, Dimensions>& source) noexcept
      : address_(static_cast<T*>(source.get_pointer())) {}

  pointer get() const noexcept { return address_; }
  pointer get_raw() const noexcept { return address_; }
  pointer get_decorated() const noexcept { return address_; }
  operator pointer() const noexcept { return address_; }

  reference operator*() const noexcept { return *address_; }
  pointer operator->() const noexcept { return address_; }
  reference operator[](difference_type index) const noexcept { return address_[index]; }

  void prefetch(std::size_t /*count*/) const noexcept {}

  friend multi_ptr& operator+=(multi_ptr& lhs, difference_type rhs) noexcept {
    lhs.address_ += rhs;
    return lhs;
  }
  friend multi_ptr& operator-=(multi_ptr& lhs, difference_type rhs) noexcept { return lhs += -rhs; }
  friend multi_ptr operator+(multi_ptr lhs, difference_type rhs) noexcept { return lhs += rhs; }
  friend multi_ptr operator+(difference_type lhs, multi_ptr rhs) noexcept { return rhs += lhs; }
  friend multi_ptr operator-(multi_ptr lhs, difference_type rhs) noexcept { return lhs -= rhs; }
  friend multi_ptr& operator++(multi_ptr& self) noexcept { return self += 1; }
  friend multi_ptr& operator--(multi_ptr& self) noexcept { return self -= 1; }
  friend multi_ptr operator++(multi_ptr& self, int) noexcept { return multi_ptr(self.address_++); }
  friend multi_ptr operator--(multi_ptr& self, int) noexcept { return multi_ptr(self.address_--); }

  friend bool operator<(const multi_ptr&, std::nullptr_t) noexcept { return false; }
  friend bool operator>(const multi_ptr& lhs, std::nullptr_t) noexcept { return lhs.address_ != nullptr; }
  friend bool operator<=(const multi_ptr& lhs, std::nullptr_t) noexcept { return lhs.address_ == nullptr; }
  friend bool operator>=(const multi_ptr&, std::nullptr_t) noexcept { return true; }
  friend bool operator<(std::nullptr_t, const multi_ptr& rhs) noexcept { return rhs > nullptr; }
  friend bool operator>(std::nullptr_t, const multi_ptr& rhs) noexcept { return rhs < nullptr; }
  friend bool operator<=(std::nullptr_t, const multi_ptr& rhs) noexcept { return rhs >= nullptr; }
  friend bool operator>=(std::nullptr_t, const multi_ptr& rhs) noexcept { return rhs <= nullptr; }

private:
  pointer address_ = nullptr;
};

template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
multi_ptr(accessor<T, Dimensions, Mode, Target, IsPlaceholder>)
    -> multi_ptr<std::conditional_t<Mode == access_mode::read && Target != target::local, const T, T>,
                 Target == target::local             ? addrspace::local_space
                 : Target == target::constant_buffer ? addrspace::constant_space
                                                     : addrspace::global_space,
                 access::decorated::no>;
template <class T, int Dimensions>
multi_ptr(local_accessor<T, Dimensions>) -> multi_ptr<T, addrspace::local_space, access::decorated::no>;

template <class T, access::decorated Decorated = access::decorated::legacy>
using global_ptr = multi_ptr<T, addrspace::global_space, Decorated>;
template <class T, access::decorated Decorated = access::decorated::legacy>
using local_ptr = multi_ptr<T, addrspace::local_space, Decorated>;
template <class T, access::decorated Decorated = access::decorated::legacy>
using private_ptr = multi_ptr<T, addrspace::private_space, Decorated>;
template <class T, access::decorated Decorated = access::decorated::legacy>
using generic_ptr = multi_ptr<T, addrspace::generic_space, Decorated>;
template <class T> using constant_ptr = multi_ptr<T, addrspace::constant_space, access::decorated::legacy>;

template <class T> using raw_global_ptr = global_ptr<T, access::decorated::no>;
template <class T> using raw_local_ptr = local_ptr<T, access::decorated::no>;
template <class T> using raw_private_ptr = private_ptr<T, access::decorated::no>;
template <class T> using raw_generic_ptr = generic_ptr<T, access::decorated::no>;
template <class T> using decorated_global_ptr = global_ptr<T, access::decorated::yes>;
template <class T> using decorated_local_ptr = local_ptr<T, access::decorated::yes>;
template <class T> using decorated_private_ptr = private_ptr<T, access::decorated::yes>;
template <class T> using decorated_generic_ptr = generic_ptr<T, access::decorated::yes>;

// Null if `address` lies in another space.
template <access::address_space Space, access::decorated Decorated, class T>
multi_ptr<T, Space, Decorated> address_space_cast(T* address) noexcept {
  return multi_ptr<T, Space, Decorated>(detail::points_into(Space, address) ? address : nullptr);
}

template <class T, access::address_space Space, access::decorated Decorated = access::decorated::legacy>
multi_ptr<T, Space, Decorated> make_ptr(T* address) noexcept {
  return address_space_cast<Space, Decorated>(address);
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
