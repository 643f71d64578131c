#include "compiler/builtins.hpp"
#include "compiler/cpu/lower.hpp"
#include "compiler/cpu/regions.hpp"

#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace sheaf::compiler::cpu {

using namespace llvm;
using abi::cpu_work;

namespace {

// Regions overlap, so a kernel with very many barriers could grow with their square.
constexpr std::size_t most_barriers = 512;

bool can_run_as_loops(Function& body, const StringSet<>& imports) {
  const uniformity analysis(body);
  std::size_t barriers = 0;
  for (const Instruction& instruction : instructions(body)) {
    if (is_barrier(instruction) &&
        (analysis.diverges(*instruction.getParent()) || ++barriers > most_barriers))
      return false;
    // A function that is not inlined may hold a barrier, or ask which item it is.
    if (const auto* call = dyn_cast<CallInst>(&instruction))
      if (const Function* callee = call->getCalledFunction();
          callee && (!callee->isDeclaration() || imports.contains(callee->getName())))
        return false;
  }
  return true;
}

// The entry loops over groups. Within one it is a state machine: run a region for all items, then go
// to the region that they all chose.
class group_writer {
public:
  group_writer(Function& body, const container::kernel& kernel, const cut_kernel& cut)
      : body_(body), kernel_(kernel), cut_(cut), build_(body.getContext()),
        entry_(begin_entry(build_, body, kernel)), work_(entry_.getArg(1)) {}

  void write() {
    for (Instruction& instruction : instructions(body_))
      if (isa<AllocaInst>(instruction)) variables_[&instruction] = build_.Insert(instruction.clone());
    for (const carried_value& value : cut_.values) {
      const auto variable = [&] {
        return value.private_offset ? nullptr : build_.CreateAlloca(type_of(value));
      };
      uniforms_.push_back({variable(), variable()});
      slots_.insert(value.slot);
    }
    chosen_region_ = build_.CreateAlloca(build_.getInt32Ty());

    Value* begin = work_number(build_, work_, offsetof(cpu_work, begin));
    Value* end = work_number(build_, work_, offsetof(cpu_work, end));
    emit_if(build_, build_.CreateICmpULT(begin, end),
            [&] { emit_loop(build_, begin, end, [&](Value* group) { write_group(group); }); });
    build_.CreateRetVoid();
    replace_calls(entry_, work_query, [&](builder&, CallInst&) { return work_; });
    body_.eraseFromParent();
  }

private:
  // Items read `before` and write `after`, so that none sees what an earlier one computed.
  struct uniform_variable {
    AllocaInst* before;
    AllocaInst* after;
  };

  static Type* type_of(const carried_value& value) { return value.slot->getAllocatedType(); }
  [[nodiscard]] std::size_t finished() const { return cut_.regions.size(); }
  BasicBlock* new_block() { return BasicBlock::Create(build_.getContext(), "", &entry_); }

  void write_group(Value* linear) {
    group_id_.fill(build_.getInt64(0));
    for (unsigned axis = 0; axis + 1 < kernel_.dimensions; ++axis) {
      Value* count = work_number(build_, work_, offsetof(cpu_work, extent), axis);
      group_id_[axis] = build_.CreateURem(linear, count);
      linear = build_.CreateUDiv(linear, count);
    }
    group_id_[kernel_.dimensions - 1] = linear;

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
    written_slots_.clear();
    SmallVector<std::reference_wrapper<const Instruction>> code;
    for (const BasicBlock* block : part.blocks)
      for (const Instruction& instruction : *block)
        if (const Value* address = getLoadStorePointerOperand(&instruction); !slots_.contains(address))
          code.emplace_back(instruction);
        else if (isa<StoreInst>(instruction))
          written_slots_.insert(address);

    local_id_.fill(build_.getInt64(0));
    write_item_loops(part, item_loop(build_.getContext(), code), kernel_.dimensions - 1);

    for (const auto& [value, uniform] : zip(cut_.values, uniforms_))
      if (uniform.after && written_slots_.contains(value.slot))
        build_.CreateStore(build_.CreateLoad(type_of(value), uniform.after), uniform.before);
    if (next_regions_.empty()) next_regions_.insert(finished());
    SwitchInst* choice = build_.CreateSwitch(build_.CreateLoad(build_.getInt32Ty(), chosen_region_),
                                             states_[next_regions_.front()]);
    for (const std::size_t next : drop_begin(next_regions_))
      choice->addCase(build_.getInt32(next), states_[next]);
  }

  void write_item_loops(const region& part, const item_loop& items, unsigned axis) {
    const std::uint32_t required = kernel_.required_group_size[axis];
    Value* size = required != 0 ? build_.getInt64(required) : group_size(build_, work_, axis);
    Instruction* back_edge = emit_loop(build_, build_.getInt64(0), size, [&](Value* id) {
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

  void write_item(const region& part, const item_loop& items) {
    BasicBlock* first = build_.GetInsertBlock();
    for (const std::size_t index : part.live_values) restore(index);

    ValueToValueMapTy copies;
    copies[body_.getArg(0)] = entry_.getArg(0);
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : part.blocks) {
      BasicBlock* copy = blocks.emplace_back(CloneBasicBlock(block, copies, "", &entry_));
      for (Instruction& instruction : make_early_inc_range(*copy))
        if (auto* phi = dyn_cast<PHINode>(&instruction))
          phi->removeIncomingValueIf(
              [&](unsigned i) { return !part.blocks.contains(phi->getIncomingBlock(i)); }, false);
        else if (isa<AllocaInst>(instruction))
          instruction.eraseFromParent();
      copies[block] = copy;
    }
    for (const auto& [original, variable] : variables_) copies[original] = variable;
    build_.CreateBr(blocks.front());

    BasicBlock* item_done = new_block();
    for (const auto& [original, copy] : zip(part.blocks, blocks)) {
      const auto barrier = cut_.region_starting_at.find(original->getSingleSuccessor());
      if (barrier != cut_.region_starting_at.end() || isa<ReturnInst>(original->getTerminator())) {
        copy->getTerminator()->eraseFromParent();
        build_.SetInsertPoint(copy);
        leave_for(barrier == cut_.region_starting_at.end() ? finished() : barrier->second);
        build_.CreateBr(item_done);
      }
    }
    remapInstructionsInBlocks(blocks, copies);

    blocks.push_back(first);
    for (BasicBlock* block : blocks) finish_block(*block, items);
    build_.SetInsertPoint(item_done);
  }

  void finish_block(BasicBlock& block, const item_loop& items) {
    for (Instruction& instruction : make_early_inc_range(block)) {
      const StringRef callee = callee_name(instruction);
      if (callee != builtin::local_id && callee != builtin::group_id) {
        items.add(instruction);
        continue;
      }
      const auto& ids = callee == builtin::local_id ? local_id_ : group_id_;
      builder build(&instruction);
      replace_instruction(instruction, select_axis(build, instruction.getOperand(0),
                                                   [&](unsigned axis) { return ids[axis]; }));
    }
  }

  Value* private_element(const carried_value& value) {
    Value* array = private_array(build_, *value.private_offset);
    return build_.CreateInBoundsGEP(stored_type(type_of(value)), array, linear_local_id(build_));
  }

  void restore(std::size_t index) {
    const carried_value& value = cut_.values[index];
    Type* type = type_of(value);
    Value* kept = value.private_offset
                      ? build_.CreateTrunc(build_.CreateLoad(stored_type(type), private_element(value)), type)
                      : build_.CreateLoad(type, uniforms_[index].before);
    build_.CreateStore(kept, variables_[value.slot]);
  }

  void leave_for(std::size_t next) {
    next_regions_.insert(next);
    build_.CreateStore(build_.getInt32(next), chosen_region_);
    if (next == finished()) return;
    for (const std::size_t index : cut_.regions[next].live_values) {
      const carried_value& value = cut_.values[index];
      if (!written_slots_.contains(value.slot)) continue;
      Value* latest = build_.CreateLoad(type_of(value), variables_[value.slot]);
      if (value.private_offset) {
        Value* stored = build_.CreateZExt(latest, stored_type(type_of(value)));
        build_.CreateStore(stored, private_element(value));
      } else {
        build_.CreateStore(latest, uniforms_[index].after);
      }
    }
  }

  Function& body_;
  const container::kernel& kernel_;
  const cut_kernel& cut_;
  builder build_;
  Function& entry_;
  Value* work_;

  DenseMap<const Value*, Value*> variables_; // the entry's copy of each of the body's stack variables
  DenseSet<const Value*> slots_;
  std::vector<uniform_variable> uniforms_;
  AllocaInst* chosen_region_ = nullptr;
  std::vector<BasicBlock*> states_; // a block for each region, then one for the group's end
  std::array<Value*, abi::axes> group_id_{}, local_id_{};

  // Of the region being written.
  SmallSetVector<std::size_t, 4> next_regions_;
  DenseSet<const Value*> written_slots_;
};

} // namespace

std::optional<std::uint32_t> write_group_entry(Function& body, const container::kernel& kernel,
                                               const StringSet<>& imports) {
  if (!can_run_as_loops(body, imports)) return std::nullopt;
  const cut_kernel cut = cut_at_barriers(body);
  group_writer(body, kernel, cut).write();
  return static_cast<std::uint32_t>(cut.private_memory);
}

} // namespace sheaf::compiler::cpu
