#include "compiler/cuda/lower.hpp"
#include "compiler/gpu/lower.hpp"
#include "compiler/optimisations.hpp"

#include <sheaf/cuda_kernel.hpp>

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

constexpr unsigned wide_items = 4;

using gpu::point;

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
    const bool takes_range = body.arg_size() > 1;
    const SmallVector<Type*> parameters(takes_range ? 2 : 1, build_.getPtrTy());
    entry_ = &make_entry(body, symbol, parameters);
    entry_->setCallingConv(CallingConv::PTX_Kernel);
    if (takes_range) pass_by_value(0, sizeof(abi::cuda_range), alignof(abi::cuda_range));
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
    if (const std::uint64_t threads = gpu::largest_group(kernel_);
        threads < abi::max_group_size || kernel_.required_group_size[0] != 0)
      set_launch_bound(*entry_, threads);
  }

  void write_wide_group_entry() {
    Value* groups = side(0, build_.getInt32Ty());
    run_several(first_wide_block(), build_.getInt32(1), groups,
                [&](Value* group) { return SmallVector<Value*>{entry_->getArg(1), group, groups}; });
    build_.CreateRetVoid();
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
      size_[axis] = side(axis, build_.getInt64Ty());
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
        run_several(index[0], widen(special_register(build_, "ntid", 0)), size_[0],
                    [&](Value* x) { return item_arguments({x, index[1], index[2]}); });
    });
    build_.CreateRetVoid();
  }

  void write_flat_entry() {
    point sides{};
    for (unsigned axis = 0; axis < abi::axes; ++axis) {
      sides[axis] = axis < kernel_.dimensions ? side(axis, build_.getInt32Ty()) : build_.getInt32(1);
      size_[axis] = widen(sides[axis]);
    }
    Value* count = build_.CreateNUWMul(build_.CreateNUWMul(sides[0], sides[1]), sides[2]);
    Value* threads = special_register(build_, "ntid", 0);
    Value* first = build_.CreateNUWAdd(build_.CreateNUWMul(first_wide_block(), threads),
                                       special_register(build_, "tid", 0));
    run_several(first, threads, count, [&](Value* rest) {
      point index{nullptr, nullptr, build_.getInt64(0)};
      for (unsigned axis = 0; axis + 1 < kernel_.dimensions; ++axis) {
        Value* above = divide(rest, sides[axis], axis);
        // In 64 bits, so that the optimiser finds `rest` again in a linear id.
        index[axis] = build_.CreateNUWSub(widen(rest), build_.CreateNUWMul(widen(above), size_[axis]));
        rest = above;
      }
      index[kernel_.dimensions - 1] = widen(rest);
      return item_arguments(index);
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
    return gpu::range_field(build_, entry_->getArg(0), offset, type);
  }

  // The first of the blocks that this one stands for.
  Value* first_wide_block() {
    return build_.CreateNUWMul(special_register(build_, "ctaid", 0), build_.getInt32(wide_items));
  }

  Value* side(unsigned axis, Type* type) {
    return range_field(offsetof(abi::cuda_range, size) + axis * sizeof(std::uint64_t), type);
  }

  Value* divide(Value* number, Value* divisor, unsigned axis) {
    Value* inverse =
        range_field(axis == 0 ? offsetof(abi::cuda_range, folded_x) : offsetof(abi::cuda_range, folded_y),
                    build_.getInt32Ty());
    Value* zeros = build_.CreateBinaryIntrinsic(
        Intrinsic::ctlz, build_.CreateSub(divisor, build_.getInt32(1)), build_.getFalse());
    Value* shift = build_.CreateSub(build_.getInt32(abi::cuda_flat_bits + 32), zeros);
    Value* product = build_.CreateNUWMul(widen(number), widen(inverse));
    return build_.CreateTrunc(build_.CreateLShr(product, widen(shift)), build_.getInt32Ty());
  }

  point block_index() {
    point block{};
    for (unsigned axis = 0; axis < abi::axes; ++axis) block[axis] = special_register(build_, "ctaid", axis);
    return gpu::unfold_block(build_, entry_->getArg(0), kernel_.dimensions, block, [&] { return block[0]; });
  }

  [[nodiscard]] SmallVector<Value*> item_arguments(const point& index) const {
    return {entry_->getArg(1), index[0], index[1], index[2], size_[0], size_[1], size_[2]};
  }

  // The thread's items lie `stride` apart in a line of `count`.
  void run_several(Value* first, Value* stride, Value* count,
                   function_ref<SmallVector<Value*>(Value*)> arguments_at) {
    const auto constant = [&](unsigned number) { return ConstantInt::get(first->getType(), number); };
    const auto place = [&](Value* number) {
      return build_.CreateNUWAdd(first, build_.CreateNUWMul(number, stride));
    };
    auto* together = BasicBlock::Create(build_.getContext(), "", entry_);
    auto* one_by_one = BasicBlock::Create(build_.getContext(), "", entry_);
    build_.CreateCondBr(build_.CreateICmpULT(place(constant(wide_items - 1)), count), together, one_by_one);

    build_.SetInsertPoint(together);
    SmallVector<SmallVector<Value*>> arguments;
    for (unsigned number = 0; number < wide_items; ++number)
      arguments.push_back(arguments_at(place(constant(number))));
    run_interleaved(build_, body_, arguments, *one_by_one);

    build_.SetInsertPoint(one_by_one);
    keep_rolled(*emit_loop(build_, constant(0), constant(wide_items), [&](Value* number) {
      Value* own = place(number);
      emit_if(build_, build_.CreateICmpULT(own, count),
              [&] { build_.CreateCall(&body_, arguments_at(own)); });
    }));
  }

  Function& body_;
  const container::kernel& kernel_;
  builder build_;
  Function* entry_;
  point size_{};
};

// Still a mangled name, so that NVIDIA's tools can show it. Empty if the symbol is not of that kind.
std::string symbol_of_form(StringRef symbol, StringRef kind, StringRef form) {
  const auto [before, after] = symbol.split(("12" + kind).str());
  return after.empty() ? "" : (before + "17" + form + "_" + kind + after).str();
}

bool has_wide_form(Function& body) {
  return is_enabled(optimisation::wide_entries) && gains_from_interleaving(body);
}

void add_range_entries(Function& body, container::kernel& kernel, bool may_start_early,
                       abi::entry_resources& resources) {
  entry_writer(body, kernel, kernel.symbol, may_start_early).write_range_entry(1);
  if (!has_wide_form(body)) return;
  kernel.wide_symbol = symbol_of_form(kernel.symbol, "range_kernel", "wide");
  if (kernel.wide_symbol.empty())
    return body.getContext().emitError("internal error: '" + kernel.symbol + "' is no range kernel's symbol");
  resources.wide_items = wide_items;
  entry_writer(body, kernel, kernel.wide_symbol, may_start_early).write_range_entry(wide_items);
  if (kernel.dimensions == 1 || !is_enabled(optimisation::flat_ranges)) return;
  entry_writer(body, kernel, symbol_of_form(kernel.symbol, "range_kernel", "flat"), may_start_early)
      .write_flat_entry();
  resources.flags |= abi::entry_has_flat_form;
}

// The real groups of a hierarchical kernel have a symbol of another kind, and no wide form.
void add_group_entries(Function& body, container::kernel& kernel, bool may_start_early,
                       abi::entry_resources& resources) {
  entry_writer(body, kernel, kernel.symbol, may_start_early).write_group_entry();
  const std::string symbol = symbol_of_form(kernel.symbol, "group_kernel", "wide");
  if (kernel.kind == abi::kernel_kind::single_task || symbol.empty() || !has_wide_form(body)) return;
  Function* item = with_group_as_parameter(body);
  if (!item) return;
  kernel.wide_symbol = symbol;
  resources.wide_items = wide_items;
  entry_writer(*item, kernel, symbol, may_start_early).write_wide_group_entry();
}

} // namespace

abi::entry_resources add_entries(Module& module, container::kernel& kernel, bool may_start_early) {
  abi::entry_resources resources{};
  resources.flags = may_start_early ? abi::entry_waits_for_predecessor : 0U;
  const auto add = kernel.kind == abi::kernel_kind::range ? add_range_entries : add_group_entries;
  add(*module.getFunction(kernel.symbol), kernel, may_start_early, resources);
  return resources;
}

} // namespace sheaf::compiler::cuda
