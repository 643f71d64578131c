#include "compiler/cpu/group_writer.hpp"

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

// A group is a state machine: run a region for all items, then go to the region that they all chose.
class loop_writer final : public group_writer {
public:
  using group_writer::group_writer;

private:
  void write_regions() override {
    chosen_region_ = new_variable(build_.getInt32Ty());
    for (std::size_t state = 0; state <= finished(); ++state) states_.push_back(new_block());
    build_.CreateBr(states_.front());
    for (const auto& [index, part] : enumerate(cut_.regions)) {
      build_.SetInsertPoint(states_[index]);
      write_region(part);
    }
    build_.SetInsertPoint(states_.back());
  }

  void write_region(const region& part) {
    next_regions_.clear();
    write_item_loops(part, begin_region(part), kernel_.dimensions - 1);
    end_region();
    if (next_regions_.empty()) next_regions_.insert(finished());
    SwitchInst* choice = build_.CreateSwitch(build_.CreateLoad(build_.getInt32Ty(), chosen_region_),
                                             states_[next_regions_.front()]);
    for (const std::size_t next : drop_begin(next_regions_))
      choice->addCase(build_.getInt32(next), states_[next]);
  }

  void write_item_loops(const region& part, const item_loop& items, unsigned axis) {
    Instruction* back_edge = emit_loop(build_, build_.getInt64(0), size_along(axis), [&](Value* id) {
      local_id_[axis] = id;
      if (axis == 0)
        write_item(part, items);
      else
        write_item_loops(part, items, axis - 1);
    });
    if (axis == 0)
      items.finish(*back_edge, true);
    else
      keep_rolled(*back_edge);
  }

  void note_next_region(std::size_t next) override {
    next_regions_.insert(next);
    build_.CreateStore(build_.getInt32(next), chosen_region_);
  }

  AllocaInst* chosen_region_ = nullptr;
  std::vector<BasicBlock*> states_;             // a block for each region, then one for the group's end
  SmallSetVector<std::size_t, 4> next_regions_; // of the region being written
};

} // namespace

void write_as_loops(Function& body, const container::kernel& kernel, const cut_kernel& cut) {
  loop_writer(body, kernel, cut).write();
}

} // namespace sheaf::compiler::cpu
