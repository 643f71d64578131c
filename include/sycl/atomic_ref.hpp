#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/access.hpp>
#include <sycl/detail/atomic_operations.hpp>
#include <sycl/detail/value_traits.hpp>

#include <cstddef>

namespace sycl {

template <class T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space AddressSpace = access::address_space::generic_space>
class atomic_ref {
  static_assert(detail::is_number_v<T> || std::is_pointer_v<T>, "atomic_ref needs a number or a pointer");
  static_assert(AddressSpace != addrspace::constant_space && AddressSpace != addrspace::private_space,
                "atomic_ref needs global, local or generic memory");

  template <class U> using if_integral = std::enable_if_t<std::is_integral_v<U>, int>;
  template <class U> using if_number = std::enable_if_t<!std::is_pointer_v<U>, int>;
  template <class U> using if_counter = std::enable_if_t<!detail::is_floating_v<U>, int>;

public:
  using value_type = T;
  using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;
  static constexpr std::size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order = detail::read_part(DefaultOrder);
  static constexpr memory_order default_write_order = detail::write_part(DefaultOrder);
  static constexpr memory_order default_read_modify_write_order = DefaultOrder;
  static constexpr memory_scope default_scope = DefaultScope;

  explicit atomic_ref(T& object) noexcept : address_(&object) {}
  atomic_ref(const atomic_ref&) noexcept = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  bool is_lock_free() const noexcept { return true; }

  void store(T operand, memory_order order = default_write_order,
             memory_scope scope = DefaultScope) const noexcept {
    cell(order, scope).store(operand);
  }
  T load(memory_order order = default_read_order, memory_scope scope = DefaultScope) const noexcept {
    return cell(order, scope).load();
  }
  T exchange(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept {
    return cell(order, scope).exchange(operand);
  }

  bool compare_exchange_strong(T& expected, T desired, memory_order success, memory_order failure,
                               memory_scope scope = DefaultScope) const noexcept {
    return cell(success, scope).compare_exchange(expected, desired, failure);
  }
  bool compare_exchange_strong(T& expected, T desired, memory_order order = DefaultOrder,
                               memory_scope scope = DefaultScope) const noexcept {
    return compare_exchange_strong(expected, desired, order, order, scope);
  }
  bool compare_exchange_weak(T& expected, T desired, memory_order success, memory_order failure,
                             memory_scope scope = DefaultScope) const noexcept {
    return compare_exchange_strong(expected, desired, success, failure, scope);
  }
  bool compare_exchange_weak(T& expected, T desired, memory_order order = DefaultOrder,
                             memory_scope scope = DefaultScope) const noexcept {
    return compare_exchange_strong(expected, desired, order, scope);
  }

  T fetch_add(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return cell(order, scope).add(operand);
  }
  T fetch_sub(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return cell(order, scope).subtract(operand);
  }
  template <class U = T, if_integral<U> = 0>
  T fetch_and(T operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return cell(order, scope).bit_and(operand);
  }
  template <class U = T, if_integral<U> = 0>
  T fetch_or(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept {
    return cell(order, scope).bit_or(operand);
  }
  template <class U = T, if_integral<U> = 0>
  T fetch_xor(T operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return cell(order, scope).bit_xor(operand);
  }
  template <class U = T, if_number<U> = 0>
  T fetch_min(T operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return cell(order, scope).template extreme<true>(operand);
  }
  template <class U = T, if_number<U> = 0>
  T fetch_max(T operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return cell(order, scope).template extreme<false>(operand);
  }

  operator T() const noexcept { return load(); }
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): the specification returns the value.
  T operator=(T desired) const noexcept {
    store(desired);
    return desired;
  }
  T operator+=(difference_type operand) const noexcept { return fetch_add(operand) + operand; }
  T operator-=(difference_type operand) const noexcept { return fetch_sub(operand) - operand; }
  template <class U = T, if_counter<U> = 0> T operator++() const noexcept { return *this += 1; }
  template <class U = T, if_counter<U> = 0> T operator--() const noexcept { return *this -= 1; }
  template <class U = T, if_counter<U> = 0> T operator++(int) const noexcept { return fetch_add(1); }
  template <class U = T, if_counter<U> = 0> T operator--(int) const noexcept { return fetch_sub(1); }
  template <class U = T, if_integral<U> = 0> T operator&=(T bits) const noexcept {
    return fetch_and(bits) & bits;
  }
  template <class U = T, if_integral<U> = 0> T operator|=(T bits) const noexcept {
    return fetch_or(bits) | bits;
  }
  template <class U = T, if_integral<U> = 0> T operator^=(T bits) const noexcept {
    return fetch_xor(bits) ^ bits;
  }

private:
  // Nobody outside the group can see local memory.
  detail::atomic_cell<T> cell(memory_order order, memory_scope scope) const noexcept {
    const bool is_private_to_group = AddressSpace == addrspace::local_space && order == memory_order::relaxed;
    return {address_, order, is_private_to_group ? memory_scope::work_group : scope};
  }

  T* address_;
};

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
