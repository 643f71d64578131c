// The source of plugin-0.2.o, which has version 2 of the plugin table as release 0.2 laid it out. Its two
// GPUs copy and fill in host memory, at once.
#include <sheaf/plugin.hpp>

#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace sheaf::abi;

struct sheaf::abi::device_object {
  explicit device_object(const char* name) {
    info.type = device_type::gpu;
    info.name = info.vendor = info.driver_version = info.version = info.architecture = name;
    info.global_memory_size = 1 << 20;
    info.has_shared_memory = info.has_error_correction = true;
  }

  device_info info{};
};
struct sheaf::abi::stream_object {};
struct sheaf::abi::event_object {};

namespace {

status run(stream_object* /*stream*/, const command* given) {
  if (given->kind == command_kind::copy) {
    std::memcpy(given->copy.destination, given->copy.source, given->copy.width);
  } else if (given->kind == command_kind::fill) {
    const fill_command& fill = given->fill;
    for (std::uint64_t done = 0; done < fill.width; done += fill.pattern_size)
      std::memcpy(static_cast<char*>(fill.destination) + done, fill.pattern, fill.pattern_size);
  } else if (given->kind != command_kind::empty) {
    return status::unsupported;
  }
  return status::ok;
}

status say(const char* call, const device_object* about) {
  std::printf("%s(%s) ", call, about->info.name);
  return status::ok;
}

template <class Object, class... Options> status make(device_object*, Options..., Object** made) {
  static Object only;
  *made = &only;
  return status::ok;
}

template <class... Arguments> status succeed(Arguments... /*ignored*/) { return status::ok; }

} // namespace

const plugin_table* sheaf_plugin_table() {
  static device_object first{"first"}, second{"second"};
  static device_object* const devices[] = {&first, &second};
  static plugin_table table{};
  table.version = plugin_version;
  table.size = sizeof table;
  table.backend = "old";
  table.last_error = [] { return "the old plugin cannot do that"; };
  table.shut_down = [] {};
  table.list_devices = [](auto* list, std::uint32_t* count) {
    return *list = devices, *count = 2, status::ok;
  };
  table.describe_device = [](device_object* device) -> const device_info* { return &device->info; };
  table.query_device = [](device_object*, device_query what, std::uint64_t* answer) {
    return *answer = 40 + static_cast<unsigned>(what), status::ok;
  };
  table.allocate = [](device_object*, memory_kind, std::uint64_t size, std::uint64_t alignment,
                      void** address) {
    return posix_memalign(address, alignment, size) == 0 ? status::ok : status::out_of_memory;
  };
  table.deallocate = [](device_object*, memory_kind, void* address) {
    return std::free(address), status::ok;
  };
  table.create_stream = make<stream_object, const stream_options*>;
  table.create_event = make<event_object, std::uint32_t, void*>;
  table.submit = run;
  table.stream_wait = succeed;
  table.record_event = succeed;
  table.finish_stream = succeed;
  table.finish_event = succeed;
  table.native_stream = [](stream_object* stream) -> void* { return stream; };
  table.release_stream = [](stream_object*) {};
  table.release_event = [](event_object*) {};
  table.can_access_peer = [](device_object*, device_object* peer, bool* can) {
    return *can = true, say("can_access_peer", peer);
  };
  table.set_peer_access = [](device_object*, device_object* peer, bool) {
    return say("set_peer_access", peer);
  };
  table.enter_context = [](device_object* device, void**) { return say("enter_context", device); };
  table.leave_context = [](device_object* device, void*) { static_cast<void>(say("leave_context", device)); };
  return &table;
}
