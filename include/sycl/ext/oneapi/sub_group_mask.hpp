// sycl_ext_oneapi_sub_group_mask
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/collectives.hpp>
#include <sycl/detail/value_traits.hpp>

#include <climits>

namespace sycl::ext::oneapi {

// One bit for each lane that the running kernel's sub-groups can have.
class sub_group_mask {
  template <class T> using if_bits = std::enable_if_t<std::is_integral_v<sycl::detail::element_t<T>>, int>;

public:
  static constexpr std::size_t max_bits = sycl::detail::lane_count;

  class reference {
  public:
    reference(const reference&) = default;
    reference& operator=(bool value) {
      mask_.set(position_, value);
      return *this;
    }
    reference& operator=(const reference& other) { return *this = static_cast<bool>(other); }
    operator bool() const { return mask_.test(position_); }
    bool operator~() const { return !*this; }
    reference& flip() { return *this = !*this; }

  private:
    friend sub_group_mask;
    reference(sub_group_mask& mask, id<1> position) : mask_(mask), position_(position) {}

    sub_group_mask& mask_;
    id<1> position_;
  };

  sub_group_mask() = default;
  sub_group_mask(unsigned long long bits) : bits_(static_cast<std::uint32_t>(bits) & all_bits()) {}
  template <class T, std::size_t N, if_bits<T> = 0> sub_group_mask(const marray<T, N>& bits) {
    insert_bits(bits);
  }

  bool operator[](id<1> position) const { return test(position); }
  reference operator[](id<1> position) { return {*this, position}; }
  bool test(id<1> position) const { return (bits_ & bit(position)) != 0; }
  bool all() const { return bits_ == all_bits(); }
  bool any() const { return bits_ != 0; }
  bool none() const { return bits_ == 0; }
  std::uint32_t count() const { return static_cast<std::uint32_t>(__builtin_popcount(bits_)); }
  std::uint32_t size() const { return __sheaf_sub_group_width(); }
  id<1> find_low() const { return none() ? size() : static_cast<std::size_t>(__builtin_ctz(bits_)); }
  id<1> find_high() const {
    return none() ? size() : max_bits - 1 - static_cast<std::size_t>(__builtin_clz(bits_));
  }

  template <class T, if_bits<T> = 0> void insert_bits(const T& bits, id<1> position = 0) {
    if constexpr (sycl::detail::has_elements_v<T>) {
      for (std::size_t i = 0; i < bits.size(); ++i)
        insert_bits(bits[i], position[0] + i * sizeof(bits[i]) * CHAR_BIT);
    } else if (position[0] < max_bits) {
      const std::uint32_t field = static_cast<std::uint32_t>(std::make_unsigned_t<T>(-1)) << position[0];
      bits_ = (bits_ & ~field) | (static_cast<std::uint32_t>(bits) << position[0] & field & all_bits());
    }
  }
  template <class T, if_bits<T> = 0> void extract_bits(T& bits, id<1> position = 0) const {
    if constexpr (sycl::detail::has_elements_v<T>)
      for (std::size_t i = 0; i < bits.size(); ++i)
        extract_bits(bits[i], position[0] + i * sizeof(bits[i]) * CHAR_BIT);
    else
      bits = static_cast<T>((*this >> position[0]).bits_);
  }

  void set() { bits_ = all_bits(); }
  void set(id<1> position, bool value = true) {
    bits_ = value ? bits_ | bit(position) : bits_ & ~bit(position);
  }
  void reset() { bits_ = 0; }
  void reset(id<1> position) { set(position, false); }
  void reset_low() { reset(find_low()); }
  void reset_high() { reset(find_high()); }
  void flip() { bits_ ^= all_bits(); }
  void flip(id<1> position) { bits_ ^= bit(position); }

  bool operator==(const sub_group_mask& other) const { return bits_ == other.bits_; }
  bool operator!=(const sub_group_mask& other) const { return bits_ != other.bits_; }
  sub_group_mask operator~() const { return ~bits_; }
  sub_group_mask operator<<(std::size_t shift) const { return shift < max_bits ? bits_ << shift : 0; }
  sub_group_mask operator>>(std::size_t shift) const { return shift < max_bits ? bits_ >> shift : 0; }
  friend sub_group_mask operator&(sub_group_mask lhs, sub_group_mask rhs) { return lhs.bits_ & rhs.bits_; }
  friend sub_group_mask operator|(sub_group_mask lhs, sub_group_mask rhs) { return lhs.bits_ | rhs.bits_; }
  friend sub_group_mask operator^(sub_group_mask lhs, sub_group_mask rhs) { return lhs.bits_ ^ rhs.bits_; }
  sub_group_mask& operator&=(const sub_group_mask& other) { return *this = *this & other; }
  sub_group_mask& operator|=(const sub_group_mask& other) { return *this = *this | other; }
  sub_group_mask& operator^=(const sub_group_mask& other) { return *this = *this ^ other; }
  sub_group_mask& operator<<=(std::size_t shift) { return *this = *this << shift; }
  sub_group_mask& operator>>=(std::size_t shift) { return *this = *this >> shift; }

private:
  static std::uint32_t all_bits() { return sycl::detail::first_lanes(__sheaf_sub_group_width()); }
  static std::uint32_t bit(id<1> position) {
    return position[0] < max_bits ? 1U << position[0] & all_bits() : 0;
  }

  std::uint32_t bits_ = 0;
};

inline sub_group_mask group_ballot(sycl::sub_group, bool predicate = true) {
  return sycl::detail::ballot(predicate);
}

} // namespace sycl::ext::oneapi

#include <sycl/detail/epilogue.hpp>
