// What --sheaf-check looks for, in one share of a launch. A finding is thrown as a kernel_fault.
#pragma once

#include "cpu/race_detector.hpp"
#include "cpu/running_item.hpp"

#include <array>

namespace sheaf::plugin::cpu {

class kernel_checks {
public:
  kernel_checks(const abi::debug_kernel& kernel, const abi::cpu_work& work);

  // From the scheduler. `first` is the rank of the first lane, and `due` has a bit for each that goes on.
  void start_group() { races_.order_all(); }
  void give_turn(const abi::cpu_item& item, std::uint32_t rank);
  void pass_group_barrier(std::span<const fiber> group);
  void pass_lane_barrier(std::span<const fiber> lanes, std::uint32_t first, std::uint32_t due);

  // From the running item.
  void enter(const abi::debug_site* site) { places_[rank_] = places_[rank_]->to(site); }
  void leave() { places_[rank_] = places_[rank_]->caller(); }
  void check_index(std::size_t index, std::size_t extent, int dimension) const;
  void check_access(const void* address, std::size_t size, std::uint32_t kinds, const abi::debug_site* site,
                    bool is_local);
  void note_fence(bool acquires, bool releases);

  // One fiber runs all items of a hierarchical kernel's group. The ids are as the user sees them.
  void start_scope_item(std::size_t rank, const std::size_t* local, const std::size_t* group);
  void cross_scope();

private:
  using id = std::array<std::uint64_t, abi::axes>; // by axis

  bool is_hierarchical() const { return (kernel_.flags & abi::debug_is_hierarchical) != 0; }
  std::optional<std::uint32_t> actor() const { return is_hierarchical() ? scope_item_ : rank_; }
  std::string spelled(const id& by_axis) const;
  std::string name_of(std::uint32_t rank) const;
  std::string running_name() const;
  [[noreturn]] void report_barrier(std::string_view group, std::uint32_t waiting, std::uint32_t absent,
                                   item_state state) const;

  const abi::debug_kernel& kernel_;
  const abi::cpu_work& work_;
  call_path start_;
  std::vector<call_path*> places_; // by rank
  race_detector races_;
  const abi::cpu_item* item_ = nullptr;
  std::uint32_t rank_ = 0;

  std::optional<std::uint32_t> scope_item_;
  std::vector<id> scope_ids_; // by rank
  id scope_group_{};
};

} // namespace sheaf::plugin::cpu
