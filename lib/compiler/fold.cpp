#include "compiler/fold.hpp"

#include "compiler/builtins.hpp"
#include "compiler/captures.hpp"
#include "compiler/optimisations.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Only set_arg can make one of these differ, which the runtime refuses. The trap guards the front end's
// proof.
void fold_constant_arguments(Function& entry, ArrayRef<container::constant_argument> constants) {
  MapVector<std::int64_t, std::uint32_t> folded;
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    std::int64_t offset = 0;
    if (!load || !load->getType()->isIntegerTy(32) ||
        GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset,
                                         entry.getParent()->getDataLayout()) != entry.getArg(0))
      continue;
    const auto* known = find_if(constants, [&](const auto& each) { return each.offset == offset; });
    if (known == constants.end()) continue;
    folded[offset] = known->value;
    replace_instruction(*load, ConstantInt::get(load->getType(), known->value));
  }
  if (folded.empty()) return;

  builder build(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* differs = build.getFalse();
  for (const auto& [offset, value] : folded) {
    Value* field = build.CreateConstInBoundsGEP1_64(build.getInt8Ty(), entry.getArg(0), offset);
    differs = build.CreateOr(
        build.CreateICmpNE(build.CreateLoad(build.getInt32Ty(), field), build.getInt32(value)), differs);
  }
  build.SetInsertPoint(SplitBlockAndInsertIfThen(differs, build.GetInsertPoint(), true));
  call_by_name(build, "llvm.trap", build.getVoidTy());
}

// Each constant gets a place behind the closure, and the kernel reads it there.
std::optional<problem> place_specialization_constants(Function& entry, container::kernel& kernel,
                                                      Module& host, host_symbol_table& host_symbols) {
  for (CallInst* call : calls_to(entry, builtin::specialization_constant)) {
    const auto* lifted = dyn_cast<GlobalVariable>(call->getArgOperand(0)->stripPointerCasts());
    GlobalVariable* id = lifted ? host.getNamedGlobal(lifted->getName()) : nullptr;
    if (!id) return problem_at(*call, "a specialization_id must be a global that host code also uses");

    const std::uint32_t symbol = index_of(host_symbols, *id);
    auto& constants = kernel.specialization_constants;
    auto place = find_if(constants, [&](const auto& constant) { return constant.host_symbol == symbol; });
    if (place == constants.end()) {
      const std::uint64_t size = constant_argument(*call, 1).value_or(0);
      const std::uint64_t alignment = constant_argument(*call, 2).value_or(1);
      const std::uint64_t offset = alignTo(kernel.argument_size, alignment);
      if (offset + size > abi::max_argument_size)
        return problem_at(*call, "a kernel's captures and specialization constants take " +
                                     Twine(offset + size) + " bytes; the limit is " +
                                     Twine(abi::max_argument_size));
      kernel.argument_size = offset + size;
      kernel.argument_alignment = std::max<std::uint32_t>(kernel.argument_alignment, alignment);
      place = constants.insert(
          place, {symbol, static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)});
    }
    builder build(call);
    replace_instruction(*call,
                        build.CreateConstInBoundsGEP1_64(build.getInt8Ty(), entry.getArg(0), place->offset));
  }
  return std::nullopt;
}

// What the kernel's type and attributes already say about its groups need not be asked at run time.
void fold_known_sizes(Function& entry, const container::kernel& kernel) {
  if (kernel.kind != abi::kernel_kind::nd_range || !is_enabled(optimisation::known_sizes)) return;
  for (const StringRef query :
       {builtin::local_id, builtin::local_size, builtin::group_id, builtin::group_count})
    for (CallInst* call : calls_to(entry, query)) {
      const auto axis = constant_argument(*call, 0);
      if (!axis) continue;
      const bool is_id = query == builtin::local_id || query == builtin::group_id;
      if (*axis >= kernel.dimensions)
        replace_instruction(*call, ConstantInt::get(call->getType(), is_id ? 0 : 1));
      else if (query == builtin::local_size && kernel.required_group_size[*axis] != 0)
        replace_instruction(*call, ConstantInt::get(call->getType(), kernel.required_group_size[*axis]));
    }
}

} // namespace

std::optional<problem> fold_description(Function& entry, container::kernel& kernel, Module& host,
                                        host_symbol_table& host_symbols) {
  fold_constant_arguments(entry, kernel.constant_arguments);
  fold_known_sizes(entry, kernel);
  if (auto found = place_specialization_constants(entry, kernel, host, host_symbols)) return found;
  describe_argument_block(entry, kernel.argument_size, Align(kernel.argument_alignment));
  return std::nullopt;
}

std::uint32_t fold_sub_group_width(Module& module, const container::part& part) {
  const Function* query = module.getFunction(builtin::sub_group_width);
  const bool asks = query && !query->use_empty();
  const std::uint32_t required = part.kernels.empty() ? 0 : part.kernels.front().required_sub_group_size;
  const std::uint32_t narrow = abi::is_narrow_sub_group_size(required) ? required : 0;
  replace_calls(module, builtin::sub_group_width, [&](builder& build, CallInst&) {
    return build.getInt32(narrow != 0 ? narrow : abi::sub_group_size);
  });
  return part.kernels.empty() && !asks ? abi::sub_group_size - 1 : narrow;
}

} // namespace sheaf::compiler
