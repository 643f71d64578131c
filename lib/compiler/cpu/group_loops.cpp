#include "compiler/cpu/group_writer.hpp"
#include "compiler/cpu/wide/lanes.hpp"
#include "compiler/cpu/wide/widen.hpp"

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

// A group is a state machine: run a region for all items, then go to the region that they all chose.
class loop_writer final : public group_writer {
public:
  loop_writer(Function& body, const container::kernel& kernel, const cut_kernel& cut, entry_style style)
      : group_writer(body, kernel, cut), style_(style) {}

  [[nodiscard]] bool is_complete() const { return is_complete_; }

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
    if (axis == 0 && style_ >= entry_style::wide) return write_wide_row(part, items);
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

  void write_wide_row(const region& part, const item_loop& items) {
    const auto [item, others] = outline_item(part, items);
    const auto arguments_at = [&, &rest = others](Value* x) {
      SmallVector<Value*> arguments{x};
      arguments.append(rest);
      return arguments;
    };
    const auto widened = is_complete_ ? wide::widen_item(*item, row()) : std::nullopt;
    Value* size = size_along(0);
    Value* done = build_.getInt64(0);
    if (widened) done = wide::write_wide_loop(build_, *widened, done, size, arguments_at);
    if (!widened && any_of(instructions(*item), wide::joins_lanes)) is_complete_ = false;
    if (!is_complete_ || (widened && style_ == entry_style::whole_rows)) return item->eraseFromParent();
    emit_if(build_, build_.CreateICmpULT(done, size), [&, code = item] {
      items.finish(*emit_loop(build_, done, size,
                              [&](Value* x) { items.add(*build_.CreateCall(code, arguments_at(x))); }),
                   true);
    });
  }

  [[nodiscard]] wide::item_row row() const {
    const std::uint32_t required = kernel_.required_group_size[0];
    return {0, true, required != 0 ? required : abi::max_group_size,
            required == 0 && kernel_.dimensions > 1 && style_ != entry_style::whole_rows};
  }

  void note_next_region(std::size_t next) override {
    next_regions_.insert(next);
    build_.CreateStore(build_.getInt32(next), chosen_region_);
  }

  entry_style style_;
  bool is_complete_ = true;
  AllocaInst* chosen_region_ = nullptr;
  std::vector<BasicBlock*> states_;             // a block for each region, then one for the group's end
  SmallSetVector<std::size_t, 4> next_regions_; // of the region being written
};

} // namespace

bool write_as_loops(Function& body, const container::kernel& kernel, const cut_kernel& cut,
                    entry_style style) {
  loop_writer writer(body, kernel, cut, style);
  Function& entry = writer.write();
  if (!writer.is_complete()) entry.eraseFromParent();
  return writer.is_complete();
}

} // namespace sheaf::compiler::cpu
