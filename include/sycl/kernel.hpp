// Kernel ids, and kernels taken from a bundle.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/context.hpp>
#include <sycl/detail/bundle_use.hpp>
#include <sycl/detail/kernel_entry.hpp>
#include <sycl/detail/on_use.hpp>
#include <sycl/id.hpp>
#include <sycl/range.hpp>

#include <string>
#include <vector>

namespace sheaf::program {
struct kernel_identity;
}

namespace sycl {

class SHEAF_API kernel_id
    : public detail::reference_type<kernel_id, std::shared_ptr<const sheaf::program::kernel_identity>> {
public:
  kernel_id() = delete;

  const char* get_name() const noexcept;

private:
  friend struct detail::impl_access;
  SHEAF_ON_USE explicit kernel_id(std::shared_ptr<const sheaf::program::kernel_identity> impl) noexcept
      : reference_type(std::move(impl)) {}
};

namespace detail {

struct kernel_impl;

SHEAF_API kernel_id kernel_id_of(const sheaf::abi::kernel_slot* name);

enum class kernel_number {
  work_group_size,
  sub_group_size,
  private_memory,
  registers,
  max_sub_groups,
  required_sub_groups,
  required_sub_group_size,
};

// What kernel::get_info(device) answers is the descriptor's object; this keeps it from get_info().
struct kernel_on_device;
template <class Return, kernel_number Number> struct kernel_count : descriptor<kernel_on_device, Return> {};

} // namespace detail

namespace info::kernel {
struct num_args : detail::descriptor<sycl::kernel, std::uint32_t> {};
struct attributes : detail::descriptor<sycl::kernel, std::string> {};
struct function_name : detail::descriptor<sycl::kernel, std::string> {};
} // namespace info::kernel

namespace info::kernel_device_specific {
struct global_work_size : detail::descriptor<detail::kernel_on_device, range<3>> {};
struct compile_work_group_size : detail::descriptor<detail::kernel_on_device, range<3>> {};
struct work_group_size : detail::kernel_count<std::size_t, detail::kernel_number::work_group_size> {};
struct preferred_work_group_size_multiple : detail::descriptor<detail::kernel_on_device, std::size_t> {};
struct private_mem_size : detail::kernel_count<std::size_t, detail::kernel_number::private_memory> {};
struct max_num_sub_groups : detail::kernel_count<std::uint32_t, detail::kernel_number::max_sub_groups> {};
struct compile_num_sub_groups
    : detail::kernel_count<std::uint32_t, detail::kernel_number::required_sub_groups> {};
struct max_sub_group_size : detail::kernel_count<std::uint32_t, detail::kernel_number::sub_group_size> {};
struct compile_sub_group_size
    : detail::kernel_count<std::uint32_t, detail::kernel_number::required_sub_group_size> {};
struct ext_codeplay_num_regs : detail::kernel_count<std::uint32_t, detail::kernel_number::registers> {};
} // namespace info::kernel_device_specific

namespace ext::oneapi::experimental::info::kernel_queue_specific {
struct max_work_group_size : sycl::info::kernel_device_specific::work_group_size {};
// How many work-groups the device can hold at once.
struct max_num_work_groups {
  using return_type = std::size_t;
};
using max_num_work_group_sync = max_num_work_groups;
using max_num_work_groups_sync = max_num_work_groups;
template <int Dimensions> struct max_work_item_sizes {
  using return_type = id<Dimensions>;
};
// Both are 0 for a work-group that the kernel cannot have.
struct max_sub_group_size {
  using return_type = std::uint32_t;
};
struct num_sub_groups {
  using return_type = std::uint32_t;
};
} // namespace ext::oneapi::experimental::info::kernel_queue_specific

// The specification's name for them; the one above is DPC++'s.
namespace ext::oneapi::experimental::info {
namespace kernel = kernel_queue_specific;
} // namespace ext::oneapi::experimental::info

class SHEAF_API kernel : public detail::reference_type<kernel, std::shared_ptr<detail::kernel_impl>> {
public:
  kernel() = delete;

  backend get_backend() const noexcept;
  context get_context() const;
  kernel_bundle<bundle_state::executable> get_kernel_bundle() const;

  template <class Param> detail::info_t<Param, kernel> get_info() const { return answer(Param{}); }
  template <class Param> detail::info_t<Param, detail::kernel_on_device> get_info(const device& on) const {
    return answer(Param{}, on);
  }
  template <class Param> typename Param::return_type get_backend_info() const { return get_info<Param>(); }

  template <class Param, class Queue> typename Param::return_type ext_oneapi_get_info(const Queue& on) const {
    return answer(Param{}, on.get_device());
  }
  template <class Param, class Queue, int Dimensions>
  typename Param::return_type ext_oneapi_get_info(const Queue& on, const range<Dimensions>& work_group_size,
                                                  std::size_t local_memory_size = 0) const {
    return ext_oneapi_get_info<Param>(on, work_group_size.size(), local_memory_size);
  }
  template <class Param, class Queue>
  typename Param::return_type ext_oneapi_get_info(const Queue& on, std::size_t work_group_size,
                                                  std::size_t local_memory_size = 0) const {
    return answer(Param{}, on.get_device(), work_group_size, local_memory_size);
  }

private:
  using max_num_work_groups = ext::oneapi::experimental::info::kernel_queue_specific::max_num_work_groups;
  using max_sub_group_size = ext::oneapi::experimental::info::kernel::max_sub_group_size;
  using num_sub_groups = ext::oneapi::experimental::info::kernel::num_sub_groups;

  friend struct detail::impl_access;
  SHEAF_ON_USE explicit kernel(std::shared_ptr<detail::kernel_impl> impl) noexcept
      : reference_type(std::move(impl)) {}

  std::uint32_t answer(info::kernel::num_args) const;
  SHEAF_PASSES_STRING std::string answer(info::kernel::attributes) const;
  SHEAF_PASSES_STRING std::string answer(info::kernel::function_name) const;
  range<3> answer(info::kernel_device_specific::global_work_size, const device& on) const;
  range<3> answer(info::kernel_device_specific::compile_work_group_size, const device& on) const;
  std::size_t answer(info::kernel_device_specific::preferred_work_group_size_multiple,
                     const device& on) const;
  std::size_t answer(max_num_work_groups, const device& on, std::size_t group_size,
                     std::size_t local_memory_size) const;
  template <int Dimensions>
  id<Dimensions> answer(ext::oneapi::experimental::info::kernel::max_work_item_sizes<Dimensions>,
                        const device& on) const {
    const std::size_t most = count(detail::kernel_number::work_group_size, on);
    id<Dimensions> sizes = on.get_info<info::device::max_work_item_sizes<Dimensions>>();
    for (int d = 0; d < Dimensions; ++d) sizes[d] = sizes[d] < most ? sizes[d] : most;
    return sizes;
  }
  std::uint32_t answer(max_sub_group_size, const device& on, std::size_t group_size,
                       std::size_t local_memory_size) const {
    return answer(max_num_work_groups{}, on, group_size, local_memory_size) == 0
               ? 0
               : count(detail::kernel_number::sub_group_size, on);
  }
  std::uint32_t answer(num_sub_groups, const device& on, std::size_t group_size,
                       std::size_t local_memory_size) const {
    const std::uint32_t lanes = answer(max_sub_group_size{}, on, group_size, local_memory_size);
    return lanes == 0 ? 0 : static_cast<std::uint32_t>((group_size + lanes - 1) / lanes);
  }
  template <class Return, detail::kernel_number Number>
  Return answer(detail::kernel_count<Return, Number> /*descriptor*/, const device& on) const {
    return count(Number, on);
  }
  std::uint32_t count(detail::kernel_number number, const device& on) const;
};

template <class KernelName> kernel_id get_kernel_id() {
  return detail::kernel_id_of(detail::slot_of_name<KernelName>());
}
SHEAF_API detail::plain_vector<kernel_id> get_kernel_ids();

SHEAF_TAKES_VECTOR SHEAF_API bool is_compatible(const std::vector<kernel_id>& ids, const device& on);
template <class KernelName> bool is_compatible(const device& on) {
  return is_compatible({get_kernel_id<KernelName>()}, on);
}

} // namespace sycl

template <> struct std::hash<sycl::kernel_id> : sycl::detail::reference_hash {};
template <> struct std::hash<sycl::kernel> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
