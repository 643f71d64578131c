// The members of kernel_bundle and device_image.
#include "api/bundle_impl.hpp"

#include "program/image_choice.hpp"
#include "program/loader.hpp"
#include "program/registry.hpp"
#include "support/error.hpp"

#include <cstring>

namespace sycl::detail {
namespace {

namespace program = sheaf::program;

template <bundle_state State> void fill_views(bundle_impl& bundle) {
  auto& views = std::get<std::vector<device_image<State>>>(bundle.views);
  for (const bundle_impl::image& each : bundle.images)
    views.push_back(from_impl<device_image<State>>(each.part));
}

// For queries that may not throw. What cannot be linked, or has been unloaded, runs nowhere.
bool runs_on_device(const program::kernel_identity& kernel, const device& on) noexcept {
  try {
    return program::is_compatible(kernel, *impl_of(on));
  } catch (const exception&) {
    return false;
  }
}

template <class Predicate> bool any_constant(const bundle_impl& bundle, Predicate matches) {
  for (const bundle_impl::image& image : bundle.images)
    for (const auto& of_kernel : image.part->constants)
      if (std::ranges::any_of(of_kernel, matches, &program::specialization_constant::id)) return true;
  return false;
}

bool answers_to(const program::kernel_identity& kernel, const std::string& name) {
  const auto places = kernel.places();
  if (!places.empty() && places.front().entry().kernel_name == name) return true;
  // A demangled template starts with its return type.
  const std::string_view readable =
      std::string_view(kernel.name).substr(kernel.name.starts_with("void ") ? 5 : 0);
  return kernel.name == name || readable == name || readable.starts_with(name + '(');
}

std::vector<kernel_id> kernels_called(const bundle_base& bundle, const std::string& name) {
  std::vector<kernel_id> ids = bundle.get_kernel_ids();
  std::erase_if(ids, [&](const kernel_id& id) { return !answers_to(*impl_of(id), name); });
  return ids;
}

std::string list_of_names(const std::vector<kernel_id>& ids) {
  constexpr std::size_t most = 20;
  std::string text = ids.empty() ? "none" : "";
  for (std::size_t index = 0; index < std::min(ids.size(), most); ++index)
    text += fmt::format("{}{}", index == 0 ? "" : "; ", ids[index].get_name());
  return ids.size() > most ? text + "; ..." : text;
}

} // namespace

void bundle_impl::add(const image& more) {
  const auto runs_it = [&](const sheaf::backend::device* each) {
    return program::is_compatible(more.part, *each);
  };
  if (const auto known = index_of.find(more.part); known != index_of.end()) {
    images[known->second].constants.merge(more.constants);
  } else if (std::ranges::any_of(devices, runs_it)) {
    index_of.emplace(more.part, images.size());
    images.push_back(more);
  }
}

void bundle_impl::add_all(const bundle_impl& other) {
  const std::scoped_lock lock(other.constants_mutex);
  for (const image& each : other.images) add(each);
  constants.merge(other.constants);
}

void bundle_impl::finish(bundle_state state) {
  if (state == bundle_state::input) return fill_views<bundle_state::input>(*this);
  for (const image& each : images)
    for (sheaf::backend::device* device : devices) {
      if (!program::is_compatible(each.part, *device)) continue;
      if (state == bundle_state::object)
        program::compile_part(each.part, *device);
      else
        program::load_part(each.part, *device, *context);
    }
  if (state == bundle_state::object) return fill_views<bundle_state::object>(*this);
  fill_views<bundle_state::executable>(*this);
}

bool bundle_impl::has_device(const sheaf::backend::device* device) const {
  return std::ranges::count(devices, device) != 0;
}

const bundle_impl::image* bundle_impl::image_with(const program::kernel_identity& kernel) const {
  for (const auto& copy : kernel.copies)
    if (const auto found = index_of.find(copy.part); found != index_of.end()) return &images[found->second];
  return nullptr;
}

bool image_has_kernel(const image_pointer& image, const kernel_id& id, const device* on) noexcept {
  const auto is_here = [&](const program::kernel_identity::copy& each) { return each.part.lock() == image; };
  return std::ranges::any_of(impl_of(id)->copies, is_here) &&
         (on == nullptr || runs_on_device(*impl_of(id), *on));
}

template <bundle_state State> const std::vector<device_image<State>>& images_of(const bundle_impl& bundle) {
  return std::get<std::vector<device_image<State>>>(bundle.views);
}
template SHEAF_API const std::vector<device_image<bundle_state::input>>& images_of(const bundle_impl&);
template SHEAF_API const std::vector<device_image<bundle_state::object>>& images_of(const bundle_impl&);
template SHEAF_API const std::vector<device_image<bundle_state::executable>>& images_of(const bundle_impl&);

std::size_t hash_bundle(const bundle_pointer& bundle) noexcept {
  // A sum, because the order of the images does not matter to equality.
  std::size_t hash = std::hash<const void*>()(bundle->context.get());
  for (const bundle_impl::image& each : bundle->images) hash += std::hash<image_pointer>()(each.part);
  return hash;
}

bool bundle_base::equals(const bundle_base& other) const noexcept {
  if (impl_ == nullptr || other.impl_ == nullptr) return impl_ == other.impl_;
  const auto same_part = [](const auto& left, const auto& right) { return left.first == right.first; };
  return impl_->context == other.impl_->context &&
         std::ranges::is_permutation(impl_->devices, other.impl_->devices) &&
         std::ranges::equal(impl_->index_of, other.impl_->index_of, same_part);
}

bool bundle_base::empty() const noexcept { return impl_->images.empty(); }

backend bundle_base::get_backend() const noexcept { return impl_->context->plugin().id(); }

context bundle_base::get_context() const noexcept { return from_impl<context>(impl_->context); }

std::vector<device> bundle_base::get_devices() const noexcept {
  std::vector<device> devices;
  devices.reserve(impl_->devices.size());
  for (sheaf::backend::device* each : impl_->devices) devices.push_back(from_impl<device>(each));
  return devices;
}

// An image may hold kernels whose attributes suit none of the bundle's devices.
bool bundle_base::has_kernel(const kernel_id& id) const noexcept {
  return std::ranges::any_of(get_devices(), [&](const device& each) { return has_kernel(id, each); });
}

bool bundle_base::has_kernel(const kernel_id& id, const device& on) const noexcept {
  return impl_->image_with(*impl_of(id)) != nullptr && runs_on_device(*impl_of(id), on);
}

bool bundle_base::has_name(const sheaf::abi::kernel_slot* name, const device* on) const noexcept {
  auto identity =
      name == nullptr || sheaf::backend::is_forked_child() ? nullptr : program::find_identity(name);
  if (!identity) return false;
  const auto id = from_impl<kernel_id>(std::move(identity));
  return on == nullptr ? has_kernel(id) : has_kernel(id, *on);
}

std::vector<kernel_id> bundle_base::get_kernel_ids() const {
  std::vector<image_pointer> parts;
  parts.reserve(impl_->images.size());
  for (const bundle_impl::image& each : impl_->images) parts.push_back(each.part);
  std::vector<kernel_id> ids = kernel_ids_in(parts);
  std::erase_if(ids, [&](const kernel_id& id) { return !has_kernel(id); });
  return ids;
}

kernel bundle_base::kernel_with(const kernel_id& id) const {
  if (!has_kernel(id))
    sheaf::fail(errc::invalid, "the kernel bundle does not hold kernel {}, or its library has been closed",
                id.get_name());
  return from_impl<kernel>(std::make_shared<kernel_impl>(impl_, impl_of(id)));
}

bool bundle_base::has_kernel_called(const std::string& name) const {
  return !kernels_called(*this, name).empty();
}

kernel bundle_base::kernel_called(const std::string& name) const {
  const std::vector<kernel_id> ids = kernels_called(*this, name);
  if (ids.empty())
    sheaf::fail(errc::invalid, "the kernel bundle has no kernel called {}; it has: {}", name,
                list_of_names(get_kernel_ids()));
  if (ids.size() > 1)
    sheaf::fail(errc::invalid, "the kernel bundle has several kernels called {}: {}", name,
                list_of_names(ids));
  return kernel_with(ids.front());
}

bool bundle_base::contains_specialization_constants() const noexcept {
  return any_constant(*impl_, [](const void* id) { return id != &specialization_table_id; });
}

bool bundle_base::uses_constant(const void* id) const noexcept {
  return any_constant(*impl_, [&](const void* each) { return each == id; });
}

void bundle_base::read_constant(const void* id, void* value, std::size_t size) const {
  const std::scoped_lock lock(impl_->constants_mutex);
  std::memcpy(value, impl_->constants.find(id), size);
}

void bundle_base::write_constant(const void* id, const void* value, std::size_t size) {
  const std::scoped_lock lock(impl_->constants_mutex);
  impl_->constants.set(id, value, size);
  for (bundle_impl::image& each : impl_->images) each.constants.set(id, value, size);
}

} // namespace sycl::detail
