// What a command group gives to handler::set_arg, and how that becomes the arguments of a sycl::kernel.
#pragma once

#include "sched/command_group.hpp"

#include <sycl/handler.hpp>

namespace sheaf::api {

using argument_category = sycl::detail::kernel_argument::category;

struct given_argument {
  bool is_set = false;
  argument_category kind{};
  std::size_t alignment = 1;
  std::vector<std::byte> bytes;
  std::uint32_t offset = 0; // in the argument block, once packed
};

class kernel_arguments {
public:
  void store(int index, const sycl::detail::kernel_argument& argument);
  std::span<const given_argument> by_index() const noexcept { return arguments_; }

  // Writes them into the group's argument block, and notes where its accessors lie. The group must already
  // require those. Returns whether there is local memory among them.
  bool pack(sched::command_group& submission);

private:
  void pack_foreign(sched::command_group& submission);
  void pack_closure(sched::command_group& submission);

  std::vector<given_argument> arguments_;
};

} // namespace sheaf::api
