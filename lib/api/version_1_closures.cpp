#include "api/version_1_closures.hpp"

#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <cstring>

namespace sheaf::api::version_1 {
namespace {

// Known only if all the arguments before it were given too, and right only if they are the captures in order.
std::optional<std::uint32_t> expected_offset(std::span<const given_argument> arguments, int index) {
  std::size_t end = 0;
  std::uint32_t may_skip = 0;
  for (const given_argument& earlier : arguments.first(index)) {
    if (!earlier.is_set && may_skip-- == 0) return std::nullopt;
    if (earlier.is_set)
      may_skip = earlier.kind == argument_category::value ? 0 : dpcpp_indices_of_accessor - 1;
    end = round_up(end, earlier.alignment) + earlier.bytes.size();
  }
  return static_cast<std::uint32_t>(round_up(end, arguments[index].alignment));
}

// `expected` settles a tie.
std::uint32_t search_bytes(const sched::command_group& submission, int index,
                           std::span<const std::byte> value, std::size_t alignment,
                           std::optional<std::uint32_t> expected) {
  std::vector<std::uint32_t> matches;
  for (std::size_t offset = 0; offset + value.size() <= submission.bytes.size(); offset += alignment)
    if (std::memcmp(submission.bytes.data() + offset, value.data(), value.size()) == 0)
      matches.push_back(static_cast<std::uint32_t>(offset));
  if (expected && std::ranges::count(matches, *expected) != 0) return *expected;
  if (matches.size() == 1) return matches.front();
  fail(errc::invalid,
       "kernel {} captures the value of its dynamic argument {} {} times; rebuild its file with this Sheaf, "
       "which "
       "records where its captures are",
       submission.kernel->name, index, matches.size());
}

} // namespace

void place_arguments(const program::loaded_kernel& kernel, std::span<given_argument> arguments) {
  std::size_t room = kernel.entry.parameters.at(0).size;
  std::size_t alignment = 1;
  if (kernel.entry.kind == abi::kernel_kind::nd_range) {
    room -= std::min(room, kernel.entry.dimensions * sizeof(std::size_t));
    alignment = alignof(std::size_t);
  }
  std::size_t end = 0;
  for (given_argument& argument : arguments) {
    argument.offset = static_cast<std::uint32_t>(round_up(end, argument.alignment));
    end = argument.offset + argument.bytes.size();
    alignment = std::max(alignment, argument.alignment);
    if (end > room) break;
  }
  if (end > room || round_up(std::max<std::size_t>(end, 1), alignment) < room)
    fail(errc::kernel_argument,
         "the function object of kernel {} has {} bytes, but the arguments given take {}", kernel.name, room,
         end);
}

offset_list find_capture(const sched::command_group& submission, std::span<const given_argument> arguments,
                         int index) {
  const given_argument& argument = arguments[index];
  if (argument.kind == argument_category::value)
    return {search_bytes(submission, index, argument.bytes, argument.alignment,
                         expected_offset(arguments, index))};
  if (argument.kind == argument_category::local) {
    const std::size_t at = identity_offset(argument);
    return {static_cast<std::uint32_t>(search_bytes(submission, index,
                                                    std::span(argument.bytes).subspan(at, sizeof(void*)),
                                                    alignof(void*), {}) -
                                       at)};
  }
  offset_list offsets;
  for (const std::uint32_t offset : submission.accessor_offsets)
    if (accessor_id_at(submission.bytes.data() + offset) == accessor_id_at(argument.bytes.data()))
      offsets.push_back(offset);
  if (offsets.empty())
    fail(errc::invalid, "kernel {} does not capture the accessor given as its dynamic argument {}",
         submission.kernel->name, index);
  return offsets;
}

} // namespace sheaf::api::version_1
