#include "compiler/cpu/maths.hpp"

#include "compiler/builtins.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/PatternMatch.h>

extern const std::string_view sheaf_wide_maths_bitcode; // made by sheaf_add_bitcode

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

std::string name_in_libm(StringRef operation, const Type& type) {
  return (operation + (type.isFloatTy() ? "f" : "")).str();
}

// Both llvm.exp.f32 and expf give "exp". Empty for what is not maths of a float or a double.
StringRef maths_operation(const Function& function) {
  if (!function.isDeclaration() || function.use_empty() || function.arg_empty()) return {};
  const Type& type = *function.getFunctionType()->getParamType(0);
  if (!type.isFloatTy() && !type.isDoubleTy()) return {};
  StringRef name = function.getName();
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  else if (type.isFloatTy() && !name.consume_back("f"))
    return {};
  return is_libm_function(name) ? name : StringRef();
}

Value* call_wide(builder& build, StringRef operation, ArrayRef<Value*> arguments) {
  Type* type = arguments.front()->getType();
  return call_by_name(build, wide_maths_prefix.str() + name_in_libm(operation, *type), type, arguments);
}

Value* lower_sincos(builder& build, CallInst& call) {
  Value* sine = call_wide(build, "sin", call.getArgOperand(0));
  Value* cosine = call_wide(build, "cos", call.getArgOperand(0));
  if (call.getType()->isStructTy())
    return build.CreateInsertValue(build.CreateInsertValue(PoisonValue::get(call.getType()), sine, 0), cosine,
                                   1);
  build.CreateStore(sine, call.getArgOperand(1));
  build.CreateStore(cosine, call.getArgOperand(2));
  return nullptr;
}

// LLVM knows cheaper forms for some constants, but will no longer see that this is a power.
Value* lower_pow(builder& build, CallInst& call) {
  using namespace PatternMatch;
  Value *base = call.getArgOperand(0), *exponent = call.getArgOperand(1);
  const auto number = [&](double value) { return ConstantFP::get(call.getType(), value); };
  const auto exponent_is = [&](double value) { return match(exponent, m_SpecificFP(value)); };
  const auto square = [&](Value* value) { return build.CreateFMul(value, value); };
  if (exponent_is(-1)) return build.CreateFDiv(number(1), base);
  if (exponent_is(1)) return base;
  if (exponent_is(2)) return square(base);
  if (exponent_is(3)) return build.CreateFMul(square(base), base);
  if (exponent_is(4)) return square(square(base));
  if (exponent_is(0.5)) {
    // Unlike the root, the power is positive for -0 and for minus infinity.
    Value* root =
        build.CreateUnaryIntrinsic(Intrinsic::fabs, build.CreateUnaryIntrinsic(Intrinsic::sqrt, base));
    Value* is_least = build.CreateFCmpOEQ(base, ConstantFP::getInfinity(call.getType(), true));
    return build.CreateSelect(is_least, ConstantFP::getInfinity(call.getType()), root);
  }
  if (match(base, m_SpecificFP(2))) return call_wide(build, "exp2", exponent);
  return call_wide(build, "pow", {base, exponent});
}

} // namespace

Error link_wide_maths(Module& module) {
  SmallVector<Function*> declarations;
  for (Function& function : module)
    if (!maths_operation(function).empty()) declarations.push_back(&function);
  if (declarations.empty()) return Error::success();
  auto library =
      getLazyBitcodeModule(MemoryBufferRef(sheaf_wide_maths_bitcode, "wide maths"), module.getContext());
  if (!library) return library.takeError();

  for (Function* declaration : declarations) {
    const StringRef operation = maths_operation(*declaration);
    const Function* wide = (*library)->getFunction(
        wide_maths_prefix.str() + name_in_libm(operation, *declaration->getFunctionType()->getParamType(0)));
    if (operation == "sincos") {
      replace_calls(module, declaration->getName(), lower_sincos);
    } else if (wide && wide->getFunctionType() == declaration->getFunctionType()) {
      replace_calls(module, declaration->getName(), [&](builder& build, CallInst& call) {
        return operation == "pow" ? lower_pow(build, call)
                                  : call_wide(build, operation, SmallVector<Value*>(call.args()));
      });
    }
    // The library's own declarations are not speculatable, which keeps their calls behind the branches.
    if (declaration->use_empty()) declaration->eraseFromParent();
  }
  if (Error error = link_needed(module, std::move(*library))) return error;

  for (Function& function : module)
    if (function.getName().starts_with(wide_maths_prefix)) {
      // Those that clang gave it would tie it to plain x86-64.
      function.setAttributes(AttributeList());
      mark_pure(function);
    }
  return Error::success();
}

} // namespace sheaf::compiler::cpu
