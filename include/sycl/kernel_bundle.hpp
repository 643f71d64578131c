// Kernel bundles. Every kernel can be had in every state; getting an executable bundle loads its images.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/on_use.hpp>
#include <sycl/ext/oneapi/free_function_kernel_properties.hpp>
#include <sycl/kernel.hpp>

#include <functional>

namespace sheaf::program {
struct code_part;
}

namespace sycl {

template <bundle_state State> class device_image;

namespace detail {

using image_pointer = std::shared_ptr<sheaf::program::code_part>;
using bundle_pointer = std::shared_ptr<bundle_impl>;
using image_selector = std::function<bool(const image_pointer&)>;

// A null device stands for any.
SHEAF_API bool image_has_kernel(const image_pointer& image, const kernel_id& id, const device* on) noexcept;

template <bundle_state State>
SHEAF_API const plain_vector<device_image<State>>& images_of(const bundle_impl& bundle);

// What bundles do in every state.
class SHEAF_API bundle_base {
public:
  bool empty() const noexcept;
  backend get_backend() const noexcept;
  context get_context() const noexcept;
  plain_vector<device> get_devices() const noexcept;

  bool has_kernel(const kernel_id& id) const noexcept;
  bool has_kernel(const kernel_id& id, const device& on) const noexcept;
  template <class KernelName> bool has_kernel() const noexcept {
    return has_name(slot_of_name<KernelName>(), nullptr);
  }
  template <class KernelName> bool has_kernel(const device& on) const noexcept {
    return has_name(slot_of_name<KernelName>(), &on);
  }
  plain_vector<kernel_id> get_kernel_ids() const;

  bool contains_specialization_constants() const noexcept;
  bool native_specialization_constant() const noexcept { return false; }
  template <auto& Id> bool has_specialization_constant() const noexcept { return uses_constant(&Id); }
  template <auto& Id> specialization_type<Id> get_specialization_constant() const {
    unsigned char bytes[sizeof(specialization_type<Id>)];
    read_constant(&Id, bytes, sizeof(bytes));
    return value_from_bytes<specialization_type<Id>>(bytes);
  }

protected:
  SHEAF_ON_USE explicit bundle_base(bundle_pointer impl) noexcept : impl_(std::move(impl)) {}

  bool equals(const bundle_base& other) const noexcept;
  kernel kernel_with(const kernel_id& id) const;
  SHEAF_PASSES_STRING bool has_kernel_called(const std::string& name) const;
  SHEAF_PASSES_STRING kernel kernel_called(const std::string& name) const;
  void write_constant(const void* id, const void* value, std::size_t size);

  friend struct impl_access;
  bundle_pointer impl_;

private:
  bool has_name(const sheaf::abi::kernel_slot* name, const device* on) const noexcept;
  bool uses_constant(const void* id) const noexcept;
  void read_constant(const void* id, void* value, std::size_t size) const;
};

SHEAF_TAKES_VECTOR SHEAF_API bundle_pointer bundle_of_ids(bundle_state state, const context& owner,
                                                          const std::vector<device>& devices,
                                                          const std::vector<kernel_id>& ids);
// An empty selector takes every image.
SHEAF_TAKES_VECTOR SHEAF_API bundle_pointer select_bundle(bundle_state state, const context& owner,
                                                          const std::vector<device>& devices,
                                                          const image_selector& selector);
// With null ids it asks for any kernel.
SHEAF_TAKES_VECTOR SHEAF_API bool bundle_exists(const context& owner, const std::vector<device>& devices,
                                                const std::vector<kernel_id>* ids);
SHEAF_TAKES_VECTOR SHEAF_API bundle_pointer join_bundles(bundle_state state,
                                                         const std::vector<bundle_pointer>& bundles);
SHEAF_API std::size_t hash_bundle(const bundle_pointer& bundle) noexcept;

template <bundle_state State, class Selector>
using if_image_selector = std::enable_if_t<std::is_invocable_r_v<bool, Selector&, const device_image<State>&>,
                                           kernel_bundle<State>>;

} // namespace detail

template <bundle_state State>
class device_image : public detail::reference_type<device_image<State>, detail::image_pointer> {
public:
  device_image() = delete;

  bool has_kernel(const kernel_id& id) const noexcept {
    return detail::image_has_kernel(this->impl_, id, nullptr);
  }
  bool has_kernel(const kernel_id& id, const device& on) const noexcept {
    return detail::image_has_kernel(this->impl_, id, &on);
  }

private:
  friend struct detail::impl_access;
  explicit device_image(detail::image_pointer impl) noexcept
      : device_image::reference_type(std::move(impl)) {}
};

template <bundle_state State> class kernel_bundle : public detail::bundle_base {
  template <bundle_state Own, bundle_state Wanted, class Return>
  using only_in = std::enable_if_t<Own == Wanted, Return>;

public:
  using device_image_iterator = const device_image<State>*;

  kernel_bundle() = delete;

  template <bundle_state Own = State>
  only_in<Own, bundle_state::executable, kernel> get_kernel(const kernel_id& id) const {
    return kernel_with(id);
  }
  template <class KernelName, bundle_state Own = State>
  only_in<Own, bundle_state::executable, kernel> get_kernel() const {
    return kernel_with(get_kernel_id<KernelName>());
  }

  // The name is a kernel's symbol, its demangled form, or that without the parameters.
  bool ext_oneapi_has_kernel(const std::string& name) const { return has_kernel_called(name); }
  template <bundle_state Own = State>
  only_in<Own, bundle_state::executable, kernel> ext_oneapi_get_kernel(const std::string& name) const {
    return kernel_called(name);
  }

  template <auto* Function> bool ext_oneapi_has_kernel() const {
    return has_kernel<detail::free_kernel<Function>>();
  }
  template <auto* Function> bool ext_oneapi_has_kernel(const device& on) const {
    return has_kernel<detail::free_kernel<Function>>(on);
  }
  template <auto* Function, bundle_state Own = State>
  only_in<Own, bundle_state::executable, kernel> ext_oneapi_get_kernel() const {
    return get_kernel<detail::free_kernel<Function>>();
  }

  template <auto& Id, bundle_state Own = State>
  only_in<Own, bundle_state::input, void> set_specialization_constant(detail::specialization_type<Id> value) {
    write_constant(&Id, std::addressof(value), sizeof(value));
  }

  device_image_iterator begin() const { return detail::images_of<State>(*impl_).data(); }
  device_image_iterator end() const { return begin() + detail::images_of<State>(*impl_).size(); }

  friend bool operator==(const kernel_bundle& left, const kernel_bundle& right) noexcept {
    return left.equals(right);
  }
  friend bool operator!=(const kernel_bundle& left, const kernel_bundle& right) noexcept {
    return !(left == right);
  }

private:
  friend struct detail::impl_access;
  explicit kernel_bundle(detail::bundle_pointer impl) noexcept : bundle_base(std::move(impl)) {}
};

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return detail::from_impl<kernel_bundle<State>>(detail::select_bundle(State, owner, devices, {}));
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices,
                                       const std::vector<kernel_id>& ids) {
  return detail::from_impl<kernel_bundle<State>>(detail::bundle_of_ids(State, owner, devices, ids));
}

template <bundle_state State, class Selector>
detail::if_image_selector<State, Selector>
get_kernel_bundle(const context& owner, const std::vector<device>& devices, Selector selector) {
  const auto accepts = [&](const detail::image_pointer& image) -> bool {
    const auto candidate = detail::from_impl<device_image<State>>(image);
    return selector(candidate);
  };
  return detail::from_impl<kernel_bundle<State>>(detail::select_bundle(State, owner, devices, accepts));
}

template <bundle_state State> kernel_bundle<State> get_kernel_bundle(const context& owner) {
  return get_kernel_bundle<State>(owner, owner.get_devices());
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<kernel_id>& ids) {
  return get_kernel_bundle<State>(owner, owner.get_devices(), ids);
}

template <bundle_state State, class Selector>
detail::if_image_selector<State, Selector> get_kernel_bundle(const context& owner, Selector selector) {
  return get_kernel_bundle<State>(owner, owner.get_devices(), std::move(selector));
}

template <class KernelName, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return get_kernel_bundle<State>(owner, devices, std::vector{get_kernel_id<KernelName>()});
}

template <class KernelName, bundle_state State> kernel_bundle<State> get_kernel_bundle(const context& owner) {
  return get_kernel_bundle<KernelName, State>(owner, owner.get_devices());
}

template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return detail::bundle_exists(owner, devices, nullptr);
}

template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices,
                       const std::vector<kernel_id>& ids) {
  return detail::bundle_exists(owner, devices, __builtin_addressof(ids));
}

template <bundle_state State> bool has_kernel_bundle(const context& owner) {
  return has_kernel_bundle<State>(owner, owner.get_devices());
}

template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<kernel_id>& ids) {
  return has_kernel_bundle<State>(owner, owner.get_devices(), ids);
}

template <class KernelName, bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return has_kernel_bundle<State>(owner, devices, std::vector{get_kernel_id<KernelName>()});
}

template <class KernelName, bundle_state State> bool has_kernel_bundle(const context& owner) {
  return has_kernel_bundle<KernelName, State>(owner, owner.get_devices());
}

template <bundle_state State> kernel_bundle<State> join(const std::vector<kernel_bundle<State>>& bundles) {
  std::vector<detail::on_use_t<detail::bundle_pointer, kernel_bundle<State>>> impls;
  impls.reserve(bundles.size());
  for (const kernel_bundle<State>& each : bundles) impls.push_back(detail::impl_of(each));
  return detail::from_impl<kernel_bundle<State>>(detail::join_bundles(State, impls));
}

SHEAF_TAKES_VECTOR SHEAF_API kernel_bundle<bundle_state::object>
compile(const kernel_bundle<bundle_state::input>& input, const std::vector<device>& devices,
        const property_list& = {});
SHEAF_API kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input>& input,
                                                      const property_list& = {});

SHEAF_TAKES_VECTOR SHEAF_API kernel_bundle<bundle_state::executable>
link(const std::vector<kernel_bundle<bundle_state::object>>& objects, const std::vector<device>& devices,
     const property_list& = {});
SHEAF_TAKES_VECTOR SHEAF_API kernel_bundle<bundle_state::executable>
link(const std::vector<kernel_bundle<bundle_state::object>>& objects, const property_list& = {});
SHEAF_TAKES_VECTOR SHEAF_API kernel_bundle<bundle_state::executable>
link(const kernel_bundle<bundle_state::object>& object, const std::vector<device>& devices,
     const property_list& = {});
SHEAF_API kernel_bundle<bundle_state::executable> link(const kernel_bundle<bundle_state::object>& object,
                                                       const property_list& = {});

SHEAF_TAKES_VECTOR SHEAF_API kernel_bundle<bundle_state::executable>
build(const kernel_bundle<bundle_state::input>& input, const std::vector<device>& devices,
      const property_list& = {});
SHEAF_API kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::input>& input,
                                                        const property_list& = {});

} // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : sycl::detail::reference_hash {};

template <sycl::bundle_state State> struct std::hash<sycl::kernel_bundle<State>> {
  std::size_t operator()(const sycl::kernel_bundle<State>& bundle) const noexcept {
    return sycl::detail::hash_bundle(sycl::detail::impl_of(bundle));
  }
};

#include <sycl/detail/epilogue.hpp>
