// The one CPU device: the processors that this process may run on.
#pragma once

#include "common/table.hpp"

#include <string>
#include <vector>

namespace sheaf::plugin::cpu {

inline constexpr std::uint32_t local_memory_size = 256 * 1024;

class device : public abi::device_object {
public:
  static device& instance();
  static void list(abi::device_object* const** devices, std::uint32_t* count);

  const abi::device_info* describe() const { return &info_; }
  void query(abi::device_query query, std::uint64_t* answer) const;
  std::uint32_t rank(const abi::image_view* image) const;

  // The system's numbers of the processors. A quota or a setting may give fewer or more compute units.
  const std::vector<unsigned>& processors() const { return processors_; }

private:
  device();

  std::vector<unsigned> processors_;
  std::uint32_t level_; // of the instruction set: 1 for x86-64 to 4 for x86-64-v4
  std::string name_, vendor_;
  abi::device_info info_{};
};

} // namespace sheaf::plugin::cpu
