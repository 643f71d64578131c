// What a kernel sees of a reduction variable.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/collectives.hpp>

namespace sycl {
namespace detail {

// The arithmetic of a reduction's partial results.
template <class T, class Op, bool HasIdentity> struct reduction_rule {
  using partial = T;

  partial empty() const noexcept { return identity; }
  static partial of(const T& value) noexcept { return value; }
  static const T* value_in(const partial& result) noexcept { return &result; }
  const Op& combiner() const noexcept { return op; }

  Op op;
  T identity;
};

template <class T, class Op> struct reduction_rule<T, Op, false> {
  using partial = maybe<T>;

  static partial empty() noexcept { return {}; }
  static partial of(const T& value) noexcept { return {value, true}; }
  static const T* value_in(const partial& result) noexcept {
    return result.is_set ? &result.stored.value : nullptr;
  }
  maybe_operator<T, Op> combiner() const noexcept { return {op}; }

  Op op;
};

template <class Rule, class Partial> void absorb(const Rule& rule, Partial& total, const Partial& more) {
  total = static_cast<Partial>(rule.combiner()(total, more));
}

} // namespace detail

// A view of partial results that belong to the calling thread.
template <class T, class BinaryOperation, int Dimensions, bool HasIdentity> class reducer {
  using rule = detail::reduction_rule<T, BinaryOperation, HasIdentity>;
  using operation = detail::operation;

  template <int D, operation Kind, bool Allowed = true>
  using if_operator =
      std::enable_if_t<D == 0 && detail::operation_of<BinaryOperation, T>() == Kind && Allowed, int>;
  static constexpr bool has_bits = std::is_integral_v<detail::element_t<T>>;
  static constexpr bool counts = std::is_integral_v<T> && !std::is_same_v<T, bool>;

public:
  using value_type = T;
  using binary_operation = BinaryOperation;
  static constexpr int dimensions = Dimensions;

  reducer(const rule& arithmetic, detail::raw_storage<typename rule::partial>* partials) noexcept
      : rule_(arithmetic), partials_(partials) {}
  reducer(const reducer&) = delete;
  reducer& operator=(const reducer&) = delete;

  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0> reducer& combine(const T& partial) {
    detail::absorb(rule_, partials_->value, rule::of(partial));
    return *this;
  }
  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  reducer<T, BinaryOperation, 0, HasIdentity> operator[](std::size_t index) {
    return {rule_, partials_ + index};
  }
  template <bool Known = HasIdentity, std::enable_if_t<Known, int> = 0> T identity() const {
    return rule_.identity;
  }

  // Members, so that they also apply to the temporary that a subscript gives.
  template <int D = Dimensions, if_operator<D, operation::add> = 0> reducer& operator+=(const T& partial) {
    return combine(partial);
  }
  template <int D = Dimensions, if_operator<D, operation::multiply> = 0>
  reducer& operator*=(const T& partial) {
    return combine(partial);
  }
  template <int D = Dimensions, if_operator<D, operation::bit_and, has_bits> = 0>
  reducer& operator&=(const T& partial) {
    return combine(partial);
  }
  template <int D = Dimensions, if_operator<D, operation::bit_or, has_bits> = 0>
  reducer& operator|=(const T& partial) {
    return combine(partial);
  }
  template <int D = Dimensions, if_operator<D, operation::bit_xor, has_bits> = 0>
  reducer& operator^=(const T& partial) {
    return combine(partial);
  }
  template <int D = Dimensions, if_operator<D, operation::add, counts> = 0> reducer& operator++() {
    return combine(1);
  }
  template <int D = Dimensions, if_operator<D, operation::add, counts> = 0> void operator++(int) {
    combine(1);
  }

private:
  const rule& rule_;
  detail::raw_storage<typename rule::partial>* partials_;
};

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
