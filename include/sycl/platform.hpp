// A platform is the devices of one plugin.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/device.hpp>

namespace sheaf::backend {
class plugin;
} // namespace sheaf::backend

namespace sycl {

class context;

namespace info::platform {
struct name : detail::descriptor<sycl::platform, std::string> {};
struct vendor : detail::descriptor<sycl::platform, std::string> {};
struct version : detail::descriptor<sycl::platform, std::string> {};
struct profile : detail::descriptor<sycl::platform, std::string> {};
struct extensions : detail::descriptor<sycl::platform, std::vector<std::string>> {};
} // namespace info::platform

class SHEAF_API platform : public detail::reference_type<platform, sheaf::backend::plugin*> {
public:
  platform();
  template <typename DeviceSelector, typename = detail::if_device_selector<DeviceSelector>>
  explicit platform(const DeviceSelector& selector) : platform(device(selector).get_platform()) {}

  backend get_backend() const noexcept;
  detail::plain_vector<device> get_devices(info::device_type type = info::device_type::all) const;
  SHEAF_KNOWS_IMAGES bool has(aspect feature) const;
  bool has_extension(const std::string& /*name*/) const { return false; }

  template <typename Param> detail::info_t<Param, platform> get_info() const { return answer(Param{}); }
  template <typename Param> typename Param::return_type get_backend_info() const { return get_info<Param>(); }

  static detail::plain_vector<platform> get_platforms();

  context khr_get_default_context() const;
  context ext_oneapi_get_default_context() const;

private:
  friend struct detail::impl_access;
  explicit platform(sheaf::backend::plugin* impl) noexcept : reference_type(impl) {}

  SHEAF_PASSES_STRING std::string answer(info::platform::name) const;
  SHEAF_PASSES_STRING std::string answer(info::platform::vendor) const;
  SHEAF_PASSES_STRING std::string answer(info::platform::version) const;
  static std::string answer(info::platform::profile /*descriptor*/) { return "FULL_PROFILE"; }
  template <class List = std::vector<std::string>>
  static List answer(info::platform::extensions /*descriptor*/) {
    return {};
  }
};

namespace detail {
// A plugin that offers no device, and why.
struct absent_backend {
  std::string name;
  std::string reason;
};
SHEAF_API const plain_vector<absent_backend>& absent_backends();
} // namespace detail

} // namespace sycl

template <> struct std::hash<sycl::platform> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
