#include "compiler/cuda/lower.hpp"
#include "compiler/optimisations.hpp"

#include <sheaf/cuda_kernel.hpp>

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

constexpr unsigned wide_items = 4;

using point = std::array<Value*, abi::axes>;

void set_launch_bound(Function& entry, std::uint64_t threads) {
  if constexpr (LLVM_VERSION_MAJOR >= 21) {
    entry.addFnAttr("nvvm.maxntid", std::to_string(threads));
  } else {
    LLVMContext& context = entry.getContext();
    entry.getParent()
        ->getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(MDNode::get(
            context, {ValueAsMetadata::get(&entry), MDString::get(context, "maxntidx"),
                      ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), threads))}));
  }
}

class entry_writer {
public:
  entry_writer(Function& body, const container::kernel& kernel, StringRef symbol, bool start_early)
      : body_(body), kernel_(kernel), build_(body.getContext()) {
    const bool is_range = kernel.kind == abi::kernel_kind::range;
    const SmallVector<Type*> parameters(is_range ? 2 : 1, build_.getPtrTy());
    entry_ = &make_entry(body, symbol, parameters);
    entry_->setCallingConv(CallingConv::PTX_Kernel);
    if (is_range) pass_by_value(0, sizeof(abi::cuda_range), alignof(abi::cuda_range));
    pass_by_value(parameters.size() - 1, kernel.argument_size, kernel.argument_alignment);
    build_.SetInsertPoint(BasicBlock::Create(body.getContext(), "", entry_));
    if (const DISubprogram* lines = body.getSubprogram()) {
      TempMDNode copy = lines->clone();
      cast<DISubprogram>(*copy).replaceLinkageName(MDString::get(body.getContext(), symbol));
      entry_->setSubprogram(cast<DISubprogram>(MDNode::replaceWithDistinct(std::move(copy))));
      build_.SetCurrentDebugLocation(
          DILocation::get(body.getContext(), lines->getLine(), 0, entry_->getSubprogram()));
    }
    // The wait comes first, so that no thread can touch memory or leave before the previous kernel is done.
    // The next kernel is not invited (launch_dependents): its blocks would go where there is room now, and so
    // be spread unevenly.
    if (start_early) inline_ptx(build_, "griddepcontrol.wait;", "", build_.getVoidTy());
  }

  void write_group_entry() {
    build_.CreateCall(&body_, entry_->getArg(0));
    build_.CreateRetVoid();
    const auto& size = kernel_.required_group_size;
    const double threads =
        kernel_.kind == abi::kernel_kind::single_task ? 1.0 : 1.0 * size[0] * size[1] * size[2];
    if (threads >= 1 && threads <= abi::max_group_size)
      set_launch_bound(*entry_, static_cast<std::uint64_t>(threads));
  }

  void write_range_entry(unsigned items) {
    const point block = block_index();
    point index{};
    Value* inside = build_.getTrue();
    for (unsigned axis = 0; axis < abi::axes; ++axis) {
      if (axis >= kernel_.dimensions) {
        size_[axis] = build_.getInt64(1);
        index[axis] = build_.getInt64(0);
        continue;
      }
      size_[axis] =
          range_field(offsetof(abi::cuda_range, size) + axis * sizeof(std::uint64_t), build_.getInt64Ty());
      Value* span =
          build_.CreateNUWMul(special_register(build_, "ntid", axis), build_.getInt32(axis == 0 ? items : 1));
      index[axis] = build_.CreateNUWAdd(build_.CreateNUWMul(widen(block[axis]), widen(span)),
                                        widen(special_register(build_, "tid", axis)));
      inside = build_.CreateAnd(inside, build_.CreateICmpULT(index[axis], size_[axis]));
    }
    emit_if(build_, inside, [&] {
      if (items == 1)
        build_.CreateCall(&body_, item_arguments(index));
      else
        run_several(index, items);
    });
    build_.CreateRetVoid();
  }

private:
  void pass_by_value(unsigned index, std::uint64_t size, std::uint64_t alignment) {
    LLVMContext& context = body_.getContext();
    entry_->addParamAttr(index,
                         Attribute::getWithByValType(context, ArrayType::get(build_.getInt8Ty(), size)));
    entry_->addParamAttr(index, Attribute::getWithAlignment(context, Align(alignment)));
  }

  Value* widen(Value* value) { return build_.CreateZExt(value, build_.getInt64Ty()); }

  Value* range_field(std::size_t offset, Type* type) {
    return build_.CreateLoad(
        type, build_.CreateConstInBoundsGEP1_64(build_.getInt8Ty(), entry_->getArg(0), offset));
  }

  point block_index() {
    point block{};
    for (unsigned axis = 0; axis < abi::axes; ++axis) block[axis] = special_register(build_, "ctaid", axis);
    if (kernel_.dimensions == 1) return block;

    Value* columns = range_field(offsetof(abi::cuda_range, folded_x), build_.getInt32Ty());
    Value* is_folded = build_.CreateIsNotNull(columns);
    BasicBlock* direct = build_.GetInsertBlock();
    BasicBlock* folded = nullptr;
    point unfolded{};
    emit_if(build_, is_folded, [&] {
      Value* rows = range_field(offsetof(abi::cuda_range, folded_y), build_.getInt32Ty());
      Value* line = build_.CreateUDiv(block[0], columns);
      unfolded[0] = build_.CreateURem(block[0], columns);
      unfolded[1] = kernel_.dimensions == 2 ? line : build_.CreateURem(line, rows);
      unfolded[2] = build_.CreateUDiv(line, rows);
      folded = build_.GetInsertBlock();
    });
    for (unsigned axis = 0; axis < abi::axes; ++axis) {
      PHINode* either = build_.CreatePHI(build_.getInt32Ty(), 2);
      either->addIncoming(block[axis], direct);
      either->addIncoming(unfolded[axis], folded);
      block[axis] = either;
    }
    return block;
  }

  [[nodiscard]] SmallVector<Value*> item_arguments(const point& index) const {
    return {entry_->getArg(1), index[0], index[1], index[2], size_[0], size_[1], size_[2]};
  }

  void run_several(const point& first, unsigned items) {
    Value* stride = widen(special_register(build_, "ntid", 0));
    const auto item = [&](Value* number) {
      return point{build_.CreateNUWAdd(first[0], build_.CreateNUWMul(number, stride)), first[1], first[2]};
    };
    auto* together = BasicBlock::Create(build_.getContext(), "", entry_);
    auto* one_by_one = BasicBlock::Create(build_.getContext(), "", entry_);
    build_.CreateCondBr(build_.CreateICmpULT(item(build_.getInt64(items - 1))[0], size_[0]), together,
                        one_by_one);

    build_.SetInsertPoint(together);
    SmallVector<SmallVector<Value*>> arguments;
    for (unsigned number = 0; number < items; ++number)
      arguments.push_back(item_arguments(item(build_.getInt64(number))));
    run_interleaved(build_, body_, arguments, *one_by_one);

    build_.SetInsertPoint(one_by_one);
    keep_rolled(*emit_loop(build_, build_.getInt64(0), build_.getInt64(items), [&](Value* number) {
      const point index = item(number);
      emit_if(build_, build_.CreateICmpULT(index[0], size_[0]),
              [&] { build_.CreateCall(&body_, item_arguments(index)); });
    }));
  }

  Function& body_;
  const container::kernel& kernel_;
  builder build_;
  Function* entry_;
  point size_{};
};

} // namespace

abi::entry_resources add_entries(Module& module, container::kernel& kernel, bool may_start_early) {
  Function& body = *module.getFunction(kernel.symbol);
  abi::entry_resources resources{};
  resources.flags = may_start_early ? abi::entry_waits_for_predecessor : 0U;
  entry_writer plain(body, kernel, kernel.symbol, may_start_early);
  if (kernel.kind != abi::kernel_kind::range) {
    plain.write_group_entry();
    return resources;
  }

  plain.write_range_entry(1);
  if (is_enabled(optimisation::wide_entries) && gains_from_interleaving(body)) {
    // Still a mangled name, so that NVIDIA's tools can show it.
    const auto [before, after] = StringRef(kernel.symbol).split("12range_kernel");
    if (after.empty()) module.getContext().emitError("the entry " + kernel.symbol + " is no range_kernel");
    kernel.wide_symbol = (before + "17wide_range_kernel" + after).str();
    entry_writer(body, kernel, kernel.wide_symbol, may_start_early).write_range_entry(wide_items);
    resources.wide_items = wide_items;
  }
  return resources;
}

} // namespace sheaf::compiler::cuda
