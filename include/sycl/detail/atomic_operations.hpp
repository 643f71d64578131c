// Atomic operations on a plain address, for atomic_ref and the deprecated atomic.
#pragma once

#include <sycl/atomic_fence.hpp>
#include <sycl/bit_cast.hpp>

#include <cstdint>
#include <type_traits>

namespace sycl::detail {

constexpr memory_order read_part(memory_order order) noexcept {
  if (order == memory_order::acq_rel) return memory_order::acquire;
  return order == memory_order::release ? memory_order::relaxed : order;
}

constexpr memory_order write_part(memory_order order) noexcept {
  if (order == memory_order::acq_rel) return memory_order::release;
  return order == memory_order::acquire ? memory_order::relaxed : order;
}

#ifdef __clang__
inline constexpr bool has_float_and_extreme_atomics = true;
#else
inline constexpr bool has_float_and_extreme_atomics = false;
#endif

template <class T> class atomic_cell {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8,
                "atomic operations need a type of 2, 4 or 8 bytes");
  using bits = std::conditional_t<sizeof(T) == 8, std::uint64_t,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>>;

public:
  atomic_cell(T* address, memory_order order, memory_scope scope) noexcept
      : address_(__sheaf_scoped(address, builtin_scope(scope))), order_(order) {}

  T load() const noexcept {
    return sycl::bit_cast<T>(__atomic_load_n(as<bits>(), builtin_order(read_part(order_))));
  }
  void store(T value) const noexcept {
    __atomic_store_n(as<bits>(), sycl::bit_cast<bits>(value), builtin_order(write_part(order_)));
  }
  T exchange(T value) const noexcept {
    return sycl::bit_cast<T>(__atomic_exchange_n(as<bits>(), sycl::bit_cast<bits>(value), order()));
  }
  bool compare_exchange(T& expected, T desired, memory_order failure) const noexcept {
    auto seen = sycl::bit_cast<bits>(expected);
    const bool exchanged = __atomic_compare_exchange_n(as<bits>(), &seen, sycl::bit_cast<bits>(desired),
                                                       false, order(), builtin_order(read_part(failure)));
    if (!exchanged) expected = sycl::bit_cast<T>(seen);
    return exchanged;
  }

  template <class Difference> T add(Difference operand) const noexcept {
    if constexpr (std::is_pointer_v<T>)
      return sycl::bit_cast<T>(__atomic_fetch_add(
          as<bits>(), static_cast<bits>(operand) * sizeof(std::remove_pointer_t<T>), order()));
    else if constexpr (std::is_integral_v<T> ||
                       (std::is_floating_point_v<T> && has_float_and_extreme_atomics))
      return __atomic_fetch_add(as<T>(), operand, order());
    else
      return update([&](T old) { return old + operand; });
  }
  // GPUs add natively, but do not subtract.
  template <class Difference> T subtract(Difference operand) const noexcept {
    if constexpr (std::is_integral_v<Difference>)
      return add(static_cast<Difference>(0 - static_cast<bits>(operand)));
    else
      return add(-operand);
  }
  T bit_and(T operand) const noexcept { return __atomic_fetch_and(as<T>(), operand, order()); }
  T bit_or(T operand) const noexcept { return __atomic_fetch_or(as<T>(), operand, order()); }
  T bit_xor(T operand) const noexcept { return __atomic_fetch_xor(as<T>(), operand, order()); }

  template <bool Smaller> T extreme(T operand) const noexcept {
    if constexpr (!has_float_and_extreme_atomics || !std::is_arithmetic_v<T>) {
      return update([&](T old) { return (Smaller ? operand < old : old < operand) ? operand : old; });
    } else if constexpr (std::is_integral_v<T>) {
      return integer_extreme<Smaller>(operand);
    } else {
      // Positive floats are ordered as their bits are, negative ones in reverse, so no loop is needed.
      if (__builtin_isnan(operand)) return load();
      const auto pattern = sycl::bit_cast<std::make_signed_t<bits>>(operand);
      return pattern >= 0 ? sycl::bit_cast<T>(integer_extreme<Smaller>(pattern))
                          : sycl::bit_cast<T>(integer_extreme<!Smaller>(static_cast<bits>(pattern)));
    }
  }

private:
  template <class U> U* as() const noexcept { return static_cast<U*>(address_); }
  int order() const noexcept { return builtin_order(order_); }

  template <bool Smaller, class Integer> Integer integer_extreme(Integer operand) const noexcept {
    return Smaller ? __atomic_fetch_min(as<Integer>(), operand, order())
                   : __atomic_fetch_max(as<Integer>(), operand, order());
  }

  template <class Function> T update(Function next) const noexcept {
    T old = load();
    while (!compare_exchange(old, next(old), memory_order::relaxed)) {
    }
    return old;
  }

  void* address_;
  memory_order order_;
};

} // namespace sycl::detail
