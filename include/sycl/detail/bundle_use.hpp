// What a command group says about kernel bundles and specialization constants. A handler holds one.
#pragma once

#include <sycl/detail/export.hpp>
#include <sycl/specialization_constant.hpp>

#include <cstddef>
#include <memory>

namespace sheaf::program {
class specialization_values;
struct loaded_kernel;
} // namespace sheaf::program

namespace sycl {

enum class bundle_state { input, object, executable };

class context;
class device;
class kernel;
template <bundle_state State> class kernel_bundle;

namespace detail {

struct bundle_impl;

class SHEAF_API bundle_use {
public:
  void use(const kernel_bundle<bundle_state::executable>& bundle);

  template <auto& Id> void set(const specialization_type<Id>& value) { store(&Id, &value, sizeof(value)); }
  template <auto& Id> specialization_type<Id> get() const {
    return value_from_bytes<specialization_type<Id>>(find(&Id));
  }

  bool has_bundle() const noexcept { return bundle_ != nullptr; }
  // Throws unless the bundle belongs to the queue's context and holds the kernel for its device.
  void check_bundle(const sheaf::program::loaded_kernel& launched, const context& queue_context) const;
  // For a launch of a kernel object, whose own bundle replaces any other.
  const sheaf::program::loaded_kernel& use(const kernel& launched, const context& queue_context,
                                           const device& queue_device);
  // Completes an argument block of launched.entry.argument_size bytes.
  void write_constants(const sheaf::program::loaded_kernel& launched, void* arguments) const;

private:
  void store(const void* id, const void* value, std::size_t size);
  const void* find(const void* id) const;

  std::shared_ptr<bundle_impl> bundle_;
  std::shared_ptr<sheaf::program::specialization_values> values_;
};

} // namespace detail
} // namespace sycl
