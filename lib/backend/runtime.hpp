// The process's plugins and devices. Made on first use and never destroyed, so that handles in
// global objects stay valid whatever the order of destruction.
#pragma once

#include "backend/device.hpp"

#include <sycl/platform.hpp>

#include <deque>

namespace sheaf::backend {

class device_filter;

class runtime {
public:
  using absence = sycl::detail::absent_backend;

  // Throws, each time, if a setting is malformed or this is a forked child.
  static const runtime& get();

  // Only those that ONEAPI_DEVICE_SELECTOR lets through; every plugin listed has a device.
  const std::vector<plugin*>& plugins() const noexcept { return visible_plugins_; }
  const std::vector<device*>& devices() const noexcept { return visible_devices_; }
  const std::vector<absence>& absences() const noexcept { return absences_; }

private:
  runtime();
  // Returns why it gave no device, or nothing.
  std::string add_plugin(const abi::plugin_table& table, const device_filter& filter);
  static void shut_down();

  std::deque<plugin> plugins_;
  std::deque<device> devices_;
  std::vector<plugin*> visible_plugins_;
  std::vector<device*> visible_devices_;
  std::vector<absence> absences_;
};

// The exit hook calls `drain`, the latest registered first, while every plugin still works; then it
// shuts the plugins down. A forked child runs none of this. Starts no runtime.
void at_exit(void (*drain)() noexcept);

// True once the exit hook has shut the plugins down. Global objects may be destroyed later still.
bool has_exited() noexcept;

} // namespace sheaf::backend
