// Group-local memory becomes CUDA's shared memory.
#include "compiler/builtins.hpp"
#include "compiler/cuda/lower.hpp"

#include <sheaf/cuda_kernel.hpp>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

// An array in CUDA's shared memory. Without a size, it is the memory that the launch asks for.
GlobalVariable* shared_array(Module& module, const Twine& name, std::optional<std::uint64_t> size,
                             std::uint64_t alignment) {
  auto* type =
      ArrayType::get(Type::getInt8Ty(module.getContext()), size ? std::max<std::uint64_t>(*size, 1) : 0);
  auto* array = new GlobalVariable(
      module, type, false, size ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage,
      size ? UndefValue::get(type) : nullptr, name, nullptr, GlobalValue::NotThreadLocal, shared_space);
  array->setAlignment(Align(std::max<std::uint64_t>(alignment, 16)));
  return array;
}

GlobalVariable* launch_local_memory(Module& module) {
  constexpr StringLiteral name = "sheaf_local_memory";
  GlobalVariable* known = module.getNamedGlobal(name);
  return known ? known : shared_array(module, name, std::nullopt, abi::max_argument_alignment);
}

// No less than the shared memory that the kernel's PTX would declare.
std::uint64_t declared_local_memory(Function& kernel) {
  const auto padded_size = [](const CallInst* call) {
    return alignTo(constant_argument(*call, 0).value_or(0), 16) +
           std::max<std::uint64_t>(constant_argument(*call, 1).value_or(1), 16) - 16;
  };
  std::uint64_t total = 0;
  for (Function* function : reached_functions(kernel)) {
    std::uint64_t collectives = 0;
    for (const CallInst* call : calls_to(*function, builtin::collective_memory))
      collectives = std::max(collectives, padded_size(call));
    total += collectives;
    for (const CallInst* call : calls_to(*function, builtin::static_local_memory)) total += padded_size(call);
  }
  return total;
}

} // namespace

bool mentions_local_memory(const Constant& constant) {
  if (const auto* variable = dyn_cast<GlobalValue>(&constant))
    return variable->getAddressSpace() == shared_space;
  return any_of(constant.operands(),
                [](const Use& part) { return mentions_local_memory(*cast<Constant>(part)); });
}

std::uint32_t move_large_local_memory(Function& kernel) {
  if (declared_local_memory(kernel) <= abi::cuda_max_declared_local_memory) return 0;
  const static_arrays arrays = lay_out_static_arrays(kernel, 16);
  const std::uint64_t size = alignTo(arrays.size, abi::max_argument_alignment);
  replace_calls(kernel, builtin::static_local_memory, [&](builder& build, CallInst& call) {
    Value* end = inline_ptx(build, "mov.u32 $0, %dynamic_smem_size;", "=r", build.getInt32Ty());
    // The mask changes nothing, but tells the optimiser of the alignment.
    Value* start = build.CreateAnd(build.CreateSub(end, build.getInt32(size)),
                                   -std::int64_t{abi::max_argument_alignment});
    Value* array =
        build.CreateInBoundsGEP(build.getInt8Ty(), launch_local_memory(*kernel.getParent()),
                                build.CreateAdd(start, build.getInt32(arrays.offsets.lookup(&call))));
    return build.CreateAddrSpaceCast(array, call.getType());
  });
  return static_cast<std::uint32_t>(size);
}

void lower_local_memory(Module& module) {
  replace_calls(module, builtin::local_memory, [&](builder& build, CallInst& call) {
    return build.CreateAddrSpaceCast(launch_local_memory(module), call.getType());
  });
  replace_calls(module, builtin::static_local_memory, [&](builder& build, CallInst& call) {
    return build.CreateAddrSpaceCast(shared_array(module, "sheaf_group_local", constant_argument(call, 0),
                                                  constant_argument(call, 1).value_or(1)),
                                     call.getType());
  });
  // A function's collectives share one array, as large as the largest of them needs.
  for (Function& function : module) {
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
    const auto calls = calls_to(function, builtin::collective_memory);
    if (calls.empty()) continue;
    for (const CallInst* call : calls) {
      size = std::max(size, constant_argument(*call, 0).value_or(0));
      alignment = std::max(alignment, constant_argument(*call, 1).value_or(1));
    }
    GlobalVariable* memory = shared_array(module, "sheaf_collective_memory", size, alignment);
    for (CallInst* call : calls)
      replace_instruction(*call, ConstantExpr::getAddrSpaceCast(memory, call->getType()));
  }
}

} // namespace sheaf::compiler::cuda
