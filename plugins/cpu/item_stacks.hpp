// A stack for each item of a debug form that has started and not ended. A debugger tells items apart by the
// addresses of their frames, and AddressSanitizer's marks stay with the frames.
#pragma once

#include "cpu/mapping.hpp"

#include <memory>
#include <vector>

namespace sheaf::plugin::cpu {

class item_stack {
public:
  static constexpr std::size_t size = std::size_t{16} << 20;

  item_stack();
  ~item_stack();

  std::byte* top() const { return pages_.data() + pages_.size(); }
  bool holds(const void* address) const { return address >= top() - size && address < top(); }
  bool guards(const void* address) const { return address >= pages_.data() && address < top() - size; }
  // For an item that will never return.
  void drop_frames() const;

  void* context = nullptr; // of the suspended item; null while it runs

private:
  mapping pages_;
};

// Belongs to one thread, which keeps its stacks for the next launch.
class item_stacks {
public:
  item_stack& take();
  void give_back(item_stack& stack) { free_.push_back(&stack); }

private:
  std::vector<std::unique_ptr<item_stack>> all_;
  std::vector<item_stack*> free_;
};

// While it lives, AddressSanitizer expects this thread on that stack too.
class stack_visit {
public:
  explicit stack_visit(const item_stack& stack);
  stack_visit(const stack_visit&) = delete;
  stack_visit& operator=(const stack_visit&) = delete;
  ~stack_visit();

private:
  void* fake_stack_ = nullptr;
};

} // namespace sheaf::plugin::cpu
