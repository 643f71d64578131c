#include "compiler/builtins.hpp"

#include "compiler/optimisations.hpp"
#include "compiler/pipeline.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

enum class builtin_effects {
  pure,     // depends only on its arguments and the running item
  ordered,  // keeps its place among memory accesses and other items
  distinct, // ordered, and two calls stay two: for their results, or their constant arguments
};

struct builtin_row {
  StringLiteral name;
  builtin_effects effects;
  bool synchronises;
};

#define SHEAF_BUILTIN_ROW(name, effects, synchronises)                                                       \
  {builtin::name, builtin_effects::effects, synchronises},
constexpr builtin_row builtin_rows[] = {SHEAF_BUILTINS(SHEAF_BUILTIN_ROW)};
#undef SHEAF_BUILTIN_ROW

const builtin_row* find_builtin(StringRef name) {
  const builtin_row* found = find_if(builtin_rows, [&](const builtin_row& row) { return row.name == name; });
  return found == std::end(builtin_rows) ? nullptr : found;
}

// By the name of the double version; the float version adds an f.
constexpr StringLiteral libm_names =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs "
    "fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p "
    "log2 logb lrint lround modf nearbyint nextafter pow remainder remquo rint round scalbn sin sincos sinh "
    "sqrt tan tanh tgamma trunc y0 y1 yn";

} // namespace

bool is_builtin(StringRef name) { return find_builtin(name) != nullptr; }

bool is_synchronising_builtin(StringRef name) {
  const builtin_row* row = find_builtin(name);
  return row && row->synchronises;
}

bool waits_for_other_items(StringRef name) {
  return is_contained({builtin::group_barrier, builtin::sub_group_barrier, builtin::shuffle, builtin::ballot,
                       builtin::part_barrier, builtin::part_shuffle, builtin::part_ballot, builtin::yield},
                      name);
}

bool is_libm_function(StringRef name) {
  static const StringSet<> names = [] {
    StringSet<> all;
    for (const StringRef base : split(libm_names, ' ')) {
      all.insert(base);
      all.insert((base + "f").str());
    }
    return all;
  }();
  return names.contains(name);
}

void describe_effects(Function& declaration) {
  const StringRef name = declaration.getName();
  const builtin_row* row = find_builtin(name);
  if (row && row->effects == builtin_effects::pure) {
    mark_pure(declaration);
  } else if (is_libm_function(name)) {
    if (none_of(declaration.args(),
                [](const Argument& argument) { return argument.getType()->isPointerTy(); })) {
      mark_pure(declaration);
    } else {
      declaration.setNotConvergent();
      declaration.setOnlyAccessesArgMemory();
      declaration.setWillReturn();
    }
  } else if (row && row->effects == builtin_effects::distinct) {
    declaration.addFnAttr(Attribute::NoMerge);
  }
}

void settle_reuse_barriers(Module& module, ArrayRef<Function*> kernels) {
  if (!module.getFunction(builtin::reuse_barrier)) return;
  for (Function* kernel : kernels)
    for (auto blocks = scc_begin(kernel); !blocks.isAtEnd(); ++blocks)
      if (!blocks.hasCycle() && is_enabled(optimisation::first_use_barriers))
        for (Instruction& instruction : make_early_inc_range(*blocks->front()))
          if (callee_name(instruction) == builtin::reuse_barrier) instruction.eraseFromParent();
  replace_calls(module, builtin::reuse_barrier, [](builder& build, CallInst&) {
    CallInst* barrier = call_by_name(build, builtin::group_barrier, build.getVoidTy());
    barrier->getCalledFunction()->setConvergent();
    return barrier;
  });
}

static_arrays lay_out_static_arrays(Function& kernel, std::uint64_t least_alignment) {
  static_arrays arrays;
  for (const CallInst* call : calls_to(kernel, builtin::static_local_memory)) {
    arrays.size = alignTo(arrays.size, std::max(constant_argument(*call, 1).value_or(1), least_alignment));
    arrays.offsets[call] = arrays.size;
    arrays.size += constant_argument(*call, 0).value_or(0);
  }
  return arrays;
}

void inline_portable_maths(Module& module) {
  for (Function& function : module)
    if (function.getName().starts_with(builtin::maths_prefix)) {
      function.removeFnAttr(Attribute::NoInline);
      function.addFnAttr(Attribute::AlwaysInline);
    }
}

void fold_features(Module& module, function_ref<bool(sycl::detail::device_feature)> has) {
  if (!module.getFunction(builtin::has)) return;
  replace_calls(module, builtin::has, [&](builder& build, CallInst& call) {
    return build.getInt1(has(enum_argument<sycl::detail::device_feature>(call, 0)));
  });
  run_passes(module, nullptr, "function(instsimplify,simplifycfg)");
}

} // namespace sheaf::compiler
