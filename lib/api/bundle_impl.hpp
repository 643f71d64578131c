// What stands behind a kernel_bundle and a kernel.
#pragma once

#include "backend/context.hpp"
#include "program/module.hpp"
#include "program/specialization.hpp"

#include <sycl/kernel_bundle.hpp>

#include <tuple>

namespace sycl::detail {

// Only the specialization constants of an input bundle ever change.
struct bundle_impl {
  struct image {
    image_pointer part;
    // Its own, since bundles that set one constant differently can be joined.
    sheaf::program::specialization_values constants;
  };

  bundle_impl(std::shared_ptr<sheaf::backend::context> owner, std::vector<sheaf::backend::device*> members)
      : context(std::move(owner)), devices(std::move(members)) {}

  // Both pass over images that the bundle has, and those that none of its devices can run.
  void add(const image& more);
  void add_all(const bundle_impl& other);
  // Takes the images to the state, after which none is added.
  void finish(bundle_state state);

  bool has_device(const sheaf::backend::device* device) const;
  // Null unless the bundle holds the kernel.
  const image* image_with(const sheaf::program::kernel_identity& kernel) const;

  std::shared_ptr<sheaf::backend::context> context;
  std::vector<sheaf::backend::device*> devices;
  std::vector<image> images;
  std::map<image_pointer, std::size_t, std::owner_less<>> index_of;
  sheaf::program::specialization_values constants;
  mutable std::mutex constants_mutex; // for the images' too
  // What begin() and end() walk. Only that of the bundle's state is filled.
  std::tuple<std::vector<device_image<bundle_state::input>>, std::vector<device_image<bundle_state::object>>,
             std::vector<device_image<bundle_state::executable>>>
      views;
};

struct kernel_impl {
  kernel_impl(bundle_pointer owner, std::shared_ptr<const sheaf::program::kernel_identity> id)
      : bundle(std::move(owner)), identity(std::move(id)) {}

  // Throws if the device cannot run it, or its library has been closed.
  const sheaf::program::loaded_kernel& on(sheaf::backend::device& device);

  const bundle_pointer bundle;
  const std::shared_ptr<const sheaf::program::kernel_identity> identity;

private:
  std::mutex mutex_; // guards loaded_
  std::vector<std::shared_ptr<sheaf::program::loaded_kernel>> loaded_;
};

// The ids of all kernels in the parts, each once.
std::vector<kernel_id> kernel_ids_in(const std::vector<image_pointer>& parts);

} // namespace sycl::detail
