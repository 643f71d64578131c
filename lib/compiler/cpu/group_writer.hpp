// Writes the entry of a kernel that has been cut at its barriers: the loop over groups, and an item's way
// through a region. A subclass says which items run which region when.
#pragma once

#include "compiler/cpu/lower.hpp"
#include "compiler/cpu/regions.hpp"

namespace sheaf::compiler::cpu {

class group_writer {
public:
  group_writer(llvm::Function& body, const container::kernel& kernel, const cut_kernel& cut);
  virtual ~group_writer() = default;

  // Writes the entry, and erases the body that it was made from.
  llvm::Function& write();

protected:
  virtual void write_regions() = 0;
  // The running item has reached the barrier before region `next`, or finished().
  virtual void note_next_region(std::size_t next) = 0;

  // Call begin_region and end_region around the code that runs a region, which calls write_item once.
  item_loop begin_region(const region& part);
  void end_region();
  // Copies the region's blocks, to run them for the item at `local_id_`.
  void write_item(const region& part, const item_loop& items);
  // The same as a function of its own. Its first argument, which is left out of the list, is the item's x.
  std::pair<llvm::Function*, llvm::SmallVector<llvm::Value*>> outline_item(const region& part,
                                                                           const item_loop& items);

  [[nodiscard]] std::size_t finished() const { return cut_.regions.size(); }
  llvm::BasicBlock* new_block() { return llvm::BasicBlock::Create(build_.getContext(), "", &entry_); }
  llvm::AllocaInst* new_variable(llvm::Type* type);
  llvm::Value* size_along(unsigned axis);

  const container::kernel& kernel_;
  const cut_kernel& cut_;
  builder build_;
  std::array<llvm::Value*, abi::axes> local_id_{};

private:
  // A value that is the same for all items is kept once. Within a region, items read `before` and write
  // `after`, so that no item starts from what an earlier item computed.
  struct uniform_variable {
    llvm::AllocaInst* before;
    llvm::AllocaInst* after;
  };

  void write_group(llvm::Value* linear);
  void finish_block(llvm::BasicBlock& block, const item_loop& items);
  llvm::Value* describe_item(builder& build);
  llvm::Value* private_element(const carried_value& value);
  void restore(std::size_t index);
  void leave_for(std::size_t next);

  llvm::Function& body_;
  llvm::Function& entry_;
  llvm::Value* work_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> variables_; // the entry's copies of the body's
  llvm::DenseSet<const llvm::Value*> slots_;
  llvm::DenseSet<const llvm::Value*> written_slots_; // by the region being written
  std::vector<uniform_variable> uniforms_;
  std::array<llvm::Value*, abi::axes> group_id_{};
  llvm::AllocaInst* item_record_ = nullptr; // a cpu_item, for calls
};

// Every region is a loop over all items, which can be vectorised. All barriers must be uniform. Returns
// false, and leaves no entry, if a region that joins lanes cannot be widened.
bool write_as_loops(llvm::Function& body, const container::kernel& kernel, const cut_kernel& cut,
                    entry_style style);

// Each item keeps its own place, and the lanes of a sub-group take turns.
void write_in_turns(llvm::Function& body, const container::kernel& kernel, const cut_kernel& cut);

} // namespace sheaf::compiler::cpu
