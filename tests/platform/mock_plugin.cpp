// A plugin that only lists three GPUs. MOCK_PLUGIN spoils it in one way or another.
#include <sheaf/plugin.hpp>

#include "support/settings.hpp"

#include <array>
#include <vector>

namespace contract = sheaf::abi;

struct contract::device_object {
  device_info info;
};

namespace {

contract::device_object make_gpu(const char* name) {
  contract::device_info info{};
  info.type = contract::device_type::gpu;
  info.name = name;
  info.vendor = info.driver_version = info.version = info.architecture = "mock";
  return {info};
}

contract::status list_gpus(contract::device_object* const** devices, std::uint32_t* count) {
  static std::array gpus = {make_gpu("first"), make_gpu("second"), make_gpu("a \"third\"\t\\")};
  static std::vector pointers = {gpus.data(), gpus.data() + 1, gpus.data() + 2};
  if (sheaf::text_setting("MOCK_PLUGIN") == "crowd") pointers.resize(70, gpus.data());
  *devices = pointers.data();
  *count = pointers.size();
  return sheaf::text_setting("MOCK_PLUGIN") == "no_driver" ? contract::status::unavailable
                                                           : contract::status::ok;
}

} // namespace

const contract::plugin_table* sheaf_plugin_table() {
  const std::string fault = sheaf::text_setting("MOCK_PLUGIN");
  if (fault == "abort") std::abort();
  static contract::plugin_table table{};
  table.version = contract::plugin_version + (fault == "newer" ? 1 : 0);
  table.size = fault == "short" ? 16 : sizeof(table);
  table.backend = "mock";
  table.last_error = [] { return "the mock has no driver"; };
  table.shut_down = [] {};
  table.list_devices = list_gpus;
  table.describe_device = [](contract::device_object* device) -> const contract::device_info* {
    return &device->info;
  };
  return &table;
}
