#include "compiler/cpu/group_writer.hpp"

#include "compiler/builtins.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace sheaf::compiler::cpu {

using namespace llvm;
using abi::cpu_work;

namespace {

Type* type_of(const carried_value& value) { return value.slot->getAllocatedType(); }

} // namespace

group_writer::group_writer(Function& body, const container::kernel& kernel, const cut_kernel& cut)
    : kernel_(kernel), cut_(cut), build_(body.getContext()), body_(body),
      entry_(begin_entry(build_, body, kernel)), work_(entry_.getArg(1)) {}

Function& group_writer::write() {
  for (Instruction& instruction : instructions(body_))
    if (isa<AllocaInst>(instruction)) variables_[&instruction] = build_.Insert(instruction.clone());
  for (const carried_value& value : cut_.values) {
    const auto variable = [&] {
      return value.private_offset ? nullptr : build_.CreateAlloca(type_of(value));
    };
    uniforms_.push_back({variable(), variable()});
    slots_.insert(value.slot);
  }

  Value* begin = work_number(build_, work_, offsetof(cpu_work, begin));
  Value* end = work_number(build_, work_, offsetof(cpu_work, end));
  emit_if(build_, build_.CreateICmpULT(begin, end),
          [&] { emit_loop(build_, begin, end, [&](Value* group) { write_group(group); }); });
  build_.CreateRetVoid();
  replace_calls(entry_, work_query, [&](builder&, CallInst&) { return work_; });
  body_.eraseFromParent();
  return entry_;
}

void group_writer::write_group(Value* linear) {
  group_id_.fill(build_.getInt64(0));
  for (unsigned axis = 0; axis + 1 < kernel_.dimensions; ++axis) {
    Value* count = work_number(build_, work_, offsetof(cpu_work, extent), axis);
    group_id_[axis] = build_.CreateURem(linear, count);
    linear = build_.CreateUDiv(linear, count);
  }
  group_id_[kernel_.dimensions - 1] = linear;
  write_regions();
}

AllocaInst* group_writer::new_variable(Type* type) {
  return builder(&entry_.front(), entry_.front().begin()).CreateAlloca(type);
}

Value* group_writer::size_along(unsigned axis) {
  const std::uint32_t required = kernel_.required_group_size[axis];
  return required != 0 ? build_.getInt64(required) : group_size(build_, work_, axis);
}

item_loop group_writer::begin_region(const region& part) {
  written_slots_.clear();
  SmallVector<std::reference_wrapper<const Instruction>> code;
  for (const BasicBlock* block : part.blocks)
    for (const Instruction& instruction : *block)
      if (const Value* address = getLoadStorePointerOperand(&instruction); !slots_.contains(address))
        code.emplace_back(instruction);
      else if (isa<StoreInst>(instruction))
        written_slots_.insert(address);
  local_id_.fill(build_.getInt64(0));
  return {build_.getContext(), code};
}

void group_writer::end_region() {
  for (const auto& [value, uniform] : zip(cut_.values, uniforms_))
    if (uniform.after && written_slots_.contains(value.slot))
      build_.CreateStore(build_.CreateLoad(type_of(value), uniform.after), uniform.before);
}

void group_writer::write_item(const region& part, const item_loop& items) {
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

std::pair<Function*, SmallVector<Value*>> group_writer::outline_item(const region& part,
                                                                     const item_loop& items) {
  const builder::InsertPointGuard resume(build_);
  auto* x = cast<Instruction>(build_.CreateFreeze(PoisonValue::get(build_.getInt64Ty())));
  local_id_[0] = x;
  BasicBlock* start = new_block();
  build_.SetInsertPoint(start);
  write_item(part, items);
  build_.CreateRetVoid();

  // No variable of the body keeps its value from one region to the next, so each function has its own.
  SmallPtrSet<const Value*, 16> own;
  for (const auto& [original, variable] : variables_) own.insert(variable);
  if (item_record_) own.insert(item_record_);
  const auto blocks = make_range(start->getIterator(), entry_.end());
  SmallPtrSet<const BasicBlock*, 16> inside;
  for (const BasicBlock& block : blocks) inside.insert(&block);
  MapVector<Value*, SmallVector<Use*, 2>> outside;
  outside[x];
  for (BasicBlock& block : blocks)
    for (Instruction& instruction : make_early_inc_range(block))
      if (callee_name(instruction) == work_query) replace_instruction(instruction, work_);
  for (BasicBlock& block : blocks)
    for (Instruction& instruction : block)
      for (Use& operand : instruction.operands())
        if (const auto* source = dyn_cast<Instruction>(operand);
            source ? !inside.contains(source->getParent()) : isa<Argument>(operand))
          outside[operand].push_back(&operand);

  SmallVector<Value*> arguments;
  for (const auto& [value, uses] : outside)
    if (own.contains(value)) {
      Value* copy = builder(start, start->begin()).Insert(cast<Instruction>(value)->clone());
      for (Use* use : uses) use->set(copy);
    } else {
      arguments.push_back(value);
    }
  const auto types = to_vector(map_range(arguments, [](const Value* value) { return value->getType(); }));
  Function* item = Function::Create(FunctionType::get(build_.getVoidTy(), types, false),
                                    GlobalValue::InternalLinkage, "item", entry_.getParent());
  item->addFnAttr(Attribute::AlwaysInline);
  item->setDoesNotThrow();
  item->setConvergent();
  item->splice(item->end(), &entry_, blocks.begin(), blocks.end());
  for (const auto& [value, parameter] : zip(arguments, item->args()))
    for (Use* use : outside[value]) use->set(&parameter);
  x->eraseFromParent();
  arguments.erase(arguments.begin());
  return {item, std::move(arguments)};
}

void group_writer::finish_block(BasicBlock& block, const item_loop& items) {
  for (Instruction& instruction : make_early_inc_range(block)) {
    const StringRef callee = callee_name(instruction);
    builder build(&instruction);
    if (callee == item_query) {
      replace_instruction(instruction, describe_item(build));
    } else if (callee == builtin::local_id || callee == builtin::group_id) {
      const auto& ids = callee == builtin::local_id ? local_id_ : group_id_;
      replace_instruction(instruction, select_axis(build, instruction.getOperand(0),
                                                   [&](unsigned axis) { return ids[axis]; }));
    } else {
      items.add(instruction);
    }
  }
}

// All items use one record, which is safe as its query keeps them from running side by side.
Value* group_writer::describe_item(builder& build) {
  using abi::cpu_item;
  if (!item_record_)
    item_record_ = new_variable(ArrayType::get(build.getInt64Ty(), sizeof(cpu_item) / sizeof(std::uint64_t)));
  const auto store = [&](Value* value, std::size_t offset) {
    build.CreateStore(value, build.CreateConstInBoundsGEP1_64(build.getInt8Ty(), item_record_, offset));
  };
  store(work_, offsetof(cpu_item, work));
  for (unsigned axis = 0; axis < abi::axes; ++axis) {
    store(group_id_[axis], offsetof(cpu_item, group_id) + axis * sizeof(std::uint64_t));
    store(local_id_[axis], offsetof(cpu_item, local_id) + axis * sizeof(std::uint64_t));
  }
  return item_record_;
}

Value* group_writer::private_element(const carried_value& value) {
  Value* array = private_array(build_, *value.private_offset);
  return build_.CreateInBoundsGEP(stored_type(type_of(value)), array, linear_local_id(build_));
}

void group_writer::restore(std::size_t index) {
  const carried_value& value = cut_.values[index];
  Type* type = type_of(value);
  Value* kept = value.private_offset
                    ? build_.CreateTrunc(build_.CreateLoad(stored_type(type), private_element(value)), type)
                    : build_.CreateLoad(type, uniforms_[index].before);
  build_.CreateStore(kept, variables_[value.slot]);
}

void group_writer::leave_for(std::size_t next) {
  note_next_region(next);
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

} // namespace sheaf::compiler::cpu
