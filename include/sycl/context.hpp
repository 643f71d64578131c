#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/on_use.hpp>
#include <sycl/exception.hpp>
#include <sycl/platform.hpp>
#include <sycl/property_list.hpp>

namespace sycl {

namespace usm {
enum class alloc;
} // namespace usm

namespace ext::oneapi::experimental {
class memory_pool;
} // namespace ext::oneapi::experimental

namespace detail {
// All devices offer the same orders and scopes, so a context asks its first.
template <typename DeviceParam>
struct context_capability : descriptor<context, typename DeviceParam::return_type> {};
} // namespace detail

namespace info::context {
struct platform : detail::descriptor<sycl::context, sycl::platform> {};
struct devices : detail::descriptor<sycl::context, std::vector<sycl::device>> {};
struct atomic_memory_order_capabilities
    : detail::context_capability<device::atomic_memory_order_capabilities> {};
struct atomic_fence_order_capabilities : detail::context_capability<device::atomic_fence_order_capabilities> {
};
struct atomic_memory_scope_capabilities
    : detail::context_capability<device::atomic_memory_scope_capabilities> {};
struct atomic_fence_scope_capabilities : detail::context_capability<device::atomic_fence_scope_capabilities> {
};
} // namespace info::context

namespace ext::oneapi::cuda::property::context {
// Accepted for DPC++'s sake: every context stands on the primary one.
struct use_primary_context
    : sycl::detail::property_base<sycl::detail::property_id::context_use_primary_context, sycl::context> {};
} // namespace ext::oneapi::cuda::property::context

class SHEAF_API context : public detail::reference_type<context, std::shared_ptr<sheaf::backend::context>>,
                          public detail::property_interface<context> {
public:
  explicit context(const property_list& properties = {});
  explicit context(async_handler handler, const property_list& properties = {});
  explicit context(const device& member, const property_list& properties = {});
  explicit context(const device& member, async_handler handler, const property_list& properties = {});
  explicit context(const platform& owner, const property_list& properties = {});
  explicit context(const platform& owner, async_handler handler, const property_list& properties = {});
  SHEAF_TAKES_VECTOR explicit context(const std::vector<device>& members,
                                      const property_list& properties = {});
  SHEAF_TAKES_VECTOR explicit context(const std::vector<device>& members, async_handler handler,
                                      const property_list& properties = {});

  backend get_backend() const noexcept;
  platform get_platform() const;
  detail::plain_vector<device> get_devices() const;

  template <typename Param> detail::info_t<Param, context> get_info() const { return answer(Param{}); }
  template <typename Param> typename Param::return_type get_backend_info() const { return get_info<Param>(); }

  ext::oneapi::experimental::memory_pool ext_oneapi_get_default_memory_pool(const device& target,
                                                                            usm::alloc kind) const;

  // Calls `deleter(user)` once, when the last reference to this context goes (for a platform's default
  // context: at exit), with the native context still usable. The latest deleter runs first.
  void ext_sheaf_set_extended_deleter(void (*deleter)(void*), void* user) const;

private:
  friend struct detail::impl_access;
  friend class detail::property_interface<context>;
  SHEAF_ON_USE explicit context(std::shared_ptr<sheaf::backend::context> impl) noexcept
      : reference_type(std::move(impl)) {}

  const property_list& properties() const noexcept;

  platform answer(info::context::platform /*descriptor*/) const { return get_platform(); }
  SHEAF_ON_USE std::vector<device> answer(info::context::devices /*descriptor*/) const {
    return get_devices();
  }
  template <typename DeviceParam>
  typename DeviceParam::return_type answer(detail::context_capability<DeviceParam> /*descriptor*/) const {
    return get_devices().front().template get_info<DeviceParam>();
  }
};

namespace detail::pi {
// The spelling that libraries written for DPC++ use.
// NOLINTNEXTLINE(readability-identifier-naming)
inline void contextSetExtendedDeleter(const context& owner, void (*deleter)(void*), void* user) {
  owner.ext_sheaf_set_extended_deleter(deleter, user);
}
} // namespace detail::pi

} // namespace sycl

template <> struct std::hash<sycl::context> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
