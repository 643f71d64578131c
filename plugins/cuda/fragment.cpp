#include "cuda/fragment.hpp"

#include "common/failure.hpp"

#include <sheaf/cuda_kernel.hpp>

#include <charconv>

namespace sheaf::plugin::cuda {
namespace {

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::uint32_t leading_number(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

} // namespace

fragment::fragment(std::string_view text) {
  const std::size_t mark = text.find(abi::fragment_body_mark);
  if (mark == std::string_view::npos) fail(abi::status::unsupported, "a kernel's image has no fragment");
  for (std::string_view head = text.substr(0, mark); !head.empty();) {
    std::string_view next = take_until(head, '\n');
    if (next.starts_with(".version ")) {
      take_until(next, ' ');
      ptx_version = 10 * leading_number(take_until(next, '.'));
      ptx_version += leading_number(next);
    } else if (next.starts_with(".target sm_")) {
      take_until(next, '_');
      architecture = leading_number(next);
    } else if (!next.starts_with(".address_size")) {
      declarations.push_back(next);
    }
  }

  text.remove_prefix(mark + std::string_view{abi::fragment_body_mark}.size());
  while (!text.empty()) {
    line& added = body.emplace_back();
    added.text = take_until(text, '\n');
    added.is_hole = added.text.starts_with('#');
    if (!added.is_hole) continue;
    added.operand = added.text.substr(1);
    added.text = take_until(added.operand, ' ');
    added.number = leading_number(take_until(added.operand, ' '));
    added.size = leading_number(take_until(added.operand, ' '));
  }
}

} // namespace sheaf::plugin::cuda
