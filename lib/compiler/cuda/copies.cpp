#include "compiler/cuda/lower.hpp"

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

constexpr std::uint64_t vector_access_size = 16;
constexpr std::uint64_t most_bytes_in_registers = 128;

} // namespace

void use_vector_copies(Module& module) {
  for (Instruction* instruction : all_instructions(module)) {
    auto* write = dyn_cast<MemIntrinsic>(instruction);
    const auto size = write ? constant_argument(*write, 2) : std::nullopt;
    if (!size || *size == 0 || *size % vector_access_size != 0 || *size > most_bytes_in_registers) continue;
    const auto* copy = dyn_cast<MemTransferInst>(write);
    const Align target = write->getDestAlign().valueOrOne();
    const Align source = copy ? copy->getSourceAlign().valueOrOne() : target;
    if (write->isVolatile() || std::min(source, target) < vector_access_size) continue;

    builder build(write);
    auto* words = FixedVectorType::get(build.getInt32Ty(), *size / sizeof(std::uint32_t));
    Value* value = copy ? build.CreateAlignedLoad(words, copy->getRawSource(), source)
                        : build.CreateBitCast(build.CreateVectorSplat(*size, write->getArgOperand(1)), words);
    build.CreateAlignedStore(value, write->getRawDest(), target);
    write->eraseFromParent();
  }
}

} // namespace sheaf::compiler::cuda
