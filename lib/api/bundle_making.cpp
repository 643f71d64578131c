// The free functions that make kernel bundles.
#include "api/bundle_impl.hpp"

#include "program/image_choice.hpp"
#include "program/prebuilt.hpp"
#include "program/registry.hpp"
#include "support/error.hpp"

#include <sycl/ext/prebuilt/kernel_bundle.hpp>

namespace sycl {
namespace {

using detail::bundle_impl;
using detail::bundle_pointer;
using detail::impl_of;
using device_list = std::vector<sheaf::backend::device*>;

// Drops duplicates. `holder` names what must have them all.
device_list checked_devices(const std::vector<device>& wanted, const device_list& allowed,
                            std::string_view holder) {
  if (wanted.empty()) sheaf::fail(errc::invalid, "a kernel bundle needs at least one device");
  device_list devices;
  for (const device& each : wanted) {
    if (std::ranges::count(allowed, impl_of(each)) == 0)
      sheaf::fail(errc::invalid, "{} is not a device of {}", impl_of(each)->name(), holder);
    if (std::ranges::count(devices, impl_of(each)) == 0) devices.push_back(impl_of(each));
  }
  return devices;
}

bundle_pointer empty_bundle(const context& owner, const std::vector<device>& devices) {
  return std::make_shared<bundle_impl>(impl_of(owner),
                                       checked_devices(devices, impl_of(owner)->devices(), "the context"));
}

template <class Code> bool any_device_runs(const device_list& devices, const Code& code) {
  return std::ranges::any_of(devices,
                             [&](const auto* each) { return sheaf::program::is_compatible(code, *each); });
}

void check_same_context(const bundle_impl& one, const bundle_impl& other) {
  if (one.context != other.context)
    sheaf::fail(errc::invalid, "the kernel bundles belong to different contexts");
}

template <bundle_state To, bundle_state From>
kernel_bundle<To> translate(const std::vector<kernel_bundle<From>>& sources,
                            const std::vector<device>& devices) {
  if (sources.empty()) sheaf::fail(errc::invalid, "there is no kernel bundle to link");
  const auto bundle = std::make_shared<bundle_impl>(impl_of(sources.front())->context, device_list{});
  for (const kernel_bundle<From>& source : sources) {
    check_same_context(*bundle, *impl_of(source));
    bundle->devices = checked_devices(devices, impl_of(source)->devices, "the kernel bundle");
    bundle->add_all(*impl_of(source));
  }
  bundle->finish(To);
  return detail::from_impl<kernel_bundle<To>>(bundle);
}

kernel_bundle<bundle_state::executable> bundle_of_binaries(const context& owner,
                                                           const std::vector<detail::image_pointer>& parts) {
  const bundle_pointer bundle = empty_bundle(owner, owner.get_devices());
  const sheaf::backend::device& first = *bundle->devices.front();
  std::erase_if(bundle->devices, [&](const sheaf::backend::device* device) {
    return std::ranges::none_of(
        parts, [&](const auto& part) { return sheaf::program::is_compatible(part, *device); });
  });
  if (bundle->devices.empty())
    sheaf::fail(errc::kernel_not_supported, "the binary cannot run on {}: {}", first.name(),
                sheaf::program::why_incompatible({parts.front(), 0}, first));
  for (const auto& part : parts) bundle->add({part, {}});
  bundle->finish(bundle_state::executable);
  return detail::from_impl<kernel_bundle<bundle_state::executable>>(bundle);
}

} // namespace

bundle_pointer detail::bundle_of_ids(bundle_state state, const context& owner,
                                     const std::vector<device>& devices, const std::vector<kernel_id>& ids) {
  bundle_pointer bundle = empty_bundle(owner, devices);
  for (const kernel_id& id : ids) {
    const auto places = impl_of(id)->places();
    if (!impl_of(id)->clash.empty()) sheaf::fail(errc::invalid, "{}", impl_of(id)->clash);
    if (places.empty())
      sheaf::fail(errc::invalid, "the library that held kernel {} has been closed", id.get_name());
    if (!any_device_runs(bundle->devices, *impl_of(id)))
      sheaf::fail(errc::invalid, "kernel {} cannot run on {}: {}", id.get_name(),
                  bundle->devices.front()->name(),
                  sheaf::program::why_incompatible(places.front(), *bundle->devices.front()));
    for (const auto& place : places) bundle->add({place.part, {}});
  }
  bundle->finish(state);
  return bundle;
}

bundle_pointer detail::select_bundle(bundle_state state, const context& owner,
                                     const std::vector<device>& devices, const image_selector& selector) {
  bundle_pointer bundle = empty_bundle(owner, devices);
  for (const image_pointer& part : sheaf::program::all_kernel_parts())
    if (!selector || (any_device_runs(bundle->devices, part) && selector(part))) bundle->add({part, {}});
  bundle->finish(state);
  return bundle;
}

bool detail::bundle_exists(const context& owner, const std::vector<device>& devices,
                           const std::vector<kernel_id>* ids) {
  const device_list checked = checked_devices(devices, impl_of(owner)->devices(), "the context");
  if (ids != nullptr)
    return std::ranges::all_of(*ids,
                               [&](const kernel_id& id) { return any_device_runs(checked, *impl_of(id)); });
  return std::ranges::any_of(sheaf::program::all_kernel_parts(),
                             [&](const image_pointer& part) { return any_device_runs(checked, part); });
}

bundle_pointer detail::join_bundles(bundle_state state, const std::vector<bundle_pointer>& bundles) {
  if (bundles.empty()) {
    const context any;
    return empty_bundle(any, any.get_devices());
  }
  auto joined = std::make_shared<bundle_impl>(bundles.front()->context, bundles.front()->devices);
  for (const bundle_pointer& each : bundles) {
    check_same_context(*joined, *each);
    if (!std::ranges::is_permutation(joined->devices, each->devices))
      sheaf::fail(errc::invalid, "the kernel bundles to join have different devices");
    joined->add_all(*each);
  }
  joined->finish(state);
  return joined;
}

kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input>& input,
                                            const std::vector<device>& devices,
                                            const property_list& /*none apply*/) {
  return translate<bundle_state::object>(std::vector{input}, devices);
}

kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input>& input,
                                            const property_list& properties) {
  return compile(input, input.get_devices(), properties);
}

kernel_bundle<bundle_state::executable> link(const std::vector<kernel_bundle<bundle_state::object>>& objects,
                                             const std::vector<device>& devices,
                                             const property_list& /*none apply*/) {
  return translate<bundle_state::executable>(objects, devices);
}

kernel_bundle<bundle_state::executable> link(const std::vector<kernel_bundle<bundle_state::object>>& objects,
                                             const property_list& properties) {
  std::vector<device> common = objects.empty() ? std::vector<device>{} : objects.front().get_devices();
  for (const auto& object : objects)
    std::erase_if(common, [&](const device& each) { return !impl_of(object)->has_device(impl_of(each)); });
  return link(objects, common, properties);
}

kernel_bundle<bundle_state::executable> link(const kernel_bundle<bundle_state::object>& object,
                                             const std::vector<device>& devices,
                                             const property_list& properties) {
  return link(std::vector{object}, devices, properties);
}

kernel_bundle<bundle_state::executable> link(const kernel_bundle<bundle_state::object>& object,
                                             const property_list& properties) {
  return link(std::vector{object}, properties);
}

kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::input>& input,
                                              const std::vector<device>& devices,
                                              const property_list& /*none apply*/) {
  return translate<bundle_state::executable>(std::vector{input}, devices);
}

kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::input>& input,
                                              const property_list& properties) {
  return build(input, input.get_devices(), properties);
}

kernel_bundle<bundle_state::executable> ext::prebuilt::attached_bundle(const context& owner,
                                                                       const std::string& unit_id) {
  return bundle_of_binaries(owner, sheaf::program::attached_parts(unit_id));
}

kernel_bundle<bundle_state::executable> ext::prebuilt::load_bundle(const context& owner, const void* bytes,
                                                                   std::size_t size) {
  if (bytes == nullptr || size == 0) sheaf::fail(errc::invalid, "the binary is empty");
  return bundle_of_binaries(owner, {sheaf::program::add_binary({static_cast<const char*>(bytes), size})});
}

} // namespace sycl
