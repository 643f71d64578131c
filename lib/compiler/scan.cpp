#include "compiler/scan.hpp"

#include "compiler/annotations.hpp"

#include "container/names.hpp"

#include <sheaf/function_property.hpp>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// What the front end said of each entry. The marker's call completes these.
using site_map = DenseMap<const Function*, kernel_site>;

void append_numbers(const Constant& value, SmallVectorImpl<std::uint64_t>& numbers) {
  if (const auto* number = dyn_cast<ConstantInt>(&value))
    numbers.push_back(number->getZExtValue());
  else if (value.getType()->isAggregateType())
    for (unsigned i = 0; const Constant* element = value.getAggregateElement(i); ++i)
      append_numbers(*element, numbers);
}

// Global and local annotations have the same operands: target, text, file, line, arguments.
std::optional<annotation_use> read_annotation(const User& record) {
  annotation_use use;
  if (!getConstantStringInfo(record.getOperand(1)->stripPointerCasts(), use.text) ||
      !use.text.starts_with(annotation::prefix))
    return std::nullopt;
  if (const auto* arguments = dyn_cast<GlobalVariable>(record.getOperand(4)->stripPointerCasts()))
    append_numbers(*arguments->getInitializer(), use.arguments);
  return use;
}

void read_closure(ArrayRef<std::uint64_t> numbers, kernel_site& site) {
  site.has_launch_state = numbers.front() != 0;
  site.closure.clear();
  for (numbers = numbers.drop_front(); !numbers.empty(); numbers = numbers.drop_front(4))
    site.closure.push_back({static_cast<std::uint32_t>(numbers[0]), static_cast<std::uint32_t>(numbers[1]),
                            static_cast<abi::member_kind>(numbers[2]),
                            static_cast<std::uint32_t>(numbers[3])});
}

void share_with_other_files(Function& function, source_scan& scan) {
  if (function.isDeclaration())
    scan.imports.insert(&function);
  else if (!function.isDiscardableIfUnused())
    scan.exports.insert(&function);
}

StringRef attribute_for(abi::function_property property) {
  using enum abi::function_property;
  switch (property) {
  case reqd_work_group_size: return annotation::reqd_work_group_size;
  case work_group_size_hint: return annotation::work_group_size_hint;
  case reqd_sub_group_size: return annotation::reqd_sub_group_size;
  case device_has: return annotation::device_has;
  case max_work_group_size: return annotation::max_work_group_size;
  case max_linear_work_group_size: return annotation::max_linear_work_group_size;
  case root_sync: return annotation::root_sync;
  case scratch_memory: return annotation::scratch_memory;
  case argument_count: return annotation::argument_count;
  default: return {};
  }
}

void record_property(Function& function, ArrayRef<std::uint64_t> numbers, source_scan& scan) {
  const auto property = static_cast<abi::function_property>(numbers.front());
  if (const StringRef name = attribute_for(property); !name.empty())
    scan.kernel_attributes[&function].push_back({name, to_vector<3>(numbers.drop_front())});
  // A deleting destructor frees the object, which no device can.
  else if (property == abi::function_property::indirectly_callable && !function.getName().ends_with("D0Ev"))
    scan.callables.insert(&function);
}

// A complete constructor or destructor may be only an alias of that for bases. Other files call it by its own
// name, and an image exports no alias.
void export_aliases(Module& module, source_scan& scan) {
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    auto* function = dyn_cast_or_null<Function>(alias.getAliaseeObject());
    const bool is_callable = scan.callables.contains(function);
    if (alias.isDiscardableIfUnused() || (!is_callable && !scan.exports.contains(function))) continue;
    ValueToValueMapTy copies;
    Function* own = CloneFunction(function, copies);
    own->takeName(&alias);
    own->setLinkage(alias.getLinkage());
    own->setComdat(function->getComdat());
    alias.replaceAllUsesWith(own);
    alias.eraseFromParent();
    (is_callable ? scan.callables : scan.exports).insert(own);
  }
}

// A thunk's name is "_ZT", how it adjusts the object, and the rest of its function's name.
void complete_callables(Module& module, source_scan& scan) {
  if (scan.callables.empty()) return;
  for (Function& thunk : module)
    if (StringRef name = thunk.getName();
        name.consume_front("_ZT") && any_of(scan.callables, [&](const Function* callable) {
          return name.ends_with(("_" + callable->getName().drop_front(2)).str());
        }))
      scan.callables.insert(&thunk);
  for (Function* callable : scan.callables) share_with_other_files(*callable, scan);
}

void record_annotation(Value& target, const annotation_use& use, source_scan& scan, site_map& sites) {
  auto* function = dyn_cast<Function>(&target);
  if (!function) {
    if (const auto* variable = dyn_cast<GlobalVariable>(&target);
        variable && use.text == annotation::device_global)
      scan.device_globals.insert(variable);
  } else if (use.text == annotation::kernel) {
    // IR that release 0.1 saved has fewer hashes. Only the first matters without a device parse.
    SmallVector<std::uint64_t> hashes(use.arguments.begin(), use.arguments.end());
    hashes.resize(sizeof(kernel_fingerprint) / sizeof(std::uint64_t));
    sites[function].fingerprint = {hashes[0], hashes[1], hashes[2], hashes[3], hashes[4]};
  } else if (use.text == annotation::closure) {
    read_closure(use.arguments, sites[function]);
  } else if (use.text.starts_with(annotation::property)) {
    record_property(*function, use.arguments, scan);
  } else if (use.text == annotation::external) {
    share_with_other_files(*function, scan);
  } else {
    scan.kernel_attributes[function].push_back(use);
  }
}

void take_global_annotations(Module& module, source_scan& scan, site_map& sites) {
  GlobalVariable* table = module.getNamedGlobal("llvm.global.annotations");
  if (!table) return;
  SmallVector<Constant*> others;
  for (Value* operand : table->getInitializer()->operand_values()) {
    auto* record = cast<Constant>(operand);
    if (const auto use = read_annotation(*record))
      record_annotation(*record->getOperand(0)->stripPointerCastsAndAliases(), *use, scan, sites);
    else
      others.push_back(record);
  }
  if (!others.empty()) {
    auto* type = ArrayType::get(others.front()->getType(), others.size());
    auto* kept =
        new GlobalVariable(module, type, false, table->getLinkage(), ConstantArray::get(type, others));
    kept->setSection(table->getSection());
    kept->takeName(table);
  }
  table->eraseFromParent();
}

} // namespace

source_scan scan_source(Module& module) {
  source_scan scan;
  scan.module = &module;
  site_map sites;
  take_global_annotations(module, scan, sites);
  export_aliases(module, scan);
  complete_callables(module, scan);
  // Clang annotates no variable that it only declares, but then it does keep the variable's type.
  for (const GlobalVariable& variable : module.globals())
    if (const auto* type = dyn_cast<StructType>(variable.getValueType());
        type && type->hasName() && variable.isDeclaration() &&
        type->getName().starts_with("class.sycl::ext::oneapi::experimental::device_global"))
      scan.device_globals.insert(&variable);

  SmallPtrSet<const Value*, 16> seen, looked_up;
  for (Instruction* instruction : all_instructions(module)) {
    auto* call = dyn_cast<CallInst>(instruction);
    if (!call) continue;
    if (call->getIntrinsicID() == Intrinsic::var_annotation) {
      if (const auto use = read_annotation(*call)) {
        record_annotation(*call->getFunction(), *use, scan, sites);
        call->eraseFromParent();
      }
    } else if (callee_name(*call) == kernel_marker) {
      auto* entry = cast<Function>(call->getArgOperand(1)->stripPointerCasts());
      if (!seen.insert(entry).second) continue;
      const auto number = [&](unsigned index) { return constant_argument(*call, index).value_or(0); };
      kernel_site& site = scan.kernels.emplace_back(std::move(sites[entry]));
      site.name = cast<Function>(call->getArgOperand(0)->stripPointerCasts());
      site.entry = entry;
      site.kind = static_cast<abi::kernel_kind>(number(2));
      site.dimensions = static_cast<std::uint32_t>(number(3));
      site.argument_size = number(4);
      site.argument_alignment = number(5);
    } else if (callee_name(*call) == kernel_name_marker) {
      looked_up.insert(call->getArgOperand(0)->stripPointerCasts());
    }
  }
  for (kernel_site& site : scan.kernels) site.is_looked_up = looked_up.contains(site.name);
  return scan;
}

std::string readable_name(const kernel_site& kernel) {
  return container::kernel_type_in(demangle(kernel.name->getName()));
}

} // namespace sheaf::compiler
