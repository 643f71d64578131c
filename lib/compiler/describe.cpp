#include "compiler/describe.hpp"

#include "compiler/annotations.hpp"
#include "compiler/builtins.hpp"
#include "compiler/optimisations.hpp"

#include <llvm/ADT/StringExtras.h>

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

// This and read_attribute return what is wrong with the attribute, or nothing.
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
  if (name == annotation::constant_arguments) return {}; // taken from the host's parse, by describe_site
  if (name == annotation::reqd_work_group_size)
    return read_group_size(values, kernel, kernel.required_group_size);
  if (name == annotation::work_group_size_hint)
    return read_group_size(values, kernel, kernel.group_size_hint);
  if (name == annotation::max_work_group_size)
    return read_group_size(values, kernel, kernel.max_group_extent);
  if (name == annotation::max_linear_work_group_size) {
    if (values[0] == 0) return "needs a positive size";
    kernel.max_group_items = static_cast<std::uint32_t>(std::min<std::uint64_t>(values[0], UINT32_MAX));
    return {};
  }
  if (name == annotation::root_sync) {
    kernel.is_cooperative = 1;
    return {};
  }
  if (name == annotation::scratch_memory) {
    kernel.uses_scratch_memory = 1;
    return {};
  }
  if (name == annotation::argument_count) {
    kernel.function_arguments = static_cast<std::uint32_t>(values[0]);
    return {};
  }
  if (name == annotation::reqd_sub_group_size) {
    if (values.size() != 1 || values[0] < 1 || values[0] > UINT32_MAX) return "takes one positive size";
    if (kernel.required_sub_group_size != 0 && kernel.required_sub_group_size != values[0])
      return "is given twice, with different sizes";
    kernel.required_sub_group_size = static_cast<std::uint32_t>(values[0]);
    return {};
  }
  for (const std::int64_t aspect : values) {
    if (aspect < 0 || aspect >= 64)
      return "takes values of sycl::aspect below 64, not " + std::to_string(aspect) +
             "; the others concern no kernel, so ask device::has for them";
    description.required_aspects |= aspect_bit(aspect);
  }
  return {};
}

std::optional<problem> read_attributes(Function& function, root_description& description, bool is_kernel) {
  for (const CallInst* call : calls_to(function, builtin::attribute)) {
    const StringRef name = cast<ConstantDataArray>(call->getArgOperand(0))->getAsString();
    if (!is_kernel && name != annotation::device_has) continue;
    SmallVector<std::int64_t> values;
    for (const Value* argument : drop_begin(call->args()))
      values.push_back(cast<ConstantInt>(argument)->getSExtValue());
    if (const std::string wrong = read_attribute(name, values, description); !wrong.empty())
      return problem_at(*call, "the attribute '" + name.drop_front(annotation::prefix.size()) + "' " + wrong);
  }
  return std::nullopt;
}

std::optional<problem> check_static_local_memory(Function& entry) {
  std::uint64_t total = 0;
  for (Function* function : reached_functions(entry))
    for (const CallInst* call : calls_to(*function, builtin::static_local_memory))
      if (total += constant_argument(*call, 0).value_or(0); total > abi::max_static_local_memory)
        return problem_at(*call, "a kernel declares " + Twine(total) +
                                     " bytes of group-local memory; the limit is " +
                                     Twine(abi::max_static_local_memory));
  return std::nullopt;
}

} // namespace

std::string module_wide_name(const Function& symbol, std::uint64_t unit_id) {
  return symbol.hasLocalLinkage() ? (symbol.getName() + "." + utohexstr(unit_id, true, 16)).str()
                                  : symbol.getName().str();
}

root_description describe_site(const kernel_site& site, const source_scan& scan, std::uint64_t unit_id) {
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
  kernel.closure = site.closure;
  kernel.has_launch_state = site.has_launch_state ? 1 : 0;
  // Whoever looks a kernel up may launch it with other arguments than those in the source.
  for (const annotation_use& use : scan.kernel_attributes.lookup(site.entry))
    if (use.text == annotation::constant_arguments && !site.is_looked_up &&
        is_enabled(optimisation::constant_tiles))
      for (std::size_t i = 0; i < use.arguments.size(); i += 2)
        kernel.constant_arguments.push_back(
            {static_cast<std::uint32_t>(use.arguments[i]), static_cast<std::uint32_t>(use.arguments[i + 1])});
  return description;
}

std::optional<problem> describe_root(Function& root, root_description& description) {
  const bool is_kernel = !description.kernel.symbol.empty();
  for (Function* function : reached_functions(root)) {
    if (auto found = read_attributes(*function, description, is_kernel)) return found;
    if (!calls_to(*function, builtin::root_barrier).empty()) description.kernel.is_cooperative = 1;
    // Every device has fp16, fp64 and atomic64. So an export that uses one need not restrict its whole part.
    if (is_kernel)
      for (const Instruction& instruction : instructions(*function))
        description.required_aspects |= aspects_used_by(instruction);
  }
  return is_kernel ? check_static_local_memory(root) : std::nullopt;
}

} // namespace sheaf::compiler
