#include "cuda/device.hpp"

#include "cuda/ranking.hpp"
#include "cuda/textures.hpp"
#include "support/arithmetic.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

#include <sheaf/cuda_kernel.hpp>

#include <cstring>
#include <vector>

namespace sheaf::plugin::cuda {
namespace {

constexpr std::uint32_t nvidia_vendor_id = 0x10de;

struct device_census {
  std::vector<abi::device_object*> devices;
  std::string why_none;
};

// Never destroyed, like the devices: handles outlive static destructors.
const device_census& census() {
  static const device_census& taken = *[] {
    auto* found = new device_census;
    try {
      open_driver();
      int count = 0;
      if (const CUresult result = driver.cuDeviceGetCount(&count); result != CUDA_SUCCESS)
        fail(abi::status::unavailable, "the NVIDIA driver cannot count its GPUs: {}", error_text(result));
      found->why_none = "the NVIDIA driver finds no GPU";
      for (int ordinal = 0; ordinal < count; ++ordinal) found->devices.push_back(new device{ordinal});
    } catch (const failure& error) {
      found->why_none = error.what();
    }
    return found;
  }();
  return taken;
}

abi::status status_of(CUresult result) {
  switch (result) {
  case CUDA_ERROR_OUT_OF_MEMORY: return abi::status::out_of_memory;
  case CUDA_ERROR_INVALID_VALUE:
  case CUDA_ERROR_INVALID_HANDLE:
  case CUDA_ERROR_NOT_FOUND:
  case CUDA_ERROR_PEER_ACCESS_NOT_ENABLED: return abi::status::invalid_value;
  case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: return abi::status::invalid_launch;
  case CUDA_ERROR_NOT_SUPPORTED:
  case CUDA_ERROR_PEER_ACCESS_UNSUPPORTED: return abi::status::unsupported;
  case CUDA_ERROR_DEINITIALIZED:
  case CUDA_ERROR_CONTEXT_IS_DESTROYED: return abi::status::unavailable;
  default: return abi::status::failed;
  }
}

bool early_launch_is_allowed() {
  static const bool allowed = switch_setting("SHEAF_EARLY_LAUNCH", true);
  return allowed;
}

// Zero unless the user has set it. The driver allows just under 512 KiB.
std::size_t requested_stack_size() {
  static const std::size_t size = number_setting("SHEAF_GPU_STACK_SIZE", 0, kibibyte, 511 * kibibyte);
  return size;
}

} // namespace

device::device(int ordinal) : name_{fmt::format("GPU {}", ordinal)} {
  std::array<char, 256> name{};
  CUuuid uuid{};
  std::size_t memory = 0;
  check(driver.cuDeviceGet(&handle_, ordinal), "find the device");
  check(driver.cuDeviceGetName(name.data(), name.size() - 1, handle_), "read the name");
  check(driver.cuDeviceGetUuid(&uuid, handle_), "read the UUID");
  check(driver.cuDeviceTotalMem(&memory, handle_), "read the memory size");

  capability_ = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  launches_early_ = early_launch_is_allowed() && capability_ >= 90;
  name_ = name.data();
  driver_version_ = "CUDA " + version_text(driver.version);
  version_ = fmt::format("{}.{}", capability_ / 10, capability_ % 10);
  architecture_ = fmt::format("sm_{}", capability_);

  info_.type = abi::device_type::gpu;
  info_.vendor_id = nvidia_vendor_id;
  info_.name = name_.c_str();
  info_.vendor = "NVIDIA Corporation";
  info_.driver_version = driver_version_.c_str();
  info_.version = version_.c_str();
  info_.architecture = architecture_.c_str();
  std::memcpy(info_.uuid, uuid.bytes, sizeof info_.uuid);
  info_.global_memory_size = memory;
  info_.is_on_pci_bus = true;
  info_.pci_domain = attribute(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID);
  info_.pci_bus = attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID);
  info_.pci_device = attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID);
  read_limits();
}

void device::read_limits() {
  info_.compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info_.max_items_per_compute_unit = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  info_.clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  info_.memory_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000;
  info_.memory_bus_width = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  info_.vector_bytes = 4;
  info_.max_group_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  for (unsigned axis = 0; axis < abi::axes; ++axis) {
    const auto along_axis = [&](unsigned x) { return attribute(static_cast<CUdevice_attribute>(x + axis)); };
    info_.max_group_extent[axis] = along_axis(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
    info_.max_group_count[axis] = along_axis(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  }
  info_.cache_size = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  info_.cache_line_size = 128;
  info_.local_memory_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  const bool has_large_parameters = driver.version >= 12010 && capability_ >= 70;
  info_.max_argument_size = has_large_parameters ? abi::max_argument_size : 4096 - sizeof(abi::cuda_range);
  info_.timer_resolution_ns = 500;
  info_.has_shared_memory = attribute(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY) != 0;
  info_.has_concurrent_shared_memory = attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0;
  info_.has_host_atomics = attribute(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED) != 0;
  info_.reads_pageable_memory = attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0;
  info_.has_error_correction = attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED) != 0;
  info_.has_virtual_memory = attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) != 0;
  info_.textures = read_texture_limits(*this);
}

std::uint32_t device::attribute(CUdevice_attribute which) {
  int value = 0;
  check(driver.cuDeviceGetAttribute(&value, which, handle_), "read an attribute");
  return static_cast<std::uint32_t>(value);
}

void device::list(abi::device_object* const** devices, std::uint32_t* count) {
  const device_census& found = census();
  if (found.devices.empty()) fail(abi::status::unavailable, "{}", found.why_none);
  *devices = found.devices.data();
  *count = static_cast<std::uint32_t>(found.devices.size());
}

device* device::with_ordinal(int ordinal) {
  const auto index = static_cast<std::size_t>(ordinal);
  return index < census().devices.size() ? static_cast<device*>(census().devices[index]) : nullptr;
}

std::uint32_t device::rank(const abi::image_view* image) const {
  return rank_image(*image, capability_, driver.version);
}

void device::query(abi::device_query query, std::uint64_t* answer) {
  switch (query) {
  case abi::device_query::free_memory: {
    const context_guard guard{*this};
    std::size_t total = 0;
    check(driver.cuMemGetInfo(answer, &total), "ask for the free memory");
    break;
  }
  case abi::device_query::native_device: *answer = static_cast<std::uint64_t>(handle_); break;
  case abi::device_query::native_context: *answer = reinterpret_cast<std::uint64_t>(context()); break;
  default: fail_unknown(query);
  }
}

void device::can_access_peer(abi::device_object* peer, bool* can) {
  int answer = 0;
  if (peer != this)
    check(driver.cuDeviceCanAccessPeer(&answer, handle_, static_cast<device*>(peer)->handle_),
          "ask for peers");
  *can = answer != 0;
}

void device::set_peer_access(abi::device_object* peer, bool enabled) {
  const context_guard guard{*this};
  CUcontext other = static_cast<device*>(peer)->context();
  const CUresult result =
      enabled ? driver.cuCtxEnablePeerAccess(other, 0) : driver.cuCtxDisablePeerAccess(other);
  // The context is shared, so another library may have been first.
  if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) check(result, "change the access to a peer");
}

CUcontext device::retain_context() {
  const std::lock_guard lock{first_use_mutex_};
  if (context_ == nullptr) {
    const relaxed_capture_mode relaxed;
    CUcontext retained = nullptr;
    check(driver.cuDevicePrimaryCtxRetain(&retained, handle_), "open a context");
    context_ = retained;
  }
  return context_;
}

// Retaining a context that is already active creates nothing.
void device::owns_context(void* native, bool* owns) {
  unsigned flags = 0;
  int is_active = 0;
  check(driver.cuDevicePrimaryCtxGetState(handle_, &flags, &is_active), "ask for the context's state");
  *owns = is_active != 0 && context() == native;
}

// In CUDA a lower number is more urgent, and the default is already the least urgent.
int device::native_priority(std::int32_t priority) {
  if (priority == 0) return 0;
  int least = 0;
  int greatest = 0;
  check(driver.cuCtxGetStreamPriorityRange(&least, &greatest), "ask for stream priorities");
  return priority > 0 ? greatest : least;
}

owned_stream device::make_stream(std::int32_t priority) {
  CUstream made = nullptr;
  check(driver.cuStreamCreateWithPriority(&made, CU_STREAM_NON_BLOCKING, native_priority(priority)),
        "create a stream");
  return owned_stream{made};
}

CUstream device::service_stream() {
  const std::lock_guard lock{first_use_mutex_};
  if (!service_stream_) service_stream_ = make_stream();
  return service_stream_.get();
}

// The driver sizes the stack of any other kernel by itself. It keeps one for every thread that the card can
// hold, so 32 KiB take over 8 GiB of an H100.
void device::provide_stack(bool is_recursive, std::uint32_t frame_size) {
  constexpr std::size_t largest_default = 32 * kibibyte;
  constexpr std::size_t share_of_free_memory = 8;
  std::size_t size = requested_stack_size();
  if (size == 0 && !is_recursive) return;
  const std::lock_guard lock{stack_mutex_};
  if (size == 0) size = recursion_stack_;
  if (size == 0) {
    std::size_t free = 0;
    std::size_t total = 0;
    check(driver.cuMemGetInfo(&free, &total), "ask for the free memory");
    const std::size_t threads = std::size_t{info_.compute_units} * info_.max_items_per_compute_unit;
    size = std::clamp(free / share_of_free_memory / threads / kibibyte * kibibyte, kibibyte, largest_default);
  }
  // Other libraries share the limit, so it is never lowered.
  std::size_t current = 0;
  check(driver.cuCtxGetLimit(&current, CU_LIMIT_STACK_SIZE), "ask for the stack size");
  if (const std::size_t wanted = size + (is_recursive ? frame_size : 0); wanted > current) {
    log("giving each thread of {} a stack of {} bytes", name_, wanted);
    check(driver.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, wanted),
          fmt::format("give each thread a stack of {} bytes (SHEAF_GPU_STACK_SIZE)", wanted).c_str());
  }
  if (is_recursive) recursion_stack_ = size;
}

void device::raise(CUresult result, const char* action) {
  if (CUresult none = CUDA_SUCCESS; is_sticky(result)) lost_.compare_exchange_strong(none, result);
  if (const CUresult cause = lost_; cause != CUDA_SUCCESS) {
    // The driver reports an overflow as an ordinary bad address.
    const std::string hint =
        recursion_stack_ == 0 || cause == CUDA_ERROR_ASSERT
            ? ""
            : fmt::format(
                  "; if a recursive kernel overflowed its stack of {} bytes, set SHEAF_GPU_STACK_SIZE",
                  recursion_stack_.load());
    fail(abi::status::device_lost, "{} on {}: {}{}; CUDA cannot use the device again in this process",
         cause == CUDA_ERROR_ASSERT ? "an assertion failed in a kernel" : "earlier work faulted", name_,
         error_text(cause), hint);
  }
  fail(status_of(result), "cannot {} on {}: {}", action, name_, error_text(result));
}

} // namespace sheaf::plugin::cuda
