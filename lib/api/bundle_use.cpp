#include "api/bundle_impl.hpp"

#include "support/error.hpp"

namespace sycl::detail {
namespace {

void check_bundle_context(const bundle_impl& bundle, const context& queue_context) {
  if (bundle.context != impl_of(queue_context))
    sheaf::fail(errc::invalid, "the kernel bundle belongs to another context than the queue's");
}

} // namespace

void bundle_use::use(const kernel_bundle<bundle_state::executable>& bundle) {
  if (values_)
    sheaf::fail(errc::invalid,
                "a command group that has set a specialization constant cannot use a kernel bundle");
  bundle_ = impl_of(bundle);
}

void bundle_use::check_bundle(const sheaf::program::loaded_kernel& launched,
                              const context& queue_context) const {
  check_bundle_context(*bundle_, queue_context);
  if (bundle_->image_with(*launched.identity) == nullptr || !bundle_->has_device(launched.device))
    sheaf::fail(errc::kernel_not_supported,
                "the command group's kernel bundle does not hold kernel {} for {}", launched.name,
                launched.device->name());
}

const sheaf::program::loaded_kernel& bundle_use::use(const kernel& launched, const context& queue_context,
                                                     const device& queue_device) {
  check_bundle_context(*impl_of(launched)->bundle, queue_context);
  use(launched.get_kernel_bundle());
  const sheaf::program::loaded_kernel& loaded = impl_of(launched)->on(*impl_of(queue_device));
  check_bundle(loaded, queue_context);
  return loaded;
}

void bundle_use::write_constants(const sheaf::program::loaded_kernel& launched, void* arguments) const {
  if (const bundle_impl::image* image = bundle_ ? bundle_->image_with(*launched.identity) : nullptr)
    image->constants.write(launched, arguments);
  else if (values_)
    values_->write(launched, arguments);
  else
    sheaf::program::specialization_values().write(launched, arguments);
}

void bundle_use::store(const void* id, const void* value, std::size_t size) {
  if (bundle_)
    sheaf::fail(errc::invalid,
                "a command group that uses a kernel bundle cannot set a specialization constant");
  if (!values_) values_ = std::make_shared<sheaf::program::specialization_values>();
  values_->set(id, value, size);
}

const void* bundle_use::find(const void* id) const {
  if (bundle_)
    sheaf::fail(errc::invalid,
                "a command group that uses a kernel bundle cannot read a specialization constant");
  return values_ ? values_->find(id) : id;
}

} // namespace sycl::detail
