#include "cuda/ranking.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace sheaf::plugin::cuda {
namespace {

// The suffix of an architecture's name trades portability for features.
enum class reach : std::uint8_t { later_gpus, family, one_gpu };

struct architecture {
  std::uint32_t capability;
  reach serves;
};

std::optional<architecture> parse_architecture(std::string_view name) {
  if (!name.starts_with("sm_") && !name.starts_with("compute_")) return std::nullopt;
  std::uint32_t capability = 0;
  const char* end = name.data() + name.size();
  const auto [rest, error] = std::from_chars(name.data() + name.find('_') + 1, end, capability);
  const std::string_view suffix{rest, end};
  if (error != std::errc{}) return std::nullopt;
  if (suffix.empty()) return architecture{capability, reach::later_gpus};
  if (suffix == "f") return architecture{capability, reach::family};
  if (suffix == "a") return architecture{capability, reach::one_gpu};
  return std::nullopt;
}

// CUDA 12.0 took PTX 8.0 and 13.0 took 9.0. Each minor version added one, but for 12.6.
std::uint32_t newest_ptx(int driver_version) {
  const int major = driver_version / 1000;
  const int minor = driver_version % 1000 / 10;
  return static_cast<std::uint32_t>((major - 4) * 10 + minor - (major == 12 && minor >= 6 ? 1 : 0));
}

} // namespace

std::uint32_t rank_image(const abi::image_view& image, std::uint32_t capability, int driver_version) {
  if (image.target != abi::target::cuda || image.format == abi::image_format::elf_object) return 0;
  if (image.format == abi::image_format::fatbin && *image.architecture == '\0') return 1;
  const std::optional<architecture> built_for = parse_architecture(image.architecture);
  if (!built_for || built_for->capability > capability) return 0;

  const bool is_ptx = image.format == abi::image_format::ptx;
  const reach serves = std::max(built_for->serves, is_ptx ? reach::later_gpus : reach::family);
  if (serves == reach::one_gpu && built_for->capability != capability) return 0;
  if (serves == reach::family && built_for->capability / 10 != capability / 10) return 0;
  if (is_ptx && image.isa_version > newest_ptx(driver_version)) return 0;

  // The criteria in order of weight, a field of bits each.
  return (is_ptx ? 1U : 2U) << 28 | built_for->capability << 12 |
         static_cast<std::uint32_t>(built_for->serves) << 10 | (is_ptx ? image.isa_version : 0);
}

} // namespace sheaf::plugin::cuda
