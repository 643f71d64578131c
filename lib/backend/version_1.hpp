// How the runtime drives a plugin that was built for version 1 of the table. Nothing here may change.
#pragma once

#include <sheaf/plugin.hpp>

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace sheaf::backend::version_1 {

inline constexpr std::size_t table_size = offsetof(abi::plugin_table, can_access_peer);
inline constexpr std::size_t device_info_size = offsetof(abi::device_info, size);
static_assert(table_size == 280 && device_info_size == 168);

// Its query_device also did the work of the functions that came later.
enum class query : std::uint32_t {
  free_memory,
  native_device,
  native_context,
  can_access_peer,
  enable_peer,
  disable_peer,
  enter_context,
  leave_context,
  end_capture,
  owns_context,
};

// `value` goes in for leave_context and owns_context, and carries any answer out.
inline abi::status ask(const abi::plugin_table& table, abi::device_object* device, query what,
                       abi::device_object* peer, std::uint64_t& value) {
  using function = abi::status (*)(abi::device_object*, query, abi::device_object*, std::uint64_t*);
  return reinterpret_cast<function>(reinterpret_cast<void (*)()>(table.query_device))(device, what, peer,
                                                                                      &value);
}

// An array of commands as such a plugin reads it: without the room at the end of each.
class command_array {
public:
  explicit command_array(std::span<const abi::command> commands) : commands_(commands.size()) {
    for (std::size_t index = 0; index < commands.size(); ++index)
      std::memcpy(&commands_[index], &commands[index], sizeof(short_command));
  }

  const abi::command* data() const noexcept {
    return reinterpret_cast<const abi::command*>(commands_.data());
  }

private:
  struct short_command {
    std::uint64_t words[10];
  };

  std::vector<short_command> commands_;
};

} // namespace sheaf::backend::version_1
