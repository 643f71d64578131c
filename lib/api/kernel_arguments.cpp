#include "api/kernel_arguments.hpp"

#include "api/closure_members.hpp"
#include "api/version_1_closures.hpp"
#include "support/error.hpp"

#include <cstring>

namespace sheaf::api {
namespace {

using sycl::detail::value_from_bytes;

// Each argument starts at the next member that no earlier one has covered. So a struct may be given whole or
// member by member, as DPC++ takes one that holds accessors.
void place_on_members(const program::loaded_kernel& kernel, std::span<given_argument> arguments) {
  if (kernel.entry.has_launch_state != 0)
    fail(errc::kernel_argument,
         "kernel {} has reductions or is hierarchical, so set_arg cannot give its arguments", kernel.name);
  const std::vector<closure_member> members = members_of(kernel.entry);
  std::vector<closure_member> leaves;
  std::ranges::copy_if(members, std::back_inserter(leaves), &closure_member::is_leaf);

  auto next = leaves.begin();
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    given_argument& argument = arguments[index];
    if (next == leaves.end())
      fail(errc::kernel_argument, "the function object of kernel {} has no member for argument {}",
           kernel.name, index);
    const closure_member& first = *next;
    argument.offset = first.offset;
    const std::size_t end = first.offset + argument.bytes.size();
    while (next != leaves.end() && next->offset + next->size <= end) ++next;
    if (end > members.front().size || (next != leaves.end() && next->offset < end) || argument.bytes.empty())
      fail(errc::kernel_argument, "argument {} of kernel {} has {} bytes, but {} were given", index,
           kernel.name, first.size, argument.bytes.size());
    if (argument.kind != argument_category::value && !first.takes(argument))
      fail(errc::kernel_argument, "argument {} of kernel {} is not an accessor of the kind that was given",
           index, kernel.name);
  }
  if (std::any_of(next, leaves.end(), [](const closure_member& left) { return !left.is_empty(); }))
    fail(errc::kernel_argument, "argument {} of kernel {} has not been set", arguments.size(), kernel.name);
}

void check_constant_arguments(const program::loaded_kernel& kernel, const std::byte* block) {
  for (const container::constant_argument& constant : kernel.entry.constant_arguments)
    if (const auto given = value_from_bytes<std::uint32_t>(block + constant.offset); given != constant.value)
      fail(errc::kernel_argument,
           "kernel {} was compiled for a local accessor with an extent of {}, as in its source, but was "
           "given one "
           "of {}; ask for its get_kernel_id in the file that defines it, and it takes any extents",
           kernel.name, constant.value, given);
}

} // namespace

void kernel_arguments::store(int index, const sycl::detail::kernel_argument& argument) {
  if (index < 0 || std::cmp_greater_equal(index, abi::max_argument_size))
    fail(errc::kernel_argument, "{} is not the index of a kernel argument", index);
  const auto* bytes = static_cast<const std::byte*>(argument.bytes);
  if (arguments_.size() <= static_cast<std::size_t>(index)) arguments_.resize(index + 1);
  arguments_[index] = {true, argument.kind, argument.alignment, {bytes, bytes + argument.size}};
}

bool kernel_arguments::pack(sched::command_group& submission) {
  if (const auto unset = std::ranges::find(arguments_, false, &given_argument::is_set);
      unset != arguments_.end())
    fail(errc::kernel_argument, "argument {} of kernel {} has not been set", unset - arguments_.begin(),
         submission.kernel->name);
  submission.kernel->entry.kind == abi::kernel_kind::foreign ? pack_foreign(submission)
                                                             : pack_closure(submission);
  return std::ranges::count(arguments_, argument_category::local, &given_argument::kind) != 0;
}

void kernel_arguments::pack_closure(sched::command_group& submission) {
  const program::loaded_kernel& kernel = *submission.kernel;
  kernel.entry.closure.empty() ? version_1::place_arguments(kernel, arguments_)
                               : place_on_members(kernel, arguments_);
  for (const given_argument& argument : arguments_) {
    std::ranges::copy(argument.bytes, submission.bytes.data() + argument.offset);
    if (argument.kind == argument_category::buffer && kernel.entry.closure.empty())
      submission.accessor_offsets.push_back(argument.offset);
  }
  for (const closure_member& member : members_of(kernel.entry))
    if (member.kind == abi::member_kind::accessor) submission.accessor_offsets.push_back(member.offset);
  check_constant_arguments(kernel, submission.bytes.data());
}

// A foreign kernel takes a pointer for an accessor, and a 32-bit offset for a local one.
void kernel_arguments::pack_foreign(sched::command_group& submission) {
  const program::loaded_kernel& kernel = *submission.kernel;
  if (arguments_.size() != kernel.entry.parameters.size())
    fail(errc::kernel_argument, "kernel {} takes {} arguments, but {} were given", kernel.name,
         kernel.entry.parameters.size(), arguments_.size());
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    given_argument& argument = arguments_[index];
    const container::parameter parameter = kernel.entry.parameters[index];
    argument.offset = parameter.offset;
    const auto store = [&](const void* value, std::size_t size) {
      if (size != parameter.size)
        fail(errc::kernel_argument, "argument {} of kernel {} has {} bytes, but {} were given", index,
             kernel.name, parameter.size, size);
      std::memcpy(submission.bytes.data() + parameter.offset, value, size);
    };
    if (argument.kind == argument_category::buffer) {
      const auto access = value_from_bytes<sycl::detail::accessor_fields>(argument.bytes.data());
      const void* address = access.id != 0
                                ? requirement_of(submission, access.id)->replica->address + access.first_byte
                                : nullptr;
      store(&address, sizeof address);
    } else if (argument.kind == argument_category::local) {
      const auto local = value_from_bytes<sycl::detail::local_accessor_fields>(argument.bytes.data());
      store(&local.offset, sizeof local.offset);
    } else {
      store(argument.bytes.data(), argument.bytes.size());
    }
  }
}

} // namespace sheaf::api
