// Where all accesses of a private array have one size, the lanes' elements alternate, so that an access at a
// uniform index is one vector. Other arrays lie one after another.
#include "compiler/cpu/wide/prepare.hpp"
#include "compiler/cpu/wide/vectors.hpp"
#include "compiler/pipeline.hpp"

#include <llvm/ADT/SetVector.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

// For all lanes. More would not stay in the second-level cache.
constexpr std::uint64_t most_stack_bytes = std::uint64_t{128} << 10;

struct array_uses {
  SmallSetVector<Value*, 16> addresses;
  SmallSetVector<MemIntrinsic*, 2> fills; // and copies
  std::uint64_t element_size = 0;
};

bool add_use(array_uses& found, const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
    found.addresses.insert(user);
    return true;
  }
  if (auto* fill = dyn_cast<MemIntrinsic>(user)) {
    found.fills.insert(fill);
    return isa<MemSetInst, MemCpyInst>(fill) && !fill->isVolatile();
  }
  if (!isa<LoadInst, StoreInst>(user)) return isa<ICmpInst>(user);
  const std::uint64_t size = user->getDataLayout().getTypeStoreSize(getLoadStoreType(user));
  const std::uint64_t earlier = std::exchange(found.element_size, size);
  return (earlier == 0 || earlier == size) && is_plain_element(getLoadStoreType(user)) &&
         getLoadStoreAlignment(user) >= size && (isa<LoadInst>(user) || use.getOperandNo() == 1);
}

std::optional<array_uses> uses_by_element(AllocaInst& array) {
  array_uses found;
  found.addresses.insert(&array);
  for (std::size_t next = 0; next < found.addresses.size(); ++next)
    for (const Use& use : found.addresses[next]->uses())
      if (!add_use(found, use)) return std::nullopt;
  const std::uint64_t size = found.element_size;
  const auto is_own = [&](Value* value) {
    return !value->getType()->isPointerTy() || found.addresses.contains(value);
  };
  const auto takes_whole_elements = [&](const MemIntrinsic* fill) {
    const auto* length = dyn_cast<ConstantInt>(fill->getLength());
    const auto is_aligned = [&](unsigned index) {
      return !found.addresses.contains(fill->getArgOperand(index)) ||
             fill->getParamAlign(index).valueOrOne() >= size;
    };
    return length && !length->isZero() && length->getZExtValue() % size == 0 && is_aligned(0) &&
           is_aligned(1);
  };
  if (size == 0 || array.getAlign() < size || !all_of(found.fills, takes_whole_elements) ||
      !all_of(found.addresses,
              [&](Value* each) { return all_of(cast<User>(each)->operand_values(), is_own); }))
    return std::nullopt;
  return found;
}

void write_as_loop(builder& build, MemIntrinsic& fill, std::uint64_t size) {
  Type* element = build.getIntNTy(size * 8);
  const auto alignment = [&](unsigned index) {
    return commonAlignment(fill.getParamAlign(index).valueOrOne(), size);
  };
  Value* count =
      build.CreateUDiv(build.CreateZExt(fill.getLength(), build.getInt64Ty()), build.getInt64(size));
  emit_loop(build, build.getInt64(0), count, [&](Value* index) {
    Value* source = fill.getArgOperand(1);
    Value* value =
        isa<MemSetInst>(fill)
            ? build.CreateMul(build.CreateZExt(source, element),
                              build.getInt(APInt::getSplat(size * 8, APInt(8, 1))))
            : build.CreateAlignedLoad(element, build.CreateGEP(element, source, index), alignment(1));
    build.CreateAlignedStore(value, build.CreateGEP(element, fill.getRawDest(), index), alignment(0));
  });
}

// Addresses stay those of one lane's array, and are moved only as they are used.
void interleave(AllocaInst& array, const array_uses& uses, unsigned width) {
  for (Value* address : uses.addresses)
    for (Use* use : to_vector(make_pointer_range(address->uses()))) {
      if (!isa<LoadInst, StoreInst>(use->getUser())) continue;
      builder build(cast<Instruction>(use->getUser()));
      Value* offset = build.CreatePtrDiff(build.getInt8Ty(), address, &array);
      Value* row = build.CreateGEP(build.getInt8Ty(), &array, build.CreateMul(offset, build.getInt64(width)));
      use->set(build.CreateGEP(build.getIntNTy(uses.element_size * 8), row, own_lane(build)));
    }
}

std::uint64_t padded_size(const AllocaInst& array) {
  return alignTo(array.getAllocationSize(array.getModule()->getDataLayout())->getFixedValue(),
                 array.getAlign());
}

void set_side_by_side(AllocaInst& array, std::uint64_t size) {
  const auto uses = to_vector(make_pointer_range(array.uses()));
  builder build(array.getNextNode());
  Value* own = build.CreateGEP(ArrayType::get(build.getInt8Ty(), size), &array, own_lane(build));
  for (Use* use : uses) use->set(own);
}

} // namespace

std::optional<obstacle> spread_private_arrays(Function& function, unsigned width) {
  SmallVector<AllocaInst*> arrays;
  for (Instruction& instruction : instructions(function))
    if (auto* array = dyn_cast<AllocaInst>(&instruction)) arrays.push_back(array);
  std::uint64_t total = 0;
  for (AllocaInst* array : arrays) {
    if (!array->isStaticAlloca()) return obstacle{array, "a private array has no fixed size"};
    total += padded_size(*array) * width;
    if (total > most_stack_bytes)
      return obstacle{array, "an item has over " + std::to_string(most_stack_bytes / width) +
                                 " bytes of private arrays"};
  }
  for (AllocaInst* array : arrays) {
    const std::uint64_t size = padded_size(*array);
    if (const auto uses = uses_by_element(*array))
      for (MemIntrinsic* fill : uses->fills)
        replace_by_blocks(*fill, [&](builder& build) {
          write_as_loop(build, *fill, uses->element_size);
          return nullptr;
        });
    if (const auto uses = uses_by_element(*array))
      interleave(*array, *uses, width);
    else
      set_side_by_side(*array, size);
    builder build(array);
    array->setAllocatedType(ArrayType::get(build.getInt8Ty(), size * width));
    array->setOperand(0, build.getInt32(1));
    array->setAlignment(std::max(array->getAlign(), Align(32)));
  }
  if (!arrays.empty()) run_passes(function, nullptr, "loop-simplify,lcssa");
  return std::nullopt;
}

} // namespace sheaf::compiler::cpu::wide
