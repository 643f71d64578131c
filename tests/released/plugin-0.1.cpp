// A plugin as it would have been built for release 0.1: two GPUs that copy and fill in host memory, at once.
// It includes no header of Sheaf. The structures here are frozen copies of version 1 of the contract.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

using std::uint32_t;
using std::uint64_t;

enum status : std::int32_t { ok = 0, unsupported = 6 };

struct copy_command {
  char* destination;
  const char* source;
  uint64_t width, height, depth, pitches[4];
};

struct fill_command {
  char* destination;
  const char* pattern;
  uint64_t pattern_size, width, height, depth, pitches[2];
};

struct command {
  enum : uint32_t { empty = 0, is_copy = 2, is_fill = 3, is_graph = 6 } kind;
  union {
    copy_command copy;
    fill_command fill;
    struct graph* graph;
  };
};
static_assert(sizeof(command) == 80);

struct graph_description {
  const command* commands;
  uint32_t command_count;
  const void* edges;
  uint64_t edge_count;
  bool updatable;
};

struct device_info {
  uint32_t type, vendor_id;
  const char *name, *vendor, *driver_version, *version, *architecture;
  unsigned char uuid[16];
  uint32_t compute_units, max_items_per_compute_unit, clock_mhz, memory_clock_mhz, memory_bus_width;
  uint32_t vector_bytes, max_group_size, max_group_extent[3];
  uint64_t max_group_count[3], global_memory_size, cache_size;
  uint32_t cache_line_size, local_memory_size, max_argument_size, timer_resolution_ns;
  bool uses_host_memory, has_shared_memory, has_concurrent_shared_memory, has_host_atomics;
  bool reads_pageable_memory, has_error_correction;
};

struct device {
  device_info info;
  uint32_t after_info; // where later versions have a size
};

struct graph {
  // The patterns are borrowed, but the runtime's graph keeps them.
  std::vector<command> commands;
};

using unused_function = void (*)();

struct plugin_table {
  uint32_t version, size;
  const char* backend;
  const char* (*last_error)();
  void (*shut_down)();
  status (*list_devices)(device* const**, uint32_t*);
  const device_info* (*describe_device)(device*);
  status (*query_device)(device*, uint32_t query, device* peer, uint64_t* value);
  status (*allocate)(device*, uint32_t kind, uint64_t size, uint64_t alignment, void**);
  status (*deallocate)(device*, uint32_t kind, void*);
  unused_function find_memory, programs[10];
  status (*create_stream)(device*, const void* options, void**);
  status (*submit)(void* stream, const command*);
  status (*stream_wait)(void* stream, void* event);
  status (*finish_stream)(void* stream, bool block);
  void* (*native_stream)(void* stream);
  void (*release_stream)(void* stream);
  status (*create_event)(device*, uint32_t flags, void* native, void**);
  status (*record_event)(void* event, void* stream);
  status (*finish_event)(void* event, bool block);
  unused_function event_time, native_event;
  void (*release_event)(void* event);
  status (*create_graph)(device*, const graph_description*, graph**);
  status (*update_graph)(graph*, const uint32_t* indices, const command*, uint32_t count);
  void (*release_graph)(graph*);
};

status run(void* stream, const command* given) {
  const auto& [destination, pattern, pattern_size, width, height, depth, pitches] = given->fill;
  switch (given->kind) {
  case command::empty: return ok;
  case command::is_copy:
    std::memcpy(given->copy.destination, given->copy.source, given->copy.width);
    return ok;
  case command::is_fill:
    for (uint64_t byte = 0; byte < width; ++byte) destination[byte] = pattern[byte % pattern_size];
    return ok;
  case command::is_graph:
    for (const command& each : given->graph->commands)
      if (run(stream, &each) != ok) return unsupported;
    return ok;
  default: return unsupported;
  }
}

status query(device* /*asked*/, uint32_t what, device* peer, uint64_t* value) {
  constexpr const char* names[] = {"free_memory", "native_device", "native_context", "can_access_peer",
                                   "enable_peer", "disable_peer",  "enter_context",  "leave_context",
                                   "end_capture", "owns_context"};
  std::printf("%s(%s, %d) ", names[what], peer != nullptr ? peer->info.name : "-", static_cast<int>(*value));
  *value = 40 + what;
  return ok;
}

device make_device(const char* name) {
  device made{{}, 1};
  made.info.type = 1;
  made.info.name = made.info.vendor = made.info.driver_version = made.info.version = made.info.architecture =
      name;
  made.info.global_memory_size = 1 << 20;
  made.info.has_shared_memory = made.info.has_error_correction = true;
  return made;
}

template <class... Arguments> status succeed(Arguments... /*ignored*/) { return ok; }

} // namespace

extern "C" [[gnu::visibility("default")]] const void* sheaf_plugin_table() {
  static device first = make_device("first"), second = make_device("second");
  static device* const devices[] = {&first, &second};
  static struct {
    plugin_table table;
    unused_function after_table[8]; // where later versions have more functions
  } memory{};
  for (unused_function& each : memory.after_table) each = std::abort;

  plugin_table& table = memory.table;
  table.version = 1;
  table.size = sizeof table;
  table.backend = "old";
  table.last_error = [] { return "the old plugin cannot do that"; };
  table.shut_down = [] {};
  table.list_devices = [](device* const** list, uint32_t* count) { return *list = devices, *count = 2, ok; };
  table.describe_device = [](device* which) -> const device_info* { return &which->info; };
  table.query_device = query;
  table.allocate = [](device*, uint32_t, uint64_t size, uint64_t alignment, void** address) {
    return posix_memalign(address, alignment, size) == 0 ? ok : unsupported;
  };
  table.deallocate = [](device*, uint32_t, void* address) { return std::free(address), ok; };
  table.create_stream = [](device* owner, const void*, void** made) { return *made = owner, ok; };
  table.create_event = [](device* owner, uint32_t, void*, void** made) { return *made = owner, ok; };
  table.submit = run;
  table.stream_wait = table.record_event = succeed;
  table.finish_stream = table.finish_event = succeed;
  table.native_stream = [](void* stream) { return stream; };
  table.release_stream = table.release_event = [](void*) {};
  table.create_graph = [](device*, const graph_description* given, graph** made) {
    std::printf("graph of %u ", given->command_count);
    return *made = new graph{{given->commands, given->commands + given->command_count}}, ok;
  };
  table.update_graph = [](graph* changed, const uint32_t* indices, const command* commands, uint32_t count) {
    for (uint32_t each = 0; each < count; ++each) changed->commands[indices[each]] = commands[each];
    return ok;
  };
  table.release_graph = [](graph* ended) { delete ended; };
  return &table;
}
