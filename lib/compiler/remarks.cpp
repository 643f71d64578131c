#include "compiler/remarks.hpp"

#include <llvm/IR/DIBuilder.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

constexpr const char* remark_name = "sheaf-vectorize";
constexpr StringLiteral place_kind = "sheaf.place";

struct remark_diagnostic final : DiagnosticInfo {
  static int kind() {
    static const int own = getNextAvailablePluginDiagnosticKind();
    return own;
  }
  explicit remark_diagnostic(remark made) : DiagnosticInfo(kind(), DS_Remark), made(std::move(made)) {}
  void print(DiagnosticPrinter& /*printer*/) const override {}

  remark made;
};

// The innermost frame outside Sheaf's headers, whose folder is that of the kernel's entry, and the system's.
const DILocation* users_frame(const DILocation* frame) {
  const DILocation* outermost = frame;
  while (outermost->getInlinedAt()) outermost = outermost->getInlinedAt();
  StringRef headers = outermost->getFilename();
  const bool is_entry = headers.consume_back("detail/kernel_entry.hpp");
  for (; frame; frame = frame->getInlinedAt())
    if (const StringRef file = frame->getFilename();
        frame->getLine() != 0 && !(is_entry && file.starts_with(headers)) && !file.contains("/include/c++/"))
      return frame;
  return nullptr;
}

// Passes drop the places of what they make, so a neighbour may have to stand in.
const MDNode* place_near(const Instruction& cause) {
  for (const Instruction* next = &cause; next; next = next->getNextNode())
    if (const MDNode* place = next->getMetadata(place_kind)) return place;
  for (const Instruction& any : instructions(*cause.getFunction()))
    if (const MDNode* place = any.getMetadata(place_kind)) return place;
  return nullptr;
}

} // namespace

void keep_places_for_remarks(Module& device_code) {
  LLVMContext& context = device_code.getContext();
  if (!context.getDiagHandlerPtr()->isMissedOptRemarkEnabled(remark_name)) return;
  const auto number = [&](unsigned value) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value));
  };
  for (Instruction* instruction : all_instructions(device_code))
    if (const DILocation* frame =
            instruction->getDebugLoc() ? users_frame(instruction->getDebugLoc()) : nullptr)
      instruction->setMetadata(place_kind,
                               MDNode::get(context, {MDString::get(context, frame->getFilename()),
                                                     number(frame->getLine()), number(frame->getColumn())}));
}

void remark_not_vectorised(const Instruction& cause, const Twine& reason) {
  const MDNode* place = place_near(cause);
  if (!place) return;
  const auto number = [&](unsigned index) {
    return static_cast<unsigned>(mdconst::extract<ConstantInt>(place->getOperand(index))->getZExtValue());
  };
  cause.getContext().diagnose(remark_diagnostic(
      {cast<MDString>(place->getOperand(0))->getString().str(), number(1), number(2), reason.str()}));
}

std::optional<remark> remark_in(const DiagnosticInfo& diagnostic) {
  if (diagnostic.getKind() != remark_diagnostic::kind()) return std::nullopt;
  return static_cast<const remark_diagnostic&>(diagnostic).made;
}

void show_remark(Module& host, const remark& made) {
  Module scratch("remark", host.getContext()); // DIBuilder insists on a module
  DIBuilder info(scratch);
  DIFile* file = info.createFile(made.file, "");
  info.createCompileUnit(dwarf::DW_LANG_C_plus_plus_14, file, "Sheaf", true, "", 0);
  DISubprogram* scope = info.createFunction(file, "", "", file, made.line, nullptr, made.line,
                                            DINode::FlagZero, DISubprogram::SPFlagDefinition);
  info.finalize();
  const Function& any = *find_if(host, [](const Function& function) { return !function.empty(); });
  OptimizationRemarkMissed diagnostic(
      remark_name, "NotVectorized",
      DebugLoc(DILocation::get(host.getContext(), made.line, made.column, scope)), &any.front());
  diagnostic << "work-items do not run in vectors here: " << made.reason;
  host.getContext().diagnose(diagnostic);
}

} // namespace sheaf::compiler
