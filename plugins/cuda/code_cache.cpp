#include "cuda/code_cache.hpp"

#include "common/disk_cache.hpp"
#include "cuda/image.hpp"

namespace sheaf::plugin::cuda {
namespace {

const disk_cache& users_cache() {
  static const auto& cache = *new disk_cache{disk_cache::from_settings()};
  return cache;
}

std::string whole_key(const device& gpu, std::string_view key) {
  const abi::device_info& facts = *gpu.describe();
  return fmt::format("{} {} {}\n{}", facts.architecture, facts.driver_version, driver.version, key);
}

} // namespace

std::optional<std::string> recall(const device& gpu, std::string_view key) {
  return users_cache().find(whole_key(gpu, key));
}

void remember(const device& gpu, std::string_view key, std::string_view value) {
  users_cache().store(whole_key(gpu, key), value);
}

std::string compile_or_recall(device& gpu, const std::string& ptx, std::string_view what) {
  if (auto known = recall(gpu, ptx)) return std::move(*known);
  const context_guard guard{gpu};
  std::string cubin = compile_to_cubin(gpu, ptx);
  log("compiled {} of {} lines of PTX", what, std::ranges::count(ptx, '\n'));
  remember(gpu, ptx, cubin);
  return cubin;
}

} // namespace sheaf::plugin::cuda
