// Finds accesses of two items of a group that nothing orders. It knows only what has happened since the last
// barrier of the whole group; barriers of sub-groups, atomics and fences are followed with vector clocks.
#pragma once

#include "cpu/call_path.hpp"

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace sheaf::plugin::cpu {

class race_detector {
public:
  struct access {
    const call_path* place;
    std::uint32_t item;
    std::uint32_t kinds; // of abi::debug_access
  };

  explicit race_detector(std::size_t items) : items_(items) {}

  void order_all();
  void order(std::span<const std::uint32_t> items);
  void note_fence(std::uint32_t item, bool acquires, bool releases);
  // An atomic operation on any memory: call these before and after note_access.
  void before_atomic(const void* address, const access& made);
  void after_atomic(const void* address, const access& made);

  // Returns an earlier access that races with this one.
  std::optional<access> note_access(const void* address, std::size_t size, const access& made);

private:
  // For each item, the latest of its times that is known to be over. Null knows nothing.
  using clock = std::shared_ptr<const std::vector<std::uint32_t>>;
  struct item_clocks {
    std::uint32_t time = 1;
    clock known;
    clock seen;   // by relaxed loads, for the next fence to acquire
    clock fenced; // at the latest release fence, for relaxed stores to release
  };
  struct record {
    access made;
    std::uint32_t time;
    std::uint8_t bytes; // a bit for each of the word's
  };

  static clock join(const clock& one, const clock& other);
  clock release(std::uint32_t item);
  bool precedes(const record& earlier, std::uint32_t item) const;
  std::optional<access> note_in_word(std::vector<record>& records, const record& added) const;

  std::vector<item_clocks> items_;
  bool has_clocks_ = false; // whether any of those has left its first state
  std::unordered_map<std::uintptr_t, std::vector<record>> words_;
  std::unordered_map<const void*, clock> released_;
};

} // namespace sheaf::plugin::cpu
