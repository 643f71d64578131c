// What id and range share: one value for each dimension, and arithmetic on all of them at once.
#pragma once

#include <cstddef>
#include <type_traits>

namespace sycl::detail {

// Builds the classes that users receive but may not construct.
struct item_factory {
  template <class T, class... Arguments> static constexpr T make(const Arguments&... arguments) noexcept {
    return T(arguments...);
  }
};

// A class, since an alias would be expanded anew for each operator of each id and range.
template <class T>
struct index_scalar
    : std::enable_if<std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, std::size_t>),
                     int> {};
template <class T> using if_index_scalar = typename index_scalar<T>::type;

// A conversion operator must not be a template if it is to reach `int` or index a pointer. So in more
// than one dimension it stays, and yields this useless type.
struct not_one_dimensional {
  constexpr not_one_dimensional(std::size_t) noexcept {}
};
template <int Dimensions>
using scalar_index = std::conditional_t<Dimensions == 1, std::size_t, not_one_dimensional>;

template <class Index, int Dimensions> class index_array {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "an index space has 1, 2 or 3 dimensions");

public:
  static constexpr int dimensions = Dimensions;

  constexpr std::size_t get(int dimension) const noexcept { return values_[slot(dimension)]; }
  constexpr std::size_t& operator[](int dimension) noexcept { return values_[slot(dimension)]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return values_[slot(dimension)]; }

  friend constexpr bool operator==(const Index& lhs, const Index& rhs) noexcept {
    bool equal = true;
    for (int d = 0; d < Dimensions; ++d) equal &= lhs[d] == rhs[d];
    return equal;
  }
  friend constexpr bool operator!=(const Index& lhs, const Index& rhs) noexcept { return !(lhs == rhs); }

#define SHEAF_INDEX_OPERATOR(op)                                                                             \
  friend constexpr Index operator op(const Index& lhs, const Index& rhs) noexcept {                          \
    Index result;                                                                                            \
    for (int d = 0; d < Dimensions; ++d) result[d] = lhs[d] op rhs[d];                                       \
    return result;                                                                                           \
  }                                                                                                          \
  template <class T, if_index_scalar<T> = 0>                                                                 \
  friend constexpr Index operator op(const Index& lhs, const T& rhs) noexcept {                              \
    return lhs op filled(static_cast<std::size_t>(rhs));                                                     \
  }                                                                                                          \
  template <class T, if_index_scalar<T> = 0>                                                                 \
  friend constexpr Index operator op(const T& lhs, const Index& rhs) noexcept {                              \
    return filled(static_cast<std::size_t>(lhs)) op rhs;                                                     \
  }
#define SHEAF_INDEX_ARITHMETIC(op)                                                                           \
  SHEAF_INDEX_OPERATOR(op)                                                                                   \
  friend constexpr Index& operator op## = (Index & lhs, const Index& rhs) noexcept {                         \
    return lhs = lhs op rhs;                                                                                 \
  }                                                                                                          \
  template <class T, if_index_scalar<T> = 0>                                                                 \
  friend constexpr Index& operator op## = (Index & lhs, const T& rhs) noexcept {                             \
    return lhs = lhs op rhs;                                                                                 \
  }

  SHEAF_INDEX_ARITHMETIC(+)
  SHEAF_INDEX_ARITHMETIC(-)
  SHEAF_INDEX_ARITHMETIC(*)
  SHEAF_INDEX_ARITHMETIC(/)
  SHEAF_INDEX_ARITHMETIC(%)
  SHEAF_INDEX_ARITHMETIC(<<)
  SHEAF_INDEX_ARITHMETIC(>>)
  SHEAF_INDEX_ARITHMETIC(&)
  SHEAF_INDEX_ARITHMETIC(|)
  SHEAF_INDEX_ARITHMETIC(^)
  SHEAF_INDEX_OPERATOR(&&)
  SHEAF_INDEX_OPERATOR(||)
  SHEAF_INDEX_OPERATOR(<)
  SHEAF_INDEX_OPERATOR(>)
  SHEAF_INDEX_OPERATOR(<=)
  SHEAF_INDEX_OPERATOR(>=)
#undef SHEAF_INDEX_ARITHMETIC
#undef SHEAF_INDEX_OPERATOR

  friend constexpr Index operator+(const Index& index) noexcept { return index; }
  friend constexpr Index operator-(const Index& index) noexcept { return 0 - index; }
  friend constexpr Index& operator++(Index& index) noexcept { return index += 1; }
  friend constexpr Index& operator--(Index& index) noexcept { return index -= 1; }
  friend constexpr Index operator++(Index& index, int) noexcept { return ++index - 1; }
  friend constexpr Index operator--(Index& index, int) noexcept { return --index + 1; }

protected:
  template <class... Values> constexpr explicit index_array(Values... values) noexcept : values_{values...} {}

private:
  static constexpr Index filled(std::size_t value) noexcept {
    Index result;
    for (int d = 0; d < Dimensions; ++d) result[d] = value;
    return result;
  }

  // Code narrowed from three dimensions to one often still asks for dimension 2, and means the only one.
  static constexpr int slot(int dimension) noexcept { return Dimensions == 1 ? 0 : dimension; }

  std::size_t values_[Dimensions];
};

// The id or range whose value on each axis is `value_on(axis)`. Axis 0 is the last dimension.
template <class Index, class Function> constexpr Index from_axes(Function value_on) noexcept {
  if constexpr (Index::dimensions == 1)
    return Index(value_on(0U));
  else if constexpr (Index::dimensions == 2)
    return Index(value_on(1U), value_on(0U));
  else
    return Index(value_on(2U), value_on(1U), value_on(0U));
}

} // namespace sycl::detail
