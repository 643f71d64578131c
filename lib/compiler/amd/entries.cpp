#include "compiler/amd/lower.hpp"

#include <sheaf/hip_kernel.hpp>

namespace sheaf::compiler::amd {

using namespace llvm;

namespace {

// A smaller bound leaves each item more registers.
constexpr std::uint64_t most_range_threads = 256;

using gpu::point;

void pass_by_reference(Argument& parameter, std::uint64_t size, std::uint64_t alignment) {
  LLVMContext& context = parameter.getContext();
  parameter.addAttr(Attribute::getWithByRefType(context, ArrayType::get(Type::getInt8Ty(context), size)));
  parameter.addAttr(Attribute::getWithAlignment(context, Align(alignment)));
}

// The kernel may write to its captures. Where it does not, the optimiser removes the copy.
Value* copy_arguments(builder& build, Argument& block, const container::kernel& kernel) {
  AllocaInst* copy = build.CreateAlloca(block.getParamByRefType(), gpu::generic_space);
  copy->setAlignment(Align(kernel.argument_alignment));
  build.CreateMemCpy(copy, copy->getAlign(), &block, copy->getAlign(), kernel.argument_size);
  return copy;
}

Value* wide(builder& build, Value* value) { return build.CreateZExt(value, build.getInt64Ty()); }

point block_index(builder& build, Value* range, unsigned dimensions) {
  point block{};
  for (unsigned axis = 0; axis < abi::axes; ++axis) block[axis] = wide(build, group_id(build, axis));
  return gpu::unfold_block(build, range, dimensions, block, [&] {
    return build.CreateNUWAdd(build.CreateNUWMul(block[1], wide(build, group_count(build, 0))), block[0]);
  });
}

void run_item(builder& build, Function& body, Value* range, Value* arguments, unsigned dimensions) {
  const point block = block_index(build, range, dimensions);
  point index, size;
  index.fill(build.getInt64(0));
  size.fill(build.getInt64(1));
  Value* inside = build.getTrue();
  for (unsigned axis = 0; axis < dimensions; ++axis) {
    size[axis] = gpu::range_field(
        build, range, offsetof(abi::cuda_range, size) + axis * sizeof(std::uint64_t), build.getInt64Ty());
    index[axis] = build.CreateNUWAdd(build.CreateNUWMul(block[axis], wide(build, group_size(build, axis))),
                                     wide(build, item_id(build, axis)));
    inside = build.CreateAnd(inside, build.CreateICmpULT(index[axis], size[axis]));
  }
  emit_if(build, inside, [&] {
    build.CreateCall(&body, {arguments, index[0], index[1], index[2], size[0], size[1], size[2]});
  });
}

} // namespace

Function& add_entry(Module& module, const container::kernel& kernel) {
  Function& body = *module.getFunction(kernel.symbol);
  builder build(module.getContext());
  const bool takes_range = kernel.kind == abi::kernel_kind::range;
  Function& entry = make_entry(body, kernel.symbol,
                               SmallVector<Type*>(takes_range ? 2 : 1, build.getPtrTy(constant_space)));
  entry.setCallingConv(CallingConv::AMDGPU_KERNEL);
  entry.setVisibility(GlobalValue::ProtectedVisibility);
  entry.addFnAttr("amdgpu-flat-work-group-size",
                  "1," + std::to_string(takes_range ? most_range_threads : gpu::largest_group(kernel)));
  entry.addFnAttr("uniform-work-group-size", "true");
  Argument& block = *entry.getArg(entry.arg_size() - 1);
  pass_by_reference(block, kernel.argument_size, kernel.argument_alignment);

  build.SetInsertPoint(BasicBlock::Create(module.getContext(), "", &entry));
  Value* arguments = copy_arguments(build, block, kernel);
  if (takes_range) {
    pass_by_reference(*entry.getArg(0), sizeof(abi::cuda_range), alignof(abi::cuda_range));
    run_item(build, body, entry.getArg(0), arguments, kernel.dimensions);
  } else {
    build.CreateCall(&body, arguments);
  }
  build.CreateRetVoid();
  return entry;
}

} // namespace sheaf::compiler::amd
