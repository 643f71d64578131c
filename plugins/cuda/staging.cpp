#include "cuda/staging.hpp"

#include "cuda/memory.hpp"
#include "support/arithmetic.hpp"

#include <sched.h>

#include <cstring>
#include <future>
#include <map>
#include <optional>
#include <vector>

namespace sheaf::plugin::cuda {
namespace {

// A smaller copy would not repay pinning the buffers and starting the threads.
constexpr std::uint64_t smallest_staged_copy = 32 * mebibyte;
constexpr std::uint64_t stage_size = 2 * mebibyte;
constexpr int most_lanes = 6;

// What one thread copies through. Kept as long as its device.
struct staging_lane {
  owned_stream stream;
  void* buffer = nullptr;
};

struct device_lanes {
  std::mutex in_use;
  std::vector<staging_lane> lanes;
};

device_lanes& lanes_of(device& gpu) {
  static std::mutex mutex;
  static auto& all = *new std::map<device*, device_lanes>;
  const std::lock_guard lock{mutex};
  return all[&gpu];
}

// As many as there are processors and pinned memory for.
void add_lanes(device& gpu, std::vector<staging_lane>& lanes) {
  cpu_set_t allowed{};
  const int wanted = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : most_lanes;
  for (int count = std::min(wanted, most_lanes); count > 0; --count) {
    staging_lane added{gpu.make_stream()};
    if (driver.cuMemHostAlloc(&added.buffer, stage_size, 0) != CUDA_SUCCESS) return;
    lanes.push_back(std::move(added));
  }
}

// Nothing for pageable memory.
std::optional<abi::memory_kind> kind_of(CUdeviceptr address) {
  abi::pointer_info found{};
  if (find_memory(reinterpret_cast<void*>(address), &found) != abi::status::ok) return std::nullopt;
  return found.kind;
}

void copy_stage(device& gpu, const staging_lane& lane, CUdeviceptr to, CUdeviceptr from, std::size_t size,
                bool is_upload) {
  const CUdeviceptr pinned = device_pointer(lane.buffer);
  if (is_upload) std::memcpy(lane.buffer, reinterpret_cast<void*>(from), size);
  gpu.check(driver.cuMemcpyAsync(is_upload ? to : pinned, is_upload ? pinned : from, size, lane.stream.get()),
            "copy memory");
  gpu.check(driver.cuStreamSynchronize(lane.stream.get()), "copy memory");
  if (!is_upload) std::memcpy(reinterpret_cast<void*>(to), lane.buffer, size);
}

} // namespace

bool copy_in_stages(device& gpu, const copy_operation& copy, CUstream stream) {
  const std::uint64_t size = copy.WidthInBytes;
  if (size < smallest_staged_copy || !is_linear(copy)) return false;
  const std::optional source = kind_of(copy.srcDevice);
  const std::optional destination = kind_of(copy.dstDevice);
  const bool is_upload = !source;
  if (source.has_value() == destination.has_value() ||
      (is_upload ? destination : source) != abi::memory_kind::device)
    return false;

  gpu.check(driver.cuStreamSynchronize(stream), "wait for work");
  auto& [in_use, lanes] = lanes_of(gpu);
  const std::unique_lock lock{in_use, std::try_to_lock};
  if (!lock) return false;
  if (lanes.empty()) add_lanes(gpu, lanes);
  if (lanes.size() < 2) return false;

  std::atomic<std::uint64_t> next{0};
  const auto copy_stages = [&](const staging_lane& lane) {
    const context_guard guard{gpu};
    for (std::uint64_t offset = 0; (offset = next.fetch_add(stage_size)) < size;)
      copy_stage(gpu, lane, copy.dstDevice + offset, copy.srcDevice + offset,
                 std::min(stage_size, size - offset), is_upload);
  };
  std::vector<std::future<void>> helpers; // joined however this scope ends
  for (std::size_t lane = 1; lane < lanes.size(); ++lane)
    helpers.push_back(
        std::async(std::launch::async | std::launch::deferred, copy_stages, std::cref(lanes[lane])));
  copy_stages(lanes.front());
  for (std::future<void>& helper : helpers) helper.get();
  return true;
}

} // namespace sheaf::plugin::cuda
