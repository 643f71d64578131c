// The builtins of joint_matrix become mma, ldmatrix and movmatrix.
#include "compiler/builtins.hpp"
#include "compiler/cuda/lower.hpp"
#include "compiler/pipeline.hpp"

#include <llvm/ADT/StringExtras.h>

namespace sheaf::compiler::cuda {

using namespace llvm;
using sycl::detail::device_feature;

namespace {

// Volta's tensor cores share a matrix among the lanes in another way.
constexpr unsigned first_architecture_with_matrices = 75;
constexpr unsigned first_architecture_with_all_matrices = 80;
constexpr unsigned ptx_version_for_matrices = 65;
constexpr unsigned ptx_version_for_transposition = 78;

struct product_instruction {
  StringLiteral suffix;
  char factor_register, sum_register;
  unsigned tall, narrow, sums; // registers
};

// In the order of matrix_product.
constexpr product_instruction whole_products[] = {{"m16n8k16.row.col.f32.f16.f16.f32", 'r', 'f', 4, 2, 4},
                                                  {"m16n8k16.row.col.f16.f16.f16.f16", 'r', 'r', 4, 2, 2},
                                                  {"m16n8k16.row.col.s32.s8.s8.s32", 'r', 'r', 2, 1, 4},
                                                  {"m16n8k16.row.col.s32.u8.u8.s32", 'r', 'r', 2, 1, 4},
                                                  {"m16n8k16.row.col.f32.bf16.bf16.f32", 'r', 'f', 4, 2, 4},
                                                  {"m16n8k8.row.col.f32.tf32.tf32.f32", 'r', 'f', 4, 2, 4},
                                                  {"m8n8k4.row.col.f64.f64.f64.f64", 'd', 'd', 1, 1, 2}};
// Turing takes two steps: along K for halves, and along the lines for integers.
constexpr product_instruction half_products[] = {{"m16n8k8.row.col.f32.f16.f16.f32", 'r', 'f', 2, 1, 4},
                                                 {"m16n8k8.row.col.f16.f16.f16.f16", 'r', 'r', 2, 1, 2},
                                                 {"m8n8k16.row.col.s32.s8.s8.s32", 'r', 'r', 1, 1, 2},
                                                 {"m8n8k16.row.col.s32.u8.u8.s32", 'r', 'r', 1, 1, 2}};

// Such as "{$2, $3}".
std::string register_list(unsigned first, unsigned count) {
  return "{" +
         join(map_range(seq(first, first + count), [](unsigned number) { return "$" + utostr(number); }),
              ", ") +
         "}";
}

Type* register_type(builder& build, char kind) {
  return kind == 'd' ? build.getDoubleTy() : kind == 'f' ? build.getFloatTy() : build.getInt32Ty();
}

Value* as_registers(builder& build, Value* words, char kind) {
  return build.CreateBitCast(words, FixedVectorType::get(register_type(build, kind), kind == 'd' ? 2 : 4));
}

// Puts the `count` results of an instruction into `into`, from `first` on.
Value* with_results(builder& build, Value* into, Value* results, unsigned first, unsigned count) {
  for (unsigned index = 0; index < count; ++index)
    into = build.CreateInsertElement(into, count == 1 ? results : build.CreateExtractValue(results, index),
                                     first + index);
  return into;
}

Type* result_type(Type* each, unsigned count) {
  return count == 1 ? each : StructType::get(each->getContext(), SmallVector<Type*>(count, each));
}

Value* lower_product(builder& build, CallInst& call, const architecture& gpu) {
  const auto kind = enum_argument<std::size_t>(call, 0);
  const product_instruction& whole = whole_products[kind];
  const bool is_split = gpu.number < first_architecture_with_all_matrices;
  const product_instruction& part = is_split ? half_products[kind] : whole;
  Value* tall = as_registers(build, call.getArgOperand(1), part.factor_register);
  Value* narrow = as_registers(build, call.getArgOperand(2), part.factor_register);
  Value* sums = as_registers(build, call.getArgOperand(3), part.sum_register);

  for (unsigned step = 0; step < (is_split ? 2U : 1U); ++step) {
    std::string text = ("mma.sync.aligned." + part.suffix + " ").str() + register_list(0, part.sums);
    SmallVector<std::string> constraints(part.sums, {'=', part.sum_register});
    SmallVector<Value*> operands;
    const auto add_operand = [&](Value* all, char type, unsigned count, unsigned total) {
      text += ", " + register_list(constraints.size(), count);
      constraints.append(count, {type});
      for (unsigned index = 0; index < count; ++index)
        operands.push_back(build.CreateExtractElement(all, step * (total - count) + index));
    };
    add_operand(tall, part.factor_register, part.tall, whole.tall);
    add_operand(narrow, part.factor_register, part.narrow, whole.narrow);
    add_operand(sums, part.sum_register, part.sums, whole.sums);
    Value* results = inline_ptx(build, text + ";", join(constraints, ","),
                                result_type(register_type(build, part.sum_register), part.sums), operands,
                                ptx_effects::ordered(MemoryEffects::none()));
    sums = with_results(build, sums, results, step * (whole.sums - part.sums), part.sums);
  }
  return build.CreateBitCast(sums, call.getType());
}

Value* lower_block_load(builder& build, CallInst& call) {
  const auto blocks = enum_argument<unsigned>(call, 1);
  const std::string text = "ldmatrix.sync.aligned.m8n8.x" + utostr(blocks) +
                           (enum_argument<bool>(call, 2) ? ".trans" : "") + ".shared.b16 " +
                           register_list(0, blocks) + ", [$" + utostr(blocks) + "];";
  Value* line = build.CreateAddrSpaceCast(call.getArgOperand(0), build.getPtrTy(shared_space));
  Value* results = inline_ptx(
      build, text, join(SmallVector<StringRef>(blocks, "=r"), ",") + "," + shared_constraint(build),
      result_type(build.getInt32Ty(), blocks), line, ptx_effects::ordered(MemoryEffects::readOnly()));
  return with_results(build, Constant::getNullValue(call.getType()), results, 0, blocks);
}

} // namespace

unsigned choose_matrix_forms(Module& module, const architecture& gpu) {
  const auto is_called = [&](StringRef name) {
    const Function* function = module.getFunction(name);
    return function && !function->use_empty();
  };
  const bool asks_for_units =
      answer_tests(module, device_feature::matrix_units, gpu.number >= first_architecture_with_matrices);
  const bool asks_for_types = answer_tests(module, device_feature::all_matrix_types,
                                           gpu.number >= first_architecture_with_all_matrices);
  if (!asks_for_units && !asks_for_types) return 0;
  answer_tests(module, device_feature::hardware_lanes, true);
  run_passes(module, nullptr, "function(instsimplify,simplifycfg)");
  if (is_called(builtin::matrix_transpose)) return ptx_version_for_transposition;
  return is_called(builtin::matrix_load) || is_called(builtin::matrix_multiply) ? ptx_version_for_matrices
                                                                                : 0;
}

void lower_matrices(Module& module, const architecture& gpu) {
  replace_calls(module, builtin::matrix_multiply,
                [&](builder& build, CallInst& call) { return lower_product(build, call, gpu); });
  replace_calls(module, builtin::matrix_load, lower_block_load);
  replace_calls(module, builtin::matrix_transpose, [](builder& build, CallInst& call) {
    return inline_ptx(build, "movmatrix.sync.aligned.m8n8.trans.b16 $0, $1;", "=r,r", call.getType(),
                      call.getArgOperand(0), ptx_effects::ordered(MemoryEffects::none()));
  });
}

} // namespace sheaf::compiler::cuda
