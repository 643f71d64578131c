#include "compiler/describe.hpp"

#include "compiler/annotations.hpp"
#include "compiler/builtins.hpp"
#include "compiler/captures.hpp"
#include "compiler/optimisations.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

using group_extent = std::array<std::uint32_t, abi::axes>;

constexpr std::uint64_t aspect_bit(std::uint64_t aspect) { return std::uint64_t{1} << aspect; }

std::uint64_t aspects_used_by(const Instruction& instruction) {
  const Type* type =
      isa<StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    type = exchange->getCompareOperand()->getType();
  type = type->getScalarType();
  std::uint64_t aspects = 0;
  if (type->isHalfTy()) aspects |= aspect_bit(abi::aspect_fp16);
  if (type->isDoubleTy()) aspects |= aspect_bit(abi::aspect_fp64);
  if (instruction.isAtomic() && (type->isIntegerTy(64) || type->isDoubleTy() || type->isPointerTy()))
    aspects |= aspect_bit(abi::aspect_atomic64);
  return aspects;
}

// Each of these returns what is wrong with the attribute, or nothing.
std::string read_group_size(ArrayRef<std::int64_t> values, const container::kernel& kernel,
                            group_extent& extent) {
  if (values.empty() || values.size() > abi::axes) return "takes one to three sizes";
  group_extent by_axis{1, 1, 1};
  for (const auto [axis, size] : enumerate(reverse(values))) {
    // A size that no device has is refused at run time, not here. SIZE_MAX arrives as -1.
    if (size < 1 && size != -1) return "needs positive sizes";
    by_axis[axis] = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, UINT32_MAX));
  }
  // Older code pads the sizes to three with leading ones.
  if (kernel.kind == abi::kernel_kind::nd_range &&
      (values.size() < kernel.dimensions ||
       any_of(drop_begin(by_axis, kernel.dimensions), [](std::uint32_t size) { return size != 1; })))
    return "has " + std::to_string(values.size()) + " sizes, but the kernel has " +
           std::to_string(kernel.dimensions) + " dimensions";
  if (extent != group_extent{} && extent != by_axis) return "is given twice, with different sizes";
  extent = by_axis;
  return {};
}

std::string read_attribute(StringRef name, ArrayRef<std::int64_t> values, root_description& description) {
  container::kernel& kernel = description.kernel;
  if (name == annotation::reqd_work_group_size)
    return read_group_size(values, kernel, kernel.required_group_size);
  if (name == annotation::work_group_size_hint)
    return read_group_size(values, kernel, kernel.group_size_hint);
  if (name == annotation::reqd_sub_group_size) {
    if (values.size() != 1 || values[0] < 1 || values[0] > UINT32_MAX) return "takes one positive size";
    if (kernel.required_sub_group_size != 0 && kernel.required_sub_group_size != values[0])
      return "is given twice, with different sizes";
    kernel.required_sub_group_size = static_cast<std::uint32_t>(values[0]);
    return {};
  }
  for (const std::int64_t aspect : values) {
    if (aspect < 0 || aspect >= 64) return "takes values of sycl::aspect";
    description.required_aspects |= aspect_bit(aspect);
  }
  return {};
}

// Only replacing a capture through set_arg can make one of these differ. Then the kernel traps.
void fold_constant_arguments(Function& entry, ArrayRef<std::int64_t> pairs) {
  if (!is_enabled(optimisation::constant_tiles)) return;
  MapVector<std::int64_t, std::uint32_t> folded;
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    std::int64_t offset = 0;
    if (!load || !load->getType()->isIntegerTy(32) ||
        GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset,
                                         entry.getParent()->getDataLayout()) != entry.getArg(0))
      continue;
    for (std::size_t i = 0; i < pairs.size(); i += 2)
      if (pairs[i] == offset) {
        folded[offset] = static_cast<std::uint32_t>(pairs[i + 1]);
        replace_instruction(*load, ConstantInt::get(load->getType(), folded[offset]));
      }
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

std::optional<problem> read_attributes(Function& function, root_description& description, bool is_kernel) {
  for (const CallInst* call : calls_to(function, builtin::attribute)) {
    const StringRef name = cast<ConstantDataArray>(call->getArgOperand(0))->getAsString();
    if (!is_kernel && name != annotation::device_has) continue;
    SmallVector<std::int64_t> values;
    for (const Value* argument : drop_begin(call->args()))
      values.push_back(cast<ConstantInt>(argument)->getSExtValue());
    if (name == annotation::constant_arguments)
      fold_constant_arguments(function, values);
    else if (const std::string wrong = read_attribute(name, values, description); !wrong.empty())
      return problem_at(*call, "the attribute '" + name.drop_front(annotation::prefix.size()) + "' " + wrong);
  }
  return std::nullopt;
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

std::optional<problem> check_static_local_memory(Function& entry) {
  std::uint64_t total = 0;
  for (Function* function : reached_functions(entry))
    for (const CallInst* call : calls_to(*function, builtin::static_local_memory))
      if (total += constant_argument(*call, 0).value_or(0); total > abi::max_static_local_memory)
        return problem_at(
            *call, "a kernel declares " + Twine(total) + " bytes of group-local memory; the limit is " +
                       Twine(abi::max_static_local_memory) + ", but a local_accessor can be larger");
  return std::nullopt;
}

} // namespace

std::string module_wide_name(const Function& symbol, std::uint64_t unit_id) {
  return symbol.hasLocalLinkage() ? (symbol.getName() + "." + utohexstr(unit_id, true, 16)).str()
                                  : symbol.getName().str();
}

root_description describe_site(const kernel_site& site, std::uint64_t unit_id) {
  root_description description;
  container::kernel& kernel = description.kernel;
  kernel.entry_name = module_wide_name(*site.entry, unit_id);
  kernel.kernel_name = module_wide_name(*site.name, unit_id);
  kernel.identity = site.fingerprint.identity;
  kernel.symbol = site.entry->getName();
  kernel.kind = site.kind;
  kernel.dimensions = site.dimensions;
  kernel.argument_size = site.argument_size;
  kernel.parameters = {{0, kernel.argument_size}};
  kernel.argument_alignment = site.argument_alignment;
  return description;
}

std::optional<problem> describe_root(Function& root, root_description& description, Module& host,
                                     host_symbol_table& host_symbols) {
  const bool is_kernel = !description.kernel.symbol.empty();
  for (Function* function : reached_functions(root)) {
    if (auto found = read_attributes(*function, description, is_kernel)) return found;
    // Every device has these three, so the exports are not held to those that one of them uses.
    if (is_kernel)
      for (const Instruction& instruction : instructions(*function))
        description.required_aspects |= aspects_used_by(instruction);
  }
  if (!is_kernel) return std::nullopt;
  fold_known_sizes(root, description.kernel);
  if (auto found = check_static_local_memory(root)) return found;
  if (auto found = place_specialization_constants(root, description.kernel, host, host_symbols)) return found;
  describe_argument_block(root, description.kernel.argument_size,
                          Align(description.kernel.argument_alignment));
  return std::nullopt;
}

} // namespace sheaf::compiler
