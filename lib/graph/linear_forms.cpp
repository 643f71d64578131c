#include "graph/linear_forms.hpp"

#include <cstring>

namespace sheaf::graph {
namespace {

using abi::term_kind;

std::int64_t as_signed(std::uint64_t value, std::uint32_t bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}
std::uint64_t as_unsigned(std::uint64_t value, std::uint32_t bits) {
  return value << (64 - bits) >> (64 - bits);
}

} // namespace

wide_integer linear_form::least(const item_extent& extent) const {
  wide_integer sum = constant;
  for (unsigned axis = 0; axis < abi::axes; ++axis)
    sum += std::min<wide_integer>(factor[axis], 0) * (extent[axis] - 1);
  return sum;
}

wide_integer linear_form::most(const item_extent& extent) const {
  wide_integer sum = constant;
  for (unsigned axis = 0; axis < abi::axes; ++axis)
    sum += std::max<wide_integer>(factor[axis], 0) * (extent[axis] - 1);
  return sum;
}

term_values::term_values(std::span<const abi::item_term> terms, std::span<const std::byte> arguments,
                         const item_extent& size, const item_extent& count, bool has_groups)
    : arguments_(arguments), has_groups_(has_groups) {
  std::ranges::copy(count, std::ranges::copy(size, counts_.begin()).out);
  for (const abi::item_term& term : terms) values_.push_back(evaluate(term));
}

term_values::wrapping_form term_values::evaluate(const abi::item_term& term) const {
  if (term.bits == 0 || term.bits > 64) return {};
  if (term.kind == term_kind::constant) return {term.bits, term.value, {}};
  if (term.kind == term_kind::capture) {
    wrapping_form captured{term.bits, 0, {}};
    if (term.value > arguments_.size() || term.bits / 8 > arguments_.size() - term.value) return {};
    std::memcpy(&captured.constant, arguments_.data() + term.value, term.bits / 8);
    return captured;
  }
  if (term.kind < term_kind::add) return position(term);
  if (term.left >= values_.size() || term.right >= values_.size() || values_[term.left].bits == 0) return {};
  wrapping_form result = combine(term, values_[term.left], values_[term.right]);
  if (result.bits != 0) result.bits = term.bits;
  return result;
}

term_values::wrapping_form term_values::position(const abi::item_term& term) const {
  const bool is_of_groups = term.kind != term_kind::coordinate && term.kind != term_kind::range_size;
  if (term.value >= abi::axes || is_of_groups != has_groups_) return {};
  const bool counts_groups = term.kind == term_kind::group_id || term.kind == term_kind::group_count;
  const std::size_t variable = term.value + (counts_groups ? abi::axes : 0);
  wrapping_form form{term.bits, 0, {}};
  if (term.kind == term_kind::range_size || term.kind >= term_kind::local_size)
    form.constant = counts_[variable];
  else if (counts_[variable] > 1)
    form.factor[variable] = 1;
  return form;
}

// Sums, products and truncations commute with wrapping. Only the others need the true number.
term_values::wrapping_form term_values::combine(const abi::item_term& term, wrapping_form left,
                                                wrapping_form right) const {
  switch (term.kind) {
  case term_kind::truncate: return left;
  case term_kind::zero_extend: return extended(left, false);
  case term_kind::sign_extend: return extended(left, true);
  case term_kind::add:
    if (right.bits == 0) return {};
    left.constant += right.constant;
    for (unsigned each = 0; each < variables; ++each) left.factor[each] += right.factor[each];
    return left;
  case term_kind::multiply:
    if (right.bits != 0 && left.is_uniform()) std::swap(left, right);
    if (right.bits == 0 || !right.is_uniform()) return {};
    left.constant *= right.constant;
    for (std::uint64_t& factor : left.factor) factor *= right.constant;
    return left;
  case term_kind::divide: {
    left = extended(left, false);
    const std::uint64_t divisor =
        right.bits != 0 && right.is_uniform() ? as_unsigned(right.constant, right.bits) : 0;
    if (divisor == 0) return {};
    left.constant /= divisor;
    for (std::uint64_t& factor : left.factor) {
      const wide_integer step = static_cast<std::int64_t>(factor);
      if (step % divisor != 0) return {};
      factor = static_cast<std::uint64_t>(step / divisor);
    }
    return left;
  }
  default: return {};
  }
}

term_values::wrapping_form term_values::extended(wrapping_form form, bool is_signed) const {
  if (form.bits == 0) return {};
  const wide_integer start =
      is_signed ? wide_integer{as_signed(form.constant, form.bits)} : as_unsigned(form.constant, form.bits);
  wide_integer least = start;
  wide_integer most = start;
  for (unsigned each = 0; each < variables; ++each) {
    const std::int64_t step = as_signed(form.factor[each], form.bits);
    (step < 0 ? least : most) += wide_integer{step} * (counts_[each] - 1);
    form.factor[each] = static_cast<std::uint64_t>(step);
  }
  const wide_integer values = wide_integer{1} << form.bits;
  const wide_integer lowest = is_signed ? -values / 2 : 0;
  if (least < lowest || most >= lowest + values) return {};
  return {64, static_cast<std::uint64_t>(start), form.factor};
}

std::optional<linear_form> term_values::of(std::uint32_t term, bool is_signed) const {
  const wrapping_form form = term < values_.size() ? extended(values_[term], is_signed) : wrapping_form{};
  if (form.bits == 0) return std::nullopt;
  linear_form global;
  global.constant = is_signed ? wide_integer{static_cast<std::int64_t>(form.constant)} : form.constant;
  for (unsigned axis = 0; axis < abi::axes; ++axis) {
    const wide_integer within = static_cast<std::int64_t>(form.factor[axis]);
    const wide_integer across = static_cast<std::int64_t>(form.factor[axis + abi::axes]);
    global.factor[axis] = counts_[axis] > 1 ? within : across;
    if (counts_[axis + abi::axes] > 1 && across != global.factor[axis] * counts_[axis]) return std::nullopt;
  }
  return global;
}

} // namespace sheaf::graph
