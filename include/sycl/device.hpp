#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/backend_types.hpp>
#include <sycl/detail/on_use.hpp>
#include <sycl/detail/reference_type.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/info/device.hpp>

#include <array>

namespace sheaf::backend {
class device;
} // namespace sheaf::backend

namespace sycl {

namespace ext::oneapi {
enum class peer_access : unsigned { access_supported, atomics_supported };
namespace experimental {
enum class architecture : std::uint64_t;
enum class arch_category : unsigned;
} // namespace experimental
} // namespace ext::oneapi

class SHEAF_API device : public detail::reference_type<device, sheaf::backend::device*> {
public:
  device();
  template <typename DeviceSelector, typename = detail::if_device_selector<DeviceSelector>>
  explicit device(const DeviceSelector& selector) : device(detail::select_device(selector)) {}

  backend get_backend() const noexcept;
  platform get_platform() const;
  bool is_cpu() const { return has(aspect::cpu); }
  bool is_gpu() const { return has(aspect::gpu); }
  bool is_accelerator() const { return has(aspect::accelerator); }
  SHEAF_KNOWS_IMAGES bool has(aspect feature) const;
  bool has_extension(const std::string& /*name*/) const { return false; }

  template <typename Param> detail::info_t<Param, device> get_info() const {
    if constexpr (detail::answers_itself<Param>) {
      return Param::sheaf_answer(*this);
    } else {
      if constexpr (detail::may_be_refused(Param::sheaf_key))
        check_descriptor(Param::sheaf_key, __PRETTY_FUNCTION__);
      typename Param::return_type* const wanted = nullptr;
      return answer(Param::sheaf_key, wanted);
    }
  }
  template <typename Param> typename Param::return_type get_backend_info() const { return get_info<Param>(); }

  // No device can be partitioned: these throw errc::feature_not_supported.
  template <info::partition_property Partition>
  std::enable_if_t<Partition == info::partition_property::partition_equally, std::vector<device>>
  create_sub_devices(std::size_t /*count*/) const {
    refuse_partition();
  }
  template <info::partition_property Partition>
  std::enable_if_t<Partition == info::partition_property::partition_by_counts, std::vector<device>>
  create_sub_devices(const std::vector<std::size_t>& /*counts*/) const {
    refuse_partition();
  }
  template <info::partition_property Partition>
  std::enable_if_t<Partition == info::partition_property::partition_by_affinity_domain, std::vector<device>>
  create_sub_devices(info::partition_affinity_domain /*domain*/) const {
    refuse_partition();
  }

  static detail::plain_vector<device> get_devices(info::device_type type = info::device_type::all);

  bool ext_oneapi_can_access_peer(
      const device& peer, ext::oneapi::peer_access kind = ext::oneapi::peer_access::access_supported) const;
  void ext_oneapi_enable_peer_access(const device& peer) const;
  void ext_oneapi_disable_peer_access(const device& peer) const;

  bool ext_oneapi_architecture_is(ext::oneapi::experimental::architecture which) const;
  bool ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category category) const;

private:
  friend struct detail::impl_access;
  explicit device(sheaf::backend::device* impl) noexcept : reference_type(impl) {}

  [[noreturn]] void refuse_partition() const;
  // Throws if the device has no answer. `query` is the signature of a get_info, which names the descriptor.
  void check_descriptor(detail::device_key key, const char* query) const;
  std::uint64_t number(detail::device_key key) const;
  detail::plain_vector<std::uint64_t> numbers(detail::device_key key) const;
  template <typename Use> auto numbers_for(detail::device_key key) const {
    return numbers(detail::on_use_t<detail::device_key, Use>(key));
  }

  // The null pointer chooses how a fact becomes the descriptor's return type.
  SHEAF_PASSES_STRING std::string answer(detail::device_key key, std::string* /*type*/) const;
  platform answer(detail::device_key key, platform* /*type*/) const;
  [[noreturn]] device answer(detail::device_key key, device* /*type*/) const;
  template <typename Scalar> Scalar answer(detail::device_key key, Scalar* /*type*/) const {
    return static_cast<Scalar>(number(key));
  }
  template <typename Element>
  std::vector<Element> answer(detail::device_key key, std::vector<Element>* /*type*/) const {
    std::vector<Element> list;
    if constexpr (std::is_scalar_v<Element>)
      for (const std::uint64_t value : numbers_for<Element>(key)) list.push_back(static_cast<Element>(value));
    return list;
  }
  template <typename Element, std::size_t Size>
  std::array<Element, Size> answer(detail::device_key key, std::array<Element, Size>* /*type*/) const {
    const auto values = numbers_for<Element>(key);
    std::array<Element, Size> list{};
    for (std::size_t i = 0; i < Size; ++i) list[i] = static_cast<Element>(values[i]);
    return list;
  }
  // For range and id. The runtime lists the fastest axis first, SYCL last.
  template <template <int> class Index, int Dimensions>
  Index<Dimensions> answer(detail::device_key key, Index<Dimensions>* /*type*/) const {
    const auto axes = numbers_for<Index<Dimensions>>(key);
    if constexpr (Dimensions == 1)
      return Index<1>(axes[0]);
    else if constexpr (Dimensions == 2)
      return Index<2>(axes[1], axes[0]);
    else
      return Index<3>(axes[2], axes[1], axes[0]);
  }
};

} // namespace sycl

template <> struct std::hash<sycl::device> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
