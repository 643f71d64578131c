#include "compiler/gpu/lower.hpp"

#include <sheaf/cuda_kernel.hpp>

namespace sheaf::compiler::gpu {

using namespace llvm;

std::uint64_t largest_group(const container::kernel& kernel) {
  if (kernel.kind == abi::kernel_kind::single_task) return 1;
  const auto& size = kernel.required_group_size;
  const double required = 1.0 * size[0] * size[1] * size[2];
  return required >= 1 && required <= abi::max_group_size ? static_cast<std::uint64_t>(required)
                                                          : kernel.allowed_group_size();
}

Value* range_field(builder& build, Value* range, std::size_t offset, Type* type) {
  return build.CreateLoad(type, build.CreateConstInBoundsGEP1_64(build.getInt8Ty(), range, offset));
}

point unfold_block(builder& build, Value* range, unsigned dimensions, point block,
                   function_ref<Value*()> place_in_line) {
  if (dimensions == 1) return {place_in_line()};
  Type* type = block[0]->getType();
  const auto count_at = [&](std::size_t offset) {
    return build.CreateZExt(range_field(build, range, offset, build.getInt32Ty()), type);
  };
  Value* columns = count_at(offsetof(abi::cuda_range, folded_x));
  BasicBlock* direct = build.GetInsertBlock();
  BasicBlock* folded = nullptr;
  point unfolded{};
  emit_if(build, build.CreateIsNotNull(columns), [&] {
    Value* rows = count_at(offsetof(abi::cuda_range, folded_y));
    Value* place = place_in_line();
    Value* line = build.CreateUDiv(place, columns);
    unfolded = {build.CreateURem(place, columns), dimensions == 2 ? line : build.CreateURem(line, rows),
                dimensions == 2 ? nullptr : build.CreateUDiv(line, rows)};
    folded = build.GetInsertBlock();
  });
  for (unsigned axis = 0; axis < dimensions; ++axis) {
    PHINode* either = build.CreatePHI(type, 2);
    either->addIncoming(block[axis], direct);
    either->addIncoming(unfolded[axis], folded);
    block[axis] = either;
  }
  return block;
}

} // namespace sheaf::compiler::gpu
