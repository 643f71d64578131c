// Counts the fused launches that a device's plugin gives the runtime. A failure to fuse is silent by design,
// so only this tells a test that its graph really ran fused. Make and destroy one while no work is running.
#pragma once

#include "support/plugin_probe.hpp"

namespace test {

class fusion_watch {
public:
  using status = sheaf::abi::status;

  explicit fusion_watch(const sycl::device& device) : table_(plugin_probe::writable_table(device)) {
    original = table_;
    launches = failures = 0;
    refuses_loads = false;
    table_.load_fused = [](sheaf::abi::fused_object* object, bool may_wait,
                           sheaf::abi::launch_command* launch) {
      const status result = refuses_loads ? status::failed : original.load_fused(object, may_wait, launch);
      if (result != status::not_ready) ++(result == status::ok ? launches : failures);
      return result;
    };
  }
  fusion_watch(const fusion_watch&) = delete;
  fusion_watch& operator=(const fusion_watch&) = delete;
  ~fusion_watch() { table_.load_fused = original.load_fused; }

  static inline std::atomic<int> launches, failures;
  static inline std::atomic<bool> refuses_loads;

private:
  plugin_probe::table& table_;
  static inline plugin_probe::table original;
};

} // namespace test
