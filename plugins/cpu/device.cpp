#include "cpu/device.hpp"

#include "common/allocation.hpp"
#include "cpu/textures.hpp"
#include "support/arithmetic.hpp"
#include "support/settings.hpp"

#include <cpuid.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>

namespace sheaf::plugin::cpu {
namespace {

constexpr std::array architectures{"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
constexpr std::array vector_bytes{16U, 16U, 32U, 64U};
constexpr std::uint64_t max_threads = 4096;

struct cpuid_leaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  explicit cpuid_leaf(unsigned leaf) { __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx); }
};

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

std::uint32_t instruction_set_level() {
  const cpuid_leaf basic{1};
  const cpuid_leaf structured{7};
  const cpuid_leaf extended{0x80000001};
  if (!has_all(basic.ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B) ||
      !has_all(extended.ecx, bit_LAHF_LM))
    return 1;
  // The built-in also asks whether the system saves the wider registers.
  if (!__builtin_cpu_supports("avx2") || !has_all(basic.ecx, bit_FMA | bit_F16C | bit_MOVBE) ||
      !has_all(structured.ebx, bit_BMI | bit_BMI2) || !has_all(extended.ecx, bit_LZCNT))
    return 2;
  if (!__builtin_cpu_supports("avx512f") ||
      !has_all(structured.ebx, bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL))
    return 3;
  return 4;
}

std::vector<unsigned> allowed_processors() {
  std::array<cpu_set_t, 8> mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return {0};
  std::vector<unsigned> processors;
  for (unsigned processor = 0; processor < mask.size() * CPU_SETSIZE; ++processor)
    if (CPU_ISSET_S(processor, sizeof mask, mask.data())) processors.push_back(processor);
  return processors;
}

// A container may see every processor of its host, yet be given the time of a few.
std::uint64_t processor_quota() {
  std::uint64_t quota = 0;
  std::uint64_t period = 0;
  std::ifstream{"/sys/fs/cgroup/cpu.max"} >> quota >> period;
  return quota != 0 && period != 0 ? divide_up(quota, period) : std::numeric_limits<std::uint64_t>::max();
}

// The value in the first line of `file` that reads "key : value".
std::string system_fact(const char* file, std::string_view key, const char* otherwise) {
  std::ifstream lines{file};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    if (value != std::string::npos) return line.substr(value);
  }
  return otherwise;
}

std::uint64_t leading_number(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

std::uint64_t system_number(int name) { return static_cast<std::uint64_t>(std::max(sysconf(name), 0L)); }

std::uint32_t pci_vendor_id(std::string_view vendor) {
  if (vendor == "GenuineIntel") return 0x8086;
  return vendor == "AuthenticAMD" ? 0x1022 : 0;
}

} // namespace

device::device()
    : processors_{allowed_processors()},
      level_{std::min<std::uint32_t>(
          instruction_set_level(),
          number_setting("SHEAF_CPU_LEVEL", architectures.size(), 1, architectures.size()))},
      name_{system_fact("/proc/cpuinfo", "model name", "x86-64 processor")},
      vendor_{system_fact("/proc/cpuinfo", "vendor_id", "unknown")} {
  info_.type = abi::device_type::cpu;
  info_.vendor_id = pci_vendor_id(vendor_);
  info_.name = name_.c_str();
  info_.vendor = vendor_.c_str();
  info_.driver_version = SHEAF_VERSION;
  info_.version = info_.architecture = architectures[level_ - 1];
  const std::array<unsigned, 4> identity{info_.vendor_id, cpuid_leaf{1}.eax, level_, 0};
  std::memcpy(info_.uuid, identity.data(), sizeof info_.uuid);

  info_.compute_units = static_cast<std::uint32_t>(
      number_setting("SHEAF_CPU_THREADS", std::min(processors_.size(), processor_quota()), 1, max_threads));
  info_.max_items_per_compute_unit = info_.max_group_size = abi::max_group_size;
  info_.clock_mhz = static_cast<std::uint32_t>(leading_number(system_fact("/proc/cpuinfo", "cpu MHz", "0")));
  info_.vector_bytes = vector_bytes[level_ - 1];
  std::ranges::fill(info_.max_group_extent, abi::max_group_size);
  std::ranges::fill(info_.max_group_count, std::numeric_limits<std::int64_t>::max());

  info_.global_memory_size = host_memory_size();
  info_.cache_size = std::max(system_number(_SC_LEVEL3_CACHE_SIZE), system_number(_SC_LEVEL2_CACHE_SIZE));
  info_.cache_line_size = (cpuid_leaf{1}.ebx >> 8 & 0xff) * 8;
  info_.local_memory_size = local_memory_size;
  info_.max_argument_size = abi::max_argument_size;
  info_.timer_resolution_ns = 1;
  info_.uses_host_memory = info_.reads_pageable_memory = info_.has_host_atomics = true;
  info_.has_shared_memory = info_.has_concurrent_shared_memory = info_.has_virtual_memory = true;
  info_.textures = software_texture_limits();
}

device& device::instance() {
  static device& only = *new device; // never destroyed: handles outlive static destructors
  return only;
}

void device::list(abi::device_object* const** devices, std::uint32_t* count) {
  static abi::device_object* const only = &instance();
  *devices = &only;
  *count = 1;
}

void device::query(abi::device_query query, std::uint64_t* answer) const {
  switch (query) {
  case abi::device_query::free_memory:
    *answer = std::min(info_.global_memory_size,
                       leading_number(system_fact("/proc/meminfo", "MemAvailable", "0")) * kibibyte);
    break;
  case abi::device_query::native_device:
  case abi::device_query::native_context: *answer = 0; break; // there are no native handles
  default: fail_unknown(query);
  }
}

std::uint32_t device::rank(const abi::image_view* image) const {
  if (image->target != abi::target::cpu || image->format != abi::image_format::elf_object) return 0;
  for (std::uint32_t level = 1; level <= level_; ++level)
    if (std::string_view{image->architecture} == architectures[level - 1]) return level;
  return 0;
}

} // namespace sheaf::plugin::cpu
