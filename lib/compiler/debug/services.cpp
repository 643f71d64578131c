#include "compiler/builtins.hpp"
#include "compiler/debug/steps.hpp"
#include "compiler/fold.hpp"
#include "compiler/group_statics.hpp"
#include "compiler/tangles.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace sheaf::compiler::debug {

using namespace llvm;

namespace {

// The functions that lead to `name` and are not recursive, callers first.
SmallVector<Function*> functions_leading_to(Module& module, StringRef name) {
  SmallVector<Function*> found;
  SmallPtrSet<const Function*, 16> leads{module.getFunction(name)};
  if (leads.contains(nullptr)) return found;
  CallGraph calls(module);
  for (auto component = scc_begin(&calls); !component.isAtEnd(); ++component)
    if (const CallGraphNode* node = component->front();
        node->getFunction() && !component.hasCycle() &&
        any_of(*node, [&](const auto& call) { return leads.contains(call.second->getFunction()); })) {
      leads.insert(node->getFunction());
      found.push_back(node->getFunction());
    }
  std::ranges::reverse(found);
  return found;
}

// Each call of such a function has local memory of its own, as if it were inlined. Copies keep its frame.
void copy_owners_of_local_memory(Module& module) {
  for (Function* owner : functions_leading_to(module, builtin::static_local_memory))
    while (owner->hasNUsesOrMore(2)) {
      auto* call = cast<CallInst>(owner->user_back());
      ValueToValueMapTy copies;
      call->setCalledFunction(CloneFunction(owner, copies));
    }
}

// A tangle depends on all the branches that lead to it, which must be in one function.
void flatten_to_tangles(Module& module, ArrayRef<Function*> kernels) {
  const SmallVector<Function*> leading = functions_leading_to(module, builtin::tangle);
  for (Function* function : reverse(leading))
    for (User* user : to_vector(function->users())) {
      InlineFunctionInfo inlining;
      InlineFunction(*cast<CallInst>(user), inlining);
    }
  for (Function* kernel : kernels) resolve_tangles(*kernel);
}

void lower_local_memory(Module& module) {
  const auto new_site = [&](builder& build) {
    return new GlobalVariable(module, build.getInt8Ty(), false, GlobalValue::PrivateLinkage,
                              build.getInt8(0));
  };
  const auto ask = [](builder& build, Value* size, Value* alignment, Value* site) {
    return call_by_name(build, service_name("static_local_memory"), build.getPtrTy(),
                        {size, alignment, site});
  };
  replace_calls(module, builtin::static_local_memory, [&](builder& build, CallInst& call) {
    return ask(build, call.getArgOperand(0), call.getArgOperand(1), new_site(build));
  });

  const DataLayout& layout = module.getDataLayout();
  for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals()))) {
    if (!is_group_static(*variable)) continue;
    convertUsersOfConstantsToInstructions({variable});
    builder build(module.getContext());
    Value* site = new_site(build);
    DenseMap<Function*, Value*> addresses;
    for (Use& use : make_early_inc_range(variable->uses())) {
      auto* user = dyn_cast<Instruction>(use.getUser());
      if (!user) continue;
      Value*& address = addresses[user->getFunction()];
      if (!address) {
        build.SetInsertPoint(&*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        address = ask(build, build.getInt64(layout.getTypeAllocSize(variable->getValueType())),
                      build.getInt64(layout.getPreferredAlign(variable).value()), site);
      }
      use.set(address);
    }
  }
}

// As in the ordinary form, an exported function gets null and falls back on a table.
void lower_specialization_constants(Module& module, const container::part& part, Module& host,
                                    const host_symbol_table& symbols) {
  replace_calls(module, builtin::specialization_constant, [&](builder& build, CallInst& call) -> Value* {
    const unsigned number = symbols.idFor(host.getNamedGlobal(call.getArgOperand(0)->getName()));
    if (number == 0 || part.kernels.empty()) return Constant::getNullValue(call.getType());
    return call_by_name(build, service_name("specialization_constant"), call.getType(),
                        build.getInt32(number - 1));
  });
}

void redirect(Module& module, StringRef from, StringRef to) {
  Function* function = module.getFunction(from);
  if (!function) return;
  function->replaceAllUsesWith(module.getOrInsertFunction(to, function->getFunctionType()).getCallee());
  function->eraseFromParent();
}

} // namespace

std::string service_name(StringRef service) { return (StringRef(abi::debug_service_prefix) + service).str(); }

void lower_to_services(Module& module, ArrayRef<Function*> kernels, const container::part& part, Module& host,
                       const built_unit& built) {
  copy_owners_of_local_memory(module);
  flatten_to_tangles(module, kernels);
  lower_local_memory(module);
  lower_specialization_constants(module, part, host, built.host_symbols);
  fold_sub_group_width(module, part);
  replace_calls(module, builtin::has, [](builder& build, CallInst&) { return build.getFalse(); });
  for (const StringRef marker : {builtin::scoped, builtin::read_only})
    replace_calls(module, marker, [](builder&, CallInst& call) { return call.getArgOperand(0); });
  for (const StringRef mark : {builtin::await_copies, builtin::refuse}) erase_calls(module, mark);

  redirect(module, builtin::reuse_barrier, builtin::group_barrier);
  redirect(module, assert_function, "__sheaf_cpu_fault");
  for (const StringRef name : {builtin::local_id,
                               builtin::local_size,
                               builtin::group_id,
                               builtin::group_count,
                               builtin::lane_id,
                               builtin::group_barrier,
                               builtin::sub_group_barrier,
                               builtin::shuffle,
                               builtin::ballot,
                               builtin::part_barrier,
                               builtin::part_shuffle,
                               builtin::part_ballot,
                               builtin::running_lanes,
                               builtin::root_barrier,
                               builtin::yield,
                               builtin::fence,
                               builtin::local_memory,
                               builtin::collective_memory,
                               builtin::space_of,
                               builtin::begin_items,
                               builtin::end_items,
                               StringLiteral("__sheaf_hook_index"),
                               StringLiteral("__sheaf_hook_local_accessor"),
                               StringLiteral("__sheaf_hook_item")})
    redirect(module, name, service_name(name.drop_front(StringRef("__sheaf_").size())));
}

} // namespace sheaf::compiler::debug
