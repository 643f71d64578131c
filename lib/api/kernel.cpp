#include "api/bundle_impl.hpp"

#include "program/image_choice.hpp"
#include "program/loader.hpp"
#include "program/registry.hpp"
#include "support/error.hpp"

#include <fmt/ranges.h>

#include <unordered_set>

namespace sycl {
namespace {

using axis_sizes = std::array<std::uint32_t, sheaf::abi::axes>;

// The sizes as the attribute lists them, where the last varies fastest; none without the attribute.
std::vector<std::uint32_t> attribute_sizes(const axis_sizes& by_axis, unsigned dimensions) {
  if (by_axis[0] == 0) return {};
  while (dimensions == 0 || (dimensions < by_axis.size() && by_axis[dimensions] > 1)) ++dimensions;
  return {by_axis.rend() - dimensions, by_axis.rend()};
}

sheaf::program::kernel_place first_place(const detail::kernel_impl& kernel) {
  const auto places = kernel.identity->places();
  return places.at(0); // its bundle keeps one alive
}

const sheaf::program::loaded_kernel& for_query(detail::kernel_impl& kernel, const device& on) {
  try {
    return kernel.on(*detail::impl_of(on));
  } catch (const exception& error) {
    if (error.code() == errc::kernel_not_supported) throw exception(errc::invalid, error.what());
    throw;
  }
}

} // namespace

const char* kernel_id::get_name() const noexcept { return impl_->name.c_str(); }

kernel_id detail::kernel_id_of(const sheaf::abi::kernel_slot* name) {
  return from_impl<kernel_id>(sheaf::program::get_identity(name));
}

std::vector<kernel_id> detail::kernel_ids_in(const std::vector<image_pointer>& parts) {
  std::vector<kernel_id> ids;
  std::unordered_set<const void*> seen;
  for (const image_pointer& part : parts)
    for (auto& identity : sheaf::program::identities_in(part))
      if (seen.insert(identity.get()).second) ids.push_back(from_impl<kernel_id>(std::move(identity)));
  return ids;
}

std::vector<kernel_id> get_kernel_ids() { return detail::kernel_ids_in(sheaf::program::all_kernel_parts()); }

bool is_compatible(const std::vector<kernel_id>& ids, const device& on) {
  return std::ranges::all_of(ids, [&](const kernel_id& id) {
    return sheaf::program::is_compatible(*detail::impl_of(id), *detail::impl_of(on));
  });
}

const sheaf::program::loaded_kernel& detail::kernel_impl::on(sheaf::backend::device& device) {
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& each : loaded_)
      if (each->device == &device) {
        each->check_loaded();
        return *each;
      }
  }
  auto loaded = sheaf::program::load_any_copy(identity->places(), device, *bundle->context);
  const std::scoped_lock lock(mutex_);
  return *loaded_.emplace_back(std::move(loaded));
}

backend kernel::get_backend() const noexcept { return impl_->bundle->context->plugin().id(); }

context kernel::get_context() const { return detail::from_impl<context>(impl_->bundle->context); }

kernel_bundle<bundle_state::executable> kernel::get_kernel_bundle() const {
  return detail::from_impl<kernel_bundle<bundle_state::executable>>(impl_->bundle);
}

std::uint32_t kernel::answer(info::kernel::num_args) const {
  const auto place = first_place(*impl_);
  if (const auto count = place.entry().function_arguments) return *count;
  if (place.entry().kind != sheaf::abi::kernel_kind::foreign)
    sheaf::fail(errc::invalid,
                "info::kernel::num_args is for prebuilt and free-function kernels, and {} is neither",
                impl_->identity->name);
  return static_cast<std::uint32_t>(place.entry().parameters.size());
}

std::string kernel::answer(info::kernel::attributes) const {
  const auto place = first_place(*impl_);
  const sheaf::container::kernel& entry = place.entry();
  std::string text;
  const auto add = [&](std::string_view name, const std::vector<std::uint32_t>& values) {
    if (!values.empty())
      text += fmt::format("{}{}({})", text.empty() ? "" : " ", name, fmt::join(values, ","));
  };
  add("reqd_work_group_size", attribute_sizes(entry.required_group_size, entry.dimensions));
  add("work_group_size_hint", attribute_sizes(entry.group_size_hint, entry.dimensions));
  add("reqd_sub_group_size", attribute_sizes({entry.required_sub_group_size}, 1));
  return text;
}

std::string kernel::answer(info::kernel::function_name) const { return impl_->identity->name; }

range<3> kernel::answer(info::kernel_device_specific::global_work_size, const device& /*on*/) const {
  sheaf::fail(errc::invalid,
              "global_work_size is for built-in kernels and custom devices, and {} is on neither",
              impl_->identity->name);
}

range<3> kernel::answer(info::kernel_device_specific::compile_work_group_size, const device& on) const {
  const axis_sizes& required = for_query(*impl_, on).entry.required_group_size;
  if (required[0] == 0) return {0, 0, 0};
  return {std::max(required[2], 1U), std::max(required[1], 1U), required[0]};
}

std::size_t kernel::answer(info::kernel_device_specific::preferred_work_group_size_multiple,
                           const device& on) const {
  return std::min(sheaf::abi::sub_group_size, count(detail::kernel_number::work_group_size, on));
}

std::size_t kernel::answer(max_num_work_groups, const device& on, std::size_t group_size,
                           std::size_t local_memory_size) const {
  if (group_size == 0) sheaf::fail(errc::invalid, "a work-group needs at least one work-item");
  const sheaf::program::loaded_kernel& loaded = for_query(*impl_, on);
  const sheaf::backend::device& device = *loaded.device;
  if (loaded.entry.kind == sheaf::abi::kernel_kind::single_task) group_size = 1; // all that it ever has
  if (group_size > loaded.limits.max_group_size || local_memory_size > device.info().local_memory_size)
    return 0;
  return loaded.resident_groups(loaded.handle, static_cast<std::uint32_t>(group_size),
                                static_cast<std::uint32_t>(local_memory_size));
}

std::uint32_t kernel::count(detail::kernel_number number, const device& on) const {
  using enum detail::kernel_number;
  const sheaf::program::loaded_kernel& loaded = for_query(*impl_, on);
  const std::uint32_t required = loaded.entry.required_sub_group_size;
  const std::uint32_t lanes = required != 0 ? required : sheaf::abi::sub_group_size;
  switch (number) {
  case work_group_size: return loaded.limits.max_group_size;
  case sub_group_size: return lanes;
  case private_memory: return loaded.limits.private_memory;
  case registers: return loaded.limits.registers;
  case max_sub_groups: return (loaded.limits.max_group_size + lanes - 1) / lanes;
  case required_sub_group_size: return required;
  case required_sub_groups: break; // no attribute asks for a number of sub-groups
  }
  return 0;
}

} // namespace sycl
