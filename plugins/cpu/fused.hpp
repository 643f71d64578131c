// Several commands as one launch. It needs no new code: all of them run on one tile of items, which stays in
// the nearest cache, before the next tile is taken.
#pragma once

#include "cpu/launch.hpp"

#include <sheaf/fusion.hpp>

#include <optional>

namespace sheaf::plugin::cpu {

class fused final : public abi::fused_object, public launchable {
public:
  static void create(abi::device_object* owner, const abi::fused_description* description,
                     abi::fused_object** result);
  explicit fused(const abi::fused_description& description);
  void load(bool may_wait, abi::launch_command* launch);

  void check(const abi::launch_command& /*launch*/) const override {} // its stages were checked
  void run(const abi::launch_command& launch, origin from) override;

private:
  // A kernel can be cut only between `granule` items, which are `units` of what its entry counts.
  struct stage {
    abi::command command;
    std::uint64_t items;
    std::uint64_t granule = 1, units = 1;
    std::uint32_t element_size = 0; // of a fill or a copy
  };

  void add(const abi::fused_stage& given, const abi::fused_description& description);
  void keep(const void*& borrowed, std::size_t size);
  static void run_items(const stage& part, std::uint64_t begin, std::uint64_t end);
  void run_tiles(std::uint64_t begin, std::uint64_t end) const;
  void run_reduction(const abi::launch_command& launch, origin from);

  struct alignas(abi::max_argument_alignment) argument_room {
    std::byte bytes[abi::max_argument_alignment];
  };
  std::vector<std::vector<argument_room>> kept_;
  std::vector<stage> stages_;
  std::optional<abi::launch_command> reduction_; // follows the stages
  std::uint64_t items_ = 0, granule_ = 1, tile_ = 1;
  bool has_phases_ = false;
};

} // namespace sheaf::plugin::cpu
