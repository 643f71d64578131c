// Move-only owners of a plugin's objects.
#pragma once

#include "backend/device.hpp"

namespace sheaf::backend {

template <typename Object, void (*abi::plugin_table::*Release)(Object*)> struct releaser {
  void operator()(Object* object) const noexcept {
    if (const abi::plugin_table* table = owner->table_for_release()) (table->*Release)(object);
  }

  const plugin* owner = nullptr;
};

// Adopt an object with `program_handle(object, {&plugin})`.
template <typename Object, void (*abi::plugin_table::*Release)(Object*)>
using handle = std::unique_ptr<Object, releaser<Object, Release>>;

using stream_handle = handle<abi::stream_object, &abi::plugin_table::release_stream>;
using event_handle = handle<abi::event_object, &abi::plugin_table::release_event>;
using program_handle = handle<abi::program_object, &abi::plugin_table::release_program>;
using graph_handle = handle<abi::graph_object, &abi::plugin_table::release_graph>;
using fused_handle = handle<abi::fused_object, &abi::plugin_table::release_fused>;

inline stream_handle create_stream(const device& owner, const abi::stream_options& options) {
  abi::stream_object* stream = nullptr;
  owner.check(owner.table().create_stream(owner.handle(), &options, &stream), "create a stream");
  return {stream, {&owner.plugin()}};
}

inline event_handle create_event(const device& owner, std::uint32_t flags, void* native = nullptr) {
  abi::event_object* event = nullptr;
  owner.check(owner.table().create_event(owner.handle(), flags, native, &event), "create an event");
  return {event, {&owner.plugin()}};
}

} // namespace sheaf::backend
