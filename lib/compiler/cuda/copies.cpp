#include "compiler/cuda/lower.hpp"

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

constexpr std::uint64_t widest_access = 16;
// For a copy of this size or more, or of an unknown size, the back end would loop over single bytes.
constexpr std::uint64_t fewest_bytes_in_loop = 65;
constexpr std::uint64_t most_bytes_in_registers = 128;

// Does `size` bytes of the copy or fill, from `offset` on, as one value.
void write_part(builder& build, MemIntrinsic& write, Value* offset, std::uint64_t size, Align alignment) {
  const auto at = [&](Value* base) { return build.CreateInBoundsGEP(build.getInt8Ty(), base, offset); };
  auto* words = FixedVectorType::get(build.getInt32Ty(), size / sizeof(std::uint32_t));
  const auto* copy = dyn_cast<MemTransferInst>(&write);
  Value* value = copy ? build.CreateAlignedLoad(words, at(copy->getRawSource()), alignment)
                      : build.CreateBitCast(build.CreateVectorSplat(size, write.getArgOperand(1)), words);
  build.CreateAlignedStore(value, at(write.getRawDest()), alignment);
}

// Leaves `write` the bytes behind the last whole word.
void write_words_in_loop(MemIntrinsic& write, Align alignment) {
  BasicBlock* before = write.getParent();
  BasicBlock* rest = before->splitBasicBlock(&write);
  before->getTerminator()->eraseFromParent();
  builder build(before);
  build.SetCurrentDebugLocation(write.getDebugLoc());
  Value* word = ConstantInt::get(write.getLength()->getType(), alignment.value());
  Value* count = build.CreateUDiv(write.getLength(), word);
  emit_if(build, build.CreateIsNotNull(count), [&] {
    emit_loop(build, Constant::getNullValue(count->getType()), count, [&](Value* index) {
      write_part(build, write, build.CreateNUWMul(index, word), alignment.value(), alignment);
    });
  });
  Value* done = build.CreateNUWMul(count, word);
  write.setLength(build.CreateURem(write.getLength(), word));
  write.setDest(build.CreateInBoundsGEP(build.getInt8Ty(), write.getRawDest(), done));
  write.setDestAlignment(alignment);
  if (auto* copy = dyn_cast<MemCpyInst>(&write)) {
    copy->setSource(build.CreateInBoundsGEP(build.getInt8Ty(), copy->getRawSource(), done));
    copy->setSourceAlignment(alignment);
  }
  for (const unsigned pointer : {0U, 1U}) write.removeParamAttr(pointer, Attribute::Dereferenceable);
  build.CreateBr(rest);
}

} // namespace

void widen_copies(Module& module) {
  for (Instruction* instruction : all_instructions(module)) {
    if (!isa<MemTransferInst, MemSetInst>(instruction) || instruction->isVolatile()) continue;
    auto& write = cast<MemIntrinsic>(*instruction);
    Align alignment = std::min(write.getDestAlign().valueOrOne(), Align(widest_access));
    if (const auto* copy = dyn_cast<MemTransferInst>(&write))
      alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());

    const auto size = constant_argument(write, 2);
    if (size && *size != 0 && *size <= most_bytes_in_registers && *size % widest_access == 0 &&
        alignment == widest_access) {
      builder build(&write);
      write_part(build, write, build.getInt64(0), *size, alignment);
      write.eraseFromParent();
    } else if (!isa<MemMoveInst>(write) && size.value_or(fewest_bytes_in_loop) >= fewest_bytes_in_loop &&
               alignment >= sizeof(std::uint32_t)) {
      write_words_in_loop(write, alignment);
    }
  }
}

} // namespace sheaf::compiler::cuda
