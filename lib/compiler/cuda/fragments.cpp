#include "compiler/cuda/fragments.hpp"

#include "compiler/builtins.hpp"
#include "compiler/copy.hpp"
#include "compiler/cuda/lower.hpp"
#include "compiler/item_terms.hpp"
#include "compiler/optimisations.hpp"
#include "compiler/pipeline.hpp"

#include <sheaf/cuda_kernel.hpp>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>

namespace sheaf::compiler::cuda {

using namespace llvm;
using abi::item_verdict;

namespace {

constexpr std::size_t longest_fragment = std::size_t{128} << 10U; // in characters, with its tables

// The back end fuses the product that has fewer uses, or else the left one.
void fuse_into(Instruction& sum, bool counts_uses) {
  const auto product = [&](unsigned side) {
    auto* found = dyn_cast<Instruction>(sum.getOperand(side));
    return found && found->getOpcode() == Instruction::FMul && found->hasAllowContract() ? found : nullptr;
  };
  const bool takes_right =
      !product(0) || (counts_uses && product(1) && product(1)->getNumUses() < product(0)->getNumUses());
  Instruction* chosen = product(takes_right ? 1 : 0);
  if (!chosen) return;
  builder build(&sum);
  std::array operands{chosen->getOperand(0), chosen->getOperand(1), sum.getOperand(takes_right ? 0 : 1)};
  if (sum.getOpcode() == Instruction::FSub) {
    Value*& subtracted = operands[takes_right ? 0 : 2];
    subtracted = build.CreateFNeg(subtracted);
  }
  replace_instruction(sum, build.CreateIntrinsic(Intrinsic::fma, sum.getType(), operands));
}

// A fragment must round as its kernel does, whatever stands around either. So each multiply-add is chosen
// now, and nothing later may contract or reorder the arithmetic: without flags, PTX says `.rn`.
void settle_rounding(Function& kernel, TargetMachine& machine) {
  // A reduction has several copies of its item, which only the source's own order treats alike.
  const bool is_reduction = !calls_to(kernel, builtin::begin_item).empty();
  const auto is_loose = [](const Instruction& each) {
    return isa<FPMathOperator>(each) && each.hasAllowContract();
  };
  if (!is_reduction && any_of(instructions(kernel), is_loose))
    run_passes(kernel, &machine, "instcombine<no-verify-fixpoint>,reassociate");
  for (Function* function : reached_functions(kernel)) {
    for (Instruction& instruction : make_early_inc_range(instructions(*function))) {
      if (callee_name(instruction).starts_with("llvm.fmuladd.")) {
        const SmallVector<Value*> operands(cast<CallInst>(instruction).args());
        replace_instruction(
            instruction,
            builder(&instruction).CreateIntrinsic(Intrinsic::fma, instruction.getType(), operands));
      } else if (is_contained({Instruction::FAdd, Instruction::FSub}, instruction.getOpcode()) &&
                 is_loose(instruction) && !instruction.getType()->getScalarType()->isBFloatTy()) {
        fuse_into(instruction, !is_reduction);
      }
    }
    for (Instruction& instruction : instructions(*function))
      if (isa<FPMathOperator>(instruction)) {
        FastMathFlags kept;
        kept.setApproxFunc(instruction.hasApproxFunc());
        instruction.copyFastMathFlags(kept);
      }
  }
}

// PTX has no registers of one byte.
IntegerType* register_for(builder& build, std::uint64_t size) {
  return build.getIntNTy(8 * std::max<std::uint64_t>(size, 2));
}
StringRef constraint_for(std::uint64_t size) { return size == 8 ? "l" : size == 4 ? "r" : "h"; }

std::string hole_text(StringRef kind, std::uint64_t number, std::uint64_t size) {
  return ("#" + kind + " " + Twine(number) + " " + Twine(size) + " $0").str();
}

// A hole that is not `is_ordered` may be moved or dropped.
Value* reading_hole(builder& build, StringRef kind, std::uint64_t number, Type* type, bool is_ordered) {
  const std::uint64_t size = build.GetInsertBlock()->getDataLayout().getTypeStoreSize(type);
  const std::string text = hole_text(kind, number, size);
  const std::string constraint = "=" + constraint_for(size).str();
  Type* held = register_for(build, size);
  CallInst* hole =
      inline_ptx(build, text, constraint, held, {}, is_ordered ? ptx_effects() : ptx_effects::solitary());
  Value* bits = build.CreateTrunc(hole, build.getIntNTy(8 * size));
  if (type->isPointerTy() && kind == "capture" && is_enabled(optimisation::global_pointers))
    return build.CreateAddrSpaceCast(build.CreateIntToPtr(bits, build.getPtrTy(global_space)), type);
  return build.CreateBitOrPointerCast(bits, type);
}

void open_accesses(const item_body& body) {
  for (const auto& [number, access] : enumerate(body.accesses)) {
    builder build(access);
    if (isa<LoadInst>(access)) {
      replace_instruction(*access, reading_hole(build, "load", number, access->getType(), true));
      continue;
    }
    const std::uint64_t size = body.summary.accesses[number].size;
    Value* bits = build.CreateBitOrPointerCast(access->getOperand(0), build.getIntNTy(8 * size));
    inline_ptx(build, hole_text("store", number, size), constraint_for(size), build.getVoidTy(),
               build.CreateZExt(bits, register_for(build, size)));
    access->eraseFromParent();
  }
}

StringRef hole_for(abi::term_kind position) {
  using enum abi::term_kind;
  switch (position) {
  case coordinate: return "coordinate";
  case range_size: return "range_size";
  case local_id: return "local_id";
  case group_id: return "group_id";
  case local_size: return "local_size";
  default: return "group_count";
  }
}

// A reduction keeps its own groups, so its ids are the real ones.
void open_positions(Function& item, bool is_reduction) {
  builder build(&*item.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Argument& parameter : item.args())
    if (const auto position = position_term(parameter))
      parameter.replaceAllUsesWith(
          reading_hole(build, hole_for(position->kind), position->value, parameter.getType(), false));
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    const auto position = position_term(instruction);
    if (!position || (is_reduction && position->kind != abi::term_kind::coordinate)) continue;
    build.SetInsertPoint(&instruction);
    replace_instruction(instruction, reading_hole(build, hole_for(position->kind), position->value,
                                                  instruction.getType(), is_reduction));
  }
  replace_calls(item, builtin::begin_item, [](builder& at, CallInst& call) {
    return inline_ptx(at, hole_text("begin_item", 0, 8), "l", at.getVoidTy(), call.getArgOperand(0));
  });
  replace_calls(item, builtin::end_item, [](builder& at, CallInst&) {
    return inline_ptx(at, "#end_item 0 0 none", "", at.getVoidTy());
  });
}

// Returns false if the item does more with its argument block than load from fixed places.
bool open_captures(Function& item, TargetMachine& machine) {
  for (Instruction& instruction : make_early_inc_range(instructions(item)))
    if (const auto offset = capture_offset(instruction); offset && is_one_piece(instruction)) {
      builder build(&instruction);
      replace_instruction(instruction, reading_hole(build, "capture", *offset, instruction.getType(), false));
    }
  run_passes(item, &machine, "adce");
  return item.getArg(0)->use_empty();
}

// Without comments, indentation and empty lines.
std::string compact(StringRef ptx) {
  std::string text;
  for (StringRef line : split(ptx, '\n')) {
    line = line.split("//").first.trim();
    if (!line.empty()) text.append(line).push_back('\n');
  }
  return text;
}

// Fused kernels are modules of their own, in which nothing is bound or linked.
bool needs_its_program(const Module& fragment) {
  return any_of(fragment.globals(),
                [](const GlobalVariable& each) {
                  return each.isDeclaration() ||
                         (!each.isConstant() && each.getAddressSpace() != shared_space);
                }) ||
         any_of(fragment, [](const Function& each) { return each.isDeclaration() && !each.isIntrinsic(); });
}

bool stands_alone(const Module& fragment) {
  return fragment.global_empty() &&
         count_if(fragment, [](const Function& each) { return !each.isIntrinsic(); }) == 1;
}

container::item_summary refusal(item_verdict verdict) {
  container::item_summary summary;
  summary.verdict = verdict;
  return summary;
}

} // namespace

fragment_set::fragment_set(Module& module, const container::part& part, TargetMachine& machine)
    : module_(module), machine_(machine) {
  for (const container::kernel& entry : part.kernels) {
    Function& kernel = *module.getFunction(entry.symbol);
    item_body body = make_item_body(kernel, machine);
    // The first try only spares the kernels that cannot be fused a change to their arithmetic.
    if (body.code) {
      body.code->eraseFromParent();
      settle_rounding(kernel, machine);
      body = make_item_body(kernel, machine);
    }
    if (body.code) {
      open_accesses(body);
      open_positions(*body.code, !body.summary.reduction_extent.empty());
      if (!open_captures(*body.code, machine)) {
        body.code->eraseFromParent();
        body = {refusal(item_verdict::indexes_captures), nullptr, {}};
      }
    }
    if (body.code) body.code->setName("sheaf_fragment_" + Twine(functions_.size()));
    summaries_.push_back(std::move(body.summary));
    functions_.push_back(body.code ? body.code->getName().str() : "");
  }
}

Error fragment_set::generate(ArrayRef<std::size_t> kernels) {
  if (kernels.empty()) return Error::success();
  const auto function_of = [&](std::size_t kernel) { return module_.getFunction(functions_[kernel]); };
  const std::unique_ptr<Module> code = copy_reached(module_, to_vector(map_range(kernels, function_of)));
  StripDebugInfo(*code);
  for (const auto& [number, each] : enumerate(code->global_values()))
    if (each.hasLocalLinkage()) each.setName(abi::fragment_own_prefix + Twine(number));
  auto generated = generate_code(*code, machine_, CodeGenFileType::AssemblyFile);
  if (!generated) return generated.takeError();
  std::string rest = without_misread_instructions(*generated);
  if (is_enabled(optimisation::specialization)) rest = with_explicit_roundings(rest);

  for (const std::size_t kernel : kernels) {
    const std::size_t start = rest.find(".visible .func " + functions_[kernel] + "(");
    const std::size_t opening = rest.find("\n{", start);
    const std::size_t closing = rest.find("\n}", opening);
    if (closing == std::string::npos) return failure("cannot find a kernel's fragment in its PTX");
    summaries_[kernel].code = compact(StringRef(rest).slice(opening + 2, closing));
    rest.erase(start, closing + 2 - start);
  }
  for (const std::size_t kernel : kernels) {
    container::item_summary& summary = summaries_[kernel];
    summary.capture_count = StringRef(summary.code).count("#capture ");
    summary.code = compact(rest) + abi::fragment_body_mark + summary.code;
    if (summary.code.size() > longest_fragment) summary = refusal(item_verdict::too_long);
  }
  return Error::success();
}

Expected<std::vector<container::item_summary>> fragment_set::extract() && {
  // Those with no tables or functions of their own share one run of the back end.
  std::vector<std::size_t> plain;
  for (const auto& [kernel, name] : enumerate(functions_)) {
    if (name.empty()) continue;
    const std::unique_ptr<Module> reached = copy_reached(module_, module_.getFunction(name));
    if (needs_its_program(*reached))
      summaries_[kernel] = refusal(item_verdict::calls);
    else if (stands_alone(*reached))
      plain.push_back(kernel);
    else if (Error error = generate(kernel))
      return error;
  }
  if (Error error = generate(plain)) return error;
  for (const std::string& name : functions_)
    if (!name.empty()) module_.getFunction(name)->eraseFromParent();
  run_passes(module_, nullptr, "globaldce");
  return std::move(summaries_);
}

} // namespace sheaf::compiler::cuda
