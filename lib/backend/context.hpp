// What stands behind a sycl::context. Plugins know nothing of it: all contexts share each device's
// one native context.
#pragma once

#include "backend/device.hpp"

#include <sycl/property_list.hpp>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace sheaf::backend {

class context : public std::enable_shared_from_this<context> {
public:
  // Throws errc::invalid unless there are devices, all of one plugin.
  context(const std::vector<device*>& devices, sycl::async_handler handler, sycl::property_list properties);
  context(const context&) = delete;
  context& operator=(const context&) = delete;
  ~context() { run_deleters(); }

  backend::plugin& plugin() const noexcept { return devices_.front()->plugin(); }
  const std::vector<device*>& devices() const noexcept { return devices_; }
  bool contains(const device& wanted) const noexcept {
    return std::ranges::find(devices_, &wanted) != devices_.end();
  }
  const sycl::async_handler& handler() const noexcept { return handler_; } // may be empty
  const sycl::property_list& properties() const noexcept { return properties_; }

  void add_deleter(void (*function)(void*), void* user);
  void run_deleters() noexcept;

  // Which instances of the device globals are this context's. Zero until the program manager has chosen.
  std::atomic<std::uint32_t> global_set = 0;

private:
  struct deleter {
    void (*function)(void*);
    void* user;
  };

  std::vector<device*> devices_;
  sycl::async_handler handler_;
  sycl::property_list properties_;
  std::mutex mutex_; // guards deleters_
  std::vector<deleter> deleters_;
};

} // namespace sheaf::backend
