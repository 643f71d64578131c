// The members of a kernel's function object, from the layout that the compiler recorded.
#pragma once

#include "api/kernel_arguments.hpp"

namespace sheaf::api {

// As abi::closure_member, but with every element of an array, and with a depth: 1 for a lambda's captures.
struct closure_member : abi::closure_member {
  bool is_leaf() const noexcept { return descendants == 0; }
  bool is_empty() const noexcept { return kind == abi::member_kind::structure && is_leaf(); }
  argument_category category() const noexcept;
  bool takes(const given_argument& argument) const noexcept {
    return argument.kind == category() && argument.bytes.size() == size;
  }
  // The members within this one, which follow it in the list.
  std::span<const closure_member> inner() const noexcept { return {this + 1, descendants}; }

  std::uint32_t depth;
};

// The function object comes first. Empty if the kernel has no recorded layout.
std::vector<closure_member> members_of(const container::kernel& entry);

} // namespace sheaf::api
