// The answers behind device::get_info.
#include <sycl/device.hpp>
#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <sycl/image.hpp>
#include <sycl/platform.hpp>
#include <sycl/vec.hpp>

#include "backend/device.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"

#include <limits>

namespace sycl {
namespace {

using detail::device_key;

// CUDA's default. The CPU has no buffer to run out of.
constexpr std::uint64_t printf_buffer_bytes = 1024 * 1024;

template <typename Enum> std::uint64_t as_number(Enum value) { return static_cast<std::uint64_t>(value); }

template <typename... Enums> std::vector<std::uint64_t> as_numbers(Enums... values) {
  return {as_number(values)...};
}

// Programs built with Sheaf 0.1 do not say which descriptor they ask for.
constexpr std::string_view unnamed_descriptor = "this descriptor";

[[noreturn]] void refuse_descriptor(const sheaf::backend::device& asked, device_key key,
                                    std::string_view descriptor = unnamed_descriptor) {
  if (key == device_key::opencl_only)
    sheaf::fail(errc::invalid, "{} is only for OpenCL devices, which {} is not", descriptor, asked.name());
  sheaf::fail(errc::feature_not_supported, "{} lacks the aspect that {} needs", asked.name(), descriptor);
}

std::optional<aspect> aspect_needed_for(device_key key) {
  switch (key) {
  case device_key::memory_clock_mhz: return aspect::ext_intel_memory_clock_rate;
  case device_key::memory_bus_width: return aspect::ext_intel_memory_bus_width;
  case device_key::uuid: return aspect::ext_intel_device_info_uuid;
  case device_key::pci_device_id: return aspect::ext_intel_device_id;
  case device_key::pci_address: return aspect::ext_intel_pci_address;
  default: return std::nullopt;
  }
}

// Clang and g++ both end a template's signature with "[... Param = NAME ...]".
std::string_view descriptor_in(std::string_view signature) {
  constexpr std::string_view before = "Param = ";
  const std::size_t start = signature.find(before);
  if (start == std::string_view::npos) return signature;
  signature.remove_prefix(start + before.size());
  return signature.substr(0, signature.find_first_of(";]"));
}

// Programs for NVIDIA cards take a list's first, last or only size for that of their sub-groups. So narrow
// sizes are listed only on request.
std::vector<std::uint64_t> listed_sub_group_sizes() {
  static const bool lists_narrow = sheaf::switch_setting("SHEAF_LIST_NARROW_SUB_GROUPS", false);
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t size = lists_narrow ? 1 : sheaf::abi::sub_group_size; size <= sheaf::abi::sub_group_size;
       size *= 2)
    sizes.push_back(size);
  return sizes;
}

// In the order of the enumeration.
constexpr auto amd_processors = std::to_array<std::string_view>(
    {"gfx700",  "gfx701",  "gfx702",  "gfx703",  "gfx704",  "gfx705",  "gfx801",  "gfx802",  "gfx803",
     "gfx805",  "gfx810",  "gfx900",  "gfx902",  "gfx904",  "gfx906",  "gfx908",  "gfx909",  "gfx90a",
     "gfx90c",  "gfx940",  "gfx941",  "gfx942",  "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx1030",
     "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102",
     "gfx1103", "gfx1150", "gfx1151", "gfx1200", "gfx1201"});

std::uint64_t architecture_of(std::string_view name) {
  using ext::oneapi::experimental::architecture;
  if (name.starts_with("x86")) return as_number(architecture::x86_64);
  if (name.starts_with("sm_")) return sheaf::parse_number(name.substr(3)).value_or(0);
  static_assert(static_cast<std::size_t>(architecture::amd_gpu_gfx700) + amd_processors.size() - 1 ==
                static_cast<std::size_t>(architecture::amd_gpu_gfx1201));
  if (const auto* found = std::ranges::find(amd_processors, name); found != amd_processors.end())
    return as_number(architecture::amd_gpu_gfx700) +
           static_cast<std::uint64_t>(found - amd_processors.begin());
  return as_number(architecture::unknown);
}

// What images of every kind can have. Without textures there are only SYCL 2020's.
std::uint64_t image_extent(std::uint32_t sampled, std::uint32_t unsampled) {
  return sampled != 0 ? std::min(sampled, unsampled) : sheaf::abi::max_grid_extent;
}

} // namespace

void device::check_descriptor(device_key key, const char* query) const {
  const std::optional<aspect> needed = aspect_needed_for(key);
  if (detail::may_be_refused(key) && !(needed && has(*needed)))
    refuse_descriptor(*impl_, key, query != nullptr ? descriptor_in(query) : unnamed_descriptor);
}

std::uint64_t device::number(device_key key) const {
  check_descriptor(key, nullptr);
  const sheaf::abi::device_info& facts = impl_->info();
  const sheaf::abi::texture_limits& textures = facts.textures;
  const auto lanes = [&](std::uint32_t bytes) { return std::max(facts.vector_bytes / bytes, 1U); };
  switch (key) {
  case device_key::no: return 0;
  case device_key::yes: return 1;
  case device_key::type: return as_number(is_cpu() ? info::device_type::cpu : info::device_type::gpu);
  case device_key::has_clusters: return facts.max_cluster_size != 0 ? 1 : 0;
  case device_key::vendor_id: return facts.vendor_id;
  case device_key::compute_units: return facts.compute_units;
  case device_key::dimensions: return sheaf::abi::axes;
  case device_key::max_group_size: return facts.max_group_size;
  case device_key::max_sub_groups: return facts.max_group_size / sheaf::abi::sub_group_size;
  case device_key::max_total_groups: return sheaf::saturated_product(facts.max_group_count);
  case device_key::lanes_of_8_bits: return lanes(1);
  case device_key::lanes_of_16_bits: return lanes(2);
  case device_key::lanes_of_32_bits: return lanes(4);
  case device_key::lanes_of_64_bits: return lanes(8);
  case device_key::clock_mhz: return facts.clock_mhz;
  case device_key::address_bits: return std::numeric_limits<std::uintptr_t>::digits;
  case device_key::global_memory_size: return facts.global_memory_size;
  case device_key::max_argument_size: return facts.max_argument_size;
  case device_key::max_pointer_arguments: return facts.max_argument_size / sizeof(void*);
  case device_key::base_alignment_bits: return std::uint64_t{sheaf::backend::base_alignment} * 8;
  case device_key::cache_type: return as_number(info::global_mem_cache_type::read_write);
  case device_key::cache_line_size: return facts.cache_line_size;
  case device_key::cache_size: return facts.cache_size;
  case device_key::local_memory_type:
    return as_number(is_cpu() ? info::local_mem_type::global : info::local_mem_type::local);
  case device_key::local_memory_size: return facts.local_memory_size;
  case device_key::error_correction: return as_number(facts.has_error_correction);
  case device_key::has_shared_memory: return as_number(facts.has_shared_memory);
  case device_key::reads_pageable_memory: return as_number(facts.reads_pageable_memory);
  case device_key::uses_host_memory: return as_number(facts.uses_host_memory);
  case device_key::timer_resolution: return facts.timer_resolution_ns;
  case device_key::printf_buffer_size: return printf_buffer_bytes;
  case device_key::free_memory: return impl_->query(sheaf::abi::device_query::free_memory);
  case device_key::memory_clock_mhz: return facts.memory_clock_mhz;
  case device_key::memory_bus_width: return facts.memory_bus_width;
  case device_key::pci_device_id: return facts.pci_device;
  case device_key::architecture: return architecture_of(facts.architecture);
  case device_key::max_image_arguments:
    return facts.max_argument_size / sizeof(sampled_image_accessor<vec<float, 4>, 3>);
  case device_key::image_2d_width:
    return image_extent(textures.sampled.plane[0], textures.unsampled.plane[0]);
  case device_key::image_2d_height:
    return image_extent(textures.sampled.plane[1], textures.unsampled.plane[1]);
  case device_key::image_3d_width:
    return image_extent(textures.sampled.volume[0], textures.unsampled.volume[0]);
  case device_key::image_3d_height:
    return image_extent(textures.sampled.volume[1], textures.unsampled.volume[1]);
  case device_key::image_3d_depth:
    return image_extent(textures.sampled.volume[2], textures.unsampled.volume[2]);
  case device_key::image_row_length:
    return image_extent(textures.sampled.line[0], textures.unsampled.line[0]);
  case device_key::image_layers:
    return std::min(textures.sampled.layered_plane[2], textures.unsampled.layered_plane[2]);
  case device_key::image_pitch_alignment: return textures.pitch_alignment;
  case device_key::image_pitch: return textures.max_row_pitch;
  case device_key::pitched_image_width: return textures.rows[0];
  case device_key::pitched_image_height: return textures.rows[1];
  case device_key::anisotropy: return static_cast<std::uint64_t>(textures.max_anisotropy);
  default: refuse_descriptor(*impl_, key);
  }
}

std::vector<std::uint64_t> device::numbers(device_key key) const {
  check_descriptor(key, nullptr);
  const sheaf::abi::device_info& facts = impl_->info();
  switch (key) {
  case device_key::no: return {};
  case device_key::max_group_extent:
    return {std::begin(facts.max_group_extent), std::end(facts.max_group_extent)};
  case device_key::max_group_count:
    return {std::begin(facts.max_group_count), std::end(facts.max_group_count)};
  case device_key::sub_group_sizes: return listed_sub_group_sizes();
  case device_key::fp_config:
  case device_key::single_fp_config: {
    using enum info::fp_config;
    auto list = as_numbers(denorm, inf_nan, round_to_nearest, round_to_zero, round_to_inf, fma);
    if (key == device_key::single_fp_config) list.push_back(as_number(correctly_rounded_divide_sqrt));
    return list;
  }
  case device_key::memory_orders:
    return as_numbers(memory_order::relaxed, memory_order::acquire, memory_order::release,
                      memory_order::acq_rel, memory_order::seq_cst);
  case device_key::memory_scopes:
    return as_numbers(memory_scope::work_item, memory_scope::sub_group, memory_scope::work_group,
                      memory_scope::device, memory_scope::system);
  case device_key::aspects:
  case device_key::aspects_but_image: {
    std::vector<std::uint64_t> list;
    for (unsigned value = 0; value < sheaf::backend::aspect_names.size(); ++value)
      if (has(static_cast<aspect>(value))) list.push_back(value);
    if (key == device_key::aspects_but_image) std::erase(list, as_number(aspect::image));
    return list;
  }
  case device_key::uuid: return {std::begin(facts.uuid), std::end(facts.uuid)};
  default: refuse_descriptor(*impl_, key);
  }
}

std::string device::answer(device_key key, std::string* /*type*/) const {
  const sheaf::abi::device_info& facts = impl_->info();
  switch (key) {
  case device_key::name: return facts.name;
  case device_key::vendor: return facts.vendor;
  case device_key::driver_version: return facts.driver_version;
  case device_key::version: return facts.version;
  case device_key::pci_address:
    return fmt::format("{:04x}:{:02x}:{:02x}.0", facts.pci_domain, facts.pci_bus, facts.pci_device);
  default: refuse_descriptor(*impl_, key);
  }
}

platform device::answer(device_key /*key*/, platform* /*type*/) const { return get_platform(); }

device device::answer(device_key /*key*/, device* /*type*/) const {
  sheaf::fail(errc::invalid, "{} is not a sub-device, so it has no parent", impl_->name());
}

} // namespace sycl
