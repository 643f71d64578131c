// A loaded plugin, which users see as a platform. It lives as long as the process.
#pragma once

#include "backend/fork.hpp"

#include <sheaf/plugin.hpp>
#include <sycl/backend_types.hpp>
#include <sycl/exception.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::backend {

class context;
class device;

class plugin {
public:
  // Members that a shorter table lacks are null in table().
  explicit plugin(const abi::plugin_table& table);
  plugin(const plugin&) = delete;
  plugin& operator=(const plugin&) = delete;

  // Throws in a forked child, where no plugin works.
  const abi::plugin_table& table() const {
    refuse_forked_child();
    return *table_;
  }
  // For destructors: null in a forked child, which leaves everything to its parent.
  const abi::plugin_table* table_for_release() const noexcept { return is_forked_child() ? nullptr : table_; }

  std::string_view name() const noexcept { return table_->backend; }
  bool is_version_1() const noexcept { return table_->version == 1; }
  sycl::backend id() const noexcept { return id_; }

  // Those that ONEAPI_DEVICE_SELECTOR lets through.
  const std::vector<device*>& devices() const noexcept { return devices_; }
  const std::shared_ptr<context>& default_context() const noexcept { return default_context_; }

  // Turns a failure into "cannot <action>: <the plugin's reason>". Call it on the thread that failed,
  // before that thread's next plugin call.
  sycl::exception error(abi::status failure, std::string_view action) const;
  void check(abi::status result, std::string_view action) const {
    if (result != abi::status::ok) [[unlikely]]
      throw_error(result, action);
  }

private:
  friend class runtime;

  [[noreturn, gnu::cold]] void throw_error(abi::status failure, std::string_view action) const;

  abi::plugin_table lengthened_{}; // used only if the plugin's own is shorter
  const abi::plugin_table* table_;
  sycl::backend id_;
  std::vector<device*> devices_;
  std::shared_ptr<context> default_context_;
};

} // namespace sheaf::backend
