#include "compiler/captures.hpp"

#include "compiler/optimisations.hpp"

#include <llvm/ADT/SetVector.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// The loads and copies that read the object; nothing if anything but `filler` could write to it.
std::optional<SmallVector<Instruction*>> readers_of(Value& object, const MemCpyInst* filler) {
  SmallVector<Instruction*> readers;
  SmallSetVector<Value*, 16> addresses;
  addresses.insert(&object);
  for (std::size_t next = 0; next < addresses.size(); ++next)
    for (const Use& use : addresses[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      const auto* copy = dyn_cast<MemTransferInst>(user);
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
        addresses.insert(user);
      else if (isa<LoadInst>(user) || (copy && &use == &copy->getRawSourceUse()))
        readers.push_back(user);
      else if (user != filler && (!user->isLifetimeStartOrEnd() || use.get() != &object))
        return std::nullopt;
    }
  return readers;
}

void limit_alignment(Instruction& reader, Align most) {
  if (auto* load = dyn_cast<LoadInst>(&reader))
    load->setAlignment(std::min(load->getAlign(), most));
  else if (auto& copy = cast<MemTransferInst>(reader); copy.getSourceAlign().valueOrOne() > most)
    copy.setSourceAlignment(most);
}

void use_capture_in_place(MemCpyInst& copy, Argument& block, Align alignment) {
  const DataLayout& layout = copy.getModule()->getDataLayout();
  auto* variable = dyn_cast<AllocaInst>(copy.getRawDest());
  APInt offset(layout.getIndexTypeSizeInBits(block.getType()), 0);
  if (!variable || copy.getRawSource()->stripAndAccumulateInBoundsConstantOffsets(layout, offset) != &block)
    return;
  const auto size = variable->getAllocationSize(layout);
  const auto readers = readers_of(*variable, &copy);
  if (!size || size->getFixedValue() != constant_argument(copy, 2) || !readers) return;
  // A variable may be aligned further than its type asks.
  for (Instruction* reader : *readers)
    limit_alignment(*reader, commonAlignment(alignment, offset.getZExtValue()));
  copy.eraseFromParent();
  for (User* user : make_early_inc_range(variable->users()))
    if (auto* marker = cast<Instruction>(user); marker->isLifetimeStartOrEnd()) marker->eraseFromParent();
  builder build(variable);
  replace_instruction(*variable, build.CreateInBoundsGEP(build.getInt8Ty(), &block, build.getInt(offset)));
}

} // namespace

void describe_argument_block(Function& kernel, std::uint64_t size, Align alignment) {
  if (!is_enabled(optimisation::fixed_captures)) return;
  Argument& block = *kernel.getArg(0);
  // No store can change a capture, so one load of it serves the whole kernel.
  block.addAttr(Attribute::NoAlias);
  kernel.addDereferenceableParamAttr(0, size);

  SmallVector<MemCpyInst*> copies;
  for (Instruction& instruction : instructions(kernel))
    if (auto* copy = dyn_cast<MemCpyInst>(&instruction)) copies.push_back(copy);
  if (copies.empty() || !readers_of(block, nullptr)) return;
  for (MemCpyInst* copy : copies) use_capture_in_place(*copy, block, alignment);
}

} // namespace sheaf::compiler
