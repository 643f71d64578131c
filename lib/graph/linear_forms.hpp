// Works out the terms of a kernel's summary for one launch, as linear functions of an item's position.
#pragma once

#include "container/unit.hpp"

#include <boost/container/small_vector.hpp>

#include <optional>
#include <span>

namespace sheaf::graph {

using wide_integer = __int128;
using item_extent = std::array<std::uint64_t, abi::axes>;

// constant + the sum of factor * coordinate, exactly. An axis with one item has no factor.
struct linear_form {
  // Over the items of `extent`, which is not empty.
  wide_integer least(const item_extent& extent) const;
  wide_integer most(const item_extent& extent) const;

  wide_integer constant = 0;
  std::array<wide_integer, abi::axes> factor{};
};

class term_values {
public:
  // Items are `count` groups of `size` on each axis. Those of a plain range are one group, without ids of
  // groups.
  term_values(std::span<const abi::item_term> terms, std::span<const std::byte> arguments,
              const item_extent& size, const item_extent& count, bool has_groups);

  // Nothing if the term is not linear in the global coordinates, wraps for some item, or is damaged.
  std::optional<linear_form> of(std::uint32_t term, bool is_signed) const;

private:
  static constexpr unsigned variables = 2 * abi::axes; // the ids within the group, then those of the group

  // Right only in its lowest `bits` bits.
  struct wrapping_form {
    bool is_uniform() const { return factor == decltype(factor){}; }

    std::uint32_t bits = 0; // zero if the term has no such form
    std::uint64_t constant = 0;
    std::array<std::uint64_t, variables> factor{};
  };

  wrapping_form evaluate(const abi::item_term& term) const;
  wrapping_form position(const abi::item_term& term) const;
  wrapping_form combine(const abi::item_term& term, wrapping_form left, wrapping_form right) const;
  // The same number in 64 bits, unless it wraps for some item.
  wrapping_form extended(wrapping_form form, bool is_signed) const;

  std::span<const std::byte> arguments_;
  std::array<std::uint64_t, variables> counts_{};
  bool has_groups_;
  boost::container::small_vector<wrapping_form, 24> values_;
};

} // namespace sheaf::graph
