#include "compiler/check.hpp"

#include "compiler/builtins.hpp"
#include "compiler/group_statics.hpp"
#include "compiler/target.hpp"

#include <sheaf/cpu_kernel.hpp>

#include <llvm/ADT/MapVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InlineAsm.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

constexpr const char* uses_typeid = "uses 'typeid'; devices have no run-time type information";

std::string quoted(const GlobalValue& value) { return "'" + demangle(value.getName()) + "'"; }

bool is_extended_float(const Type* type) {
  const Type* scalar = type->getScalarType();
  return scalar->isX86_FP80Ty() || scalar->isFP128Ty() || any_of(type->subtypes(), is_extended_float);
}

// Each finder completes "<kernel> ...", or returns nothing if devices can run the construct.
class construct_finder {
public:
  construct_finder(const source_scan& scan, bool allows_assembly)
      : allows_assembly_(allows_assembly), scan_(scan) {}

  std::string in_instruction(const Instruction& instruction) {
    if (const auto* call = dyn_cast<CallBase>(&instruction))
      if (std::string found = in_call(*call); !found.empty()) return found;
    if (is_extended_float(instruction.getType()) ||
        any_of(instruction.operand_values(),
               [](const Value* value) { return is_extended_float(value->getType()); }))
      return "uses 'long double' or '__float128'; the widest type on a device is 'double'";
    if (const auto* array = dyn_cast<AllocaInst>(&instruction);
        array && !isa<Constant>(array->getArraySize()))
      return "has an array of variable length; the size of a private array must be a constant";
    if (isa<IndirectBrInst>(instruction)) return "has a computed 'goto', which devices cannot run";

    const auto* call = dyn_cast<CallBase>(&instruction);
    // The id stays on the host, so it may be defined anywhere.
    if (call && call->getCalledOperand()->getName() == builtin::specialization_constant) return {};
    for (const Use& operand : instruction.operands())
      if (const auto* constant = dyn_cast<Constant>(operand); constant && !(call && call->isCallee(&operand)))
        if (std::string found = in_constant(*constant); !found.empty()) return found;
    return {};
  }

private:
  std::string in_call(const CallBase& call) const {
    if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
      if (allows_assembly_ || StringRef(assembly->getAsmString()).trim().empty()) return {};
      return "has host assembly; " + advice_on_assembly().str();
    }
    const auto* callee = dyn_cast<Function>(call.getCalledOperand());
    if (!callee)
      return "makes a virtual call or calls through a function pointer, but no function of that type is "
             "marked "
             "indirectly_callable or has its address taken in this file's device code";
    const StringRef name = callee->getName();
    if (is_builtin(name)) return in_builtin(call, name);
    if (name.starts_with("llvm.x86.")) return "uses the host instruction " + quoted(*callee);
    if (name.starts_with("llvm.va_start")) return "calls a function with C variable arguments";
    if (name.starts_with("llvm.experimental.constrained."))
      return "needs access to the floating-point environment, which devices do not have";
    if (!callee->isDeclaration() || callee->isIntrinsic() || is_libm_function(name) ||
        name == printf_function || name == assert_function || name == builtin::attribute || is_import(name))
      return {};

    if (name == "__cxa_allocate_exception" || name == "__cxa_throw" || name == "__cxa_rethrow")
      return "reaches a 'throw'; devices have no exceptions";
    if (name.contains("__throw_"))
      return "reaches a 'throw' in " + quoted(*callee) + "; devices have no exceptions";
    if (name.starts_with("_Znw") || name.starts_with("_Zna")) return "reaches 'new'; devices have no heap";
    if (name.starts_with("_Zdl") || name.starts_with("_Zda")) return "reaches 'delete'; devices have no heap";
    if (name == "__dynamic_cast") return "uses 'dynamic_cast'; devices have no run-time type information";
    if (name == "__cxa_bad_typeid") return uses_typeid;
    if (any_of(callee->getFunctionType()->subtypes(), is_extended_float)) return {};
    return "calls the undefined function " + quoted(*callee) +
           "; define it in this file, or declare it SYCL_EXTERNAL";
  }

  [[nodiscard]] std::string in_builtin(const CallBase& call, StringRef name) const {
    if (name == builtin::tangle)
      return "asks for a tangle in a recursive or SYCL_EXTERNAL function; pass one as an argument";
    if (name != builtin::static_local_memory && name != builtin::collective_memory) return {};
    const std::uint32_t limit =
        name == builtin::static_local_memory ? abi::max_static_local_memory : abi::cpu_collective_memory_size;
    if (constant_argument(call, 0).value_or(~0ULL) > limit)
      return "needs more than " + std::to_string(limit) + " bytes of group-local memory";
    return {};
  }

  std::string in_constant(const Constant& constant) {
    if (isa<ConstantData>(constant) || !seen_.insert(&constant).second) return {};
    if (const auto* variable = dyn_cast<GlobalVariable>(&constant)) {
      const StringRef name = variable->getName();
      if (name.starts_with("_ZTV"))
        return "makes an object with virtual functions (" + quoted(*variable) +
               "), but none of them is marked indirectly_callable";
      if (name.starts_with("_ZTI")) return uses_typeid;
      if (variable->isDeclaration()) return in_host_variable(*variable);
    }
    for (const Value* operand : constant.operand_values())
      if (const auto* part = dyn_cast<Constant>(operand))
        if (std::string found = in_constant(*part); !found.empty()) return found;
    return {};
  }

  [[nodiscard]] std::string in_host_variable(const GlobalVariable& variable) const {
    if (any_of(scan_.device_globals,
               [&](const GlobalVariable* known) { return known->getName() == variable.getName(); }))
      return {};
    if (is_group_static(variable))
      return "uses the work_group_static " + quoted(variable) +
             " in a recursive or SYCL_EXTERNAL function, or through a constant; pass its address as an "
             "argument";
    if (variable.isConstant())
      return "uses the constant " + quoted(variable) + ", whose value is in another file";
    return "uses the mutable global " + quoted(variable) +
           "; make it a compile-time constant or a device_global, or capture a copy";
  }

  [[nodiscard]] bool is_import(StringRef name) const {
    return any_of(scan_.imports, [&](const Function* known) { return known->getName() == name; });
  }

  bool allows_assembly_;
  const source_scan& scan_;
  SmallPtrSet<const Constant*, 16> seen_;
};

// Innermost first, without the frames of Sheaf's own headers that lead to the user's kernel.
SmallVector<DILocation*> frames_of(ArrayRef<const Instruction*> path) {
  SmallVector<DILocation*> frames;
  for (const Instruction* step : path)
    for (DILocation* frame = step->getDebugLoc().get(); frame; frame = frame->getInlinedAt())
      frames.push_back(frame);
  StringRef headers = frames.empty() ? "" : frames.back()->getFilename();
  if (headers.consume_back("detail/kernel_entry.hpp"))
    while (frames.size() > 1 && frames.back()->getFilename().starts_with(headers)) frames.pop_back();
  return frames;
}

problem problem_along(ArrayRef<const Instruction*> path, const Twine& message) {
  const SmallVector<DILocation*> frames = frames_of(path);
  problem found{message.str(), frames.empty() ? DebugLoc() : DebugLoc(frames.front())};
  raw_string_ostream text(found.message);
  for (const DILocation* frame : frames)
    text << (frame == frames.front() ? "\n  in '" : "\n  called from '")
         << demangle(frame->getScope()->getSubprogram()->getLinkageName()) << "' at " << frame->getFilename()
         << ':' << frame->getLine();
  return found;
}

} // namespace

std::optional<problem> check_device_code(Function& root, const std::string& subject, const source_scan& scan,
                                         bool allows_assembly) {
  construct_finder finder(scan, allows_assembly);
  DenseMap<const Function*, const Instruction*> first_call{{&root, nullptr}};
  for (const Function* function : reached_functions(root))
    for (const Instruction& instruction : instructions(*function)) {
      if (const std::string found = finder.in_instruction(instruction); !found.empty()) {
        SmallVector<const Instruction*> path;
        for (const Instruction* step = &instruction; step; step = first_call.lookup(step->getFunction()))
          path.push_back(step);
        return problem_along(path, Twine(subject) + " " + found);
      }
      if (const auto* call = dyn_cast<CallInst>(&instruction))
        first_call.try_emplace(call->getCalledFunction(), call);
    }
  return std::nullopt;
}

problem problem_at(const Instruction& instruction, const Twine& message) {
  return problem_along({&instruction}, message);
}

void report(const Function& host_function, const problem& found) {
  host_function.getContext().diagnose(
      DiagnosticInfoUnsupported(host_function, found.message, found.location));
}

} // namespace sheaf::compiler
