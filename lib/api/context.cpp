#include <sycl/context.hpp>

#include "backend/context.hpp"
#include "support/error.hpp"

namespace sycl {
namespace {

std::shared_ptr<sheaf::backend::context> make_context_impl(const std::vector<device>& members,
                                                           async_handler handler,
                                                           const property_list& properties) {
  sheaf::backend::refuse_forked_child();
  if (!properties.sheaf_holds_only({detail::property_id::context_use_primary_context}))
    sheaf::fail(errc::invalid, "a context was given a property of another class");
  std::vector<sheaf::backend::device*> devices;
  devices.reserve(members.size());
  for (const device& member : members) devices.push_back(detail::impl_of(member));
  return std::make_shared<sheaf::backend::context>(devices, std::move(handler), properties);
}

} // namespace

context::context(const property_list& properties) : context(device(), properties) {}
context::context(async_handler handler, const property_list& properties)
    : context(device(), std::move(handler), properties) {}
context::context(const device& member, const property_list& properties)
    : context(member, async_handler(), properties) {}
context::context(const device& member, async_handler handler, const property_list& properties)
    : context(std::vector{member}, std::move(handler), properties) {}
context::context(const platform& owner, const property_list& properties)
    : context(owner.get_devices(), properties) {}
context::context(const platform& owner, async_handler handler, const property_list& properties)
    : context(owner.get_devices(), std::move(handler), properties) {}
context::context(const std::vector<device>& members, const property_list& properties)
    : context(members, async_handler(), properties) {}
context::context(const std::vector<device>& members, async_handler handler, const property_list& properties)
    : reference_type(make_context_impl(members, std::move(handler), properties)) {}

backend context::get_backend() const noexcept { return impl_->plugin().id(); }

platform context::get_platform() const { return detail::from_impl<platform>(&impl_->plugin()); }

std::vector<device> context::get_devices() const {
  std::vector<device> members;
  for (sheaf::backend::device* each : impl_->devices()) members.push_back(detail::from_impl<device>(each));
  return members;
}

const property_list& context::properties() const noexcept { return impl_->properties(); }

void context::ext_sheaf_set_extended_deleter(void (*deleter)(void*), void* user) const {
  impl_->add_deleter(deleter, user);
}

// The members of exception that need a whole context.

exception::exception(const context& owner, std::error_code code, const std::string& what)
    : exception(code, what) {
  context_ = detail::impl_of(owner);
}
exception::exception(const context& owner, std::error_code code, const char* what) : exception(code, what) {
  context_ = detail::impl_of(owner);
}
exception::exception(const context& owner, std::error_code code) : exception(owner, code, code.message()) {}
exception::exception(const context& owner, int value, const std::error_category& category,
                     const std::string& what)
    : exception(owner, std::error_code(value, category), what) {}
exception::exception(const context& owner, int value, const std::error_category& category, const char* what)
    : exception(owner, std::error_code(value, category), what) {}
exception::exception(const context& owner, int value, const std::error_category& category)
    : exception(owner, std::error_code(value, category)) {}

context exception::get_context() const {
  if (!context_) sheaf::fail(errc::invalid, "this exception has no context; ask has_context() first");
  return detail::from_impl<context>(context_);
}

} // namespace sycl
