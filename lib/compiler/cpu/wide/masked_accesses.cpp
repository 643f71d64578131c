// Spells out the masked loads and stores, gathers and scatters that the back end would handle badly.
#include "compiler/cpu/wide/levels.hpp"
#include "compiler/cpu/wide/vectors.hpp"
#include "compiler/pipeline.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

// A part of an address that is the same for all lanes is added to each as a scalar. What is left often does
// not change in the loop around it, and is taken apart only once.
Value* address_part(builder& build, Value* wide, unsigned lane, unsigned depth = 0) {
  constexpr unsigned deepest = 4;
  if (!wide->getType()->isVectorTy()) return wide;
  if (Value* same = getSplatValue(wide)) return same;
  auto* source = dyn_cast<Instruction>(wide);
  const auto part = [&](Value* operand) { return address_part(build, operand, lane, depth + 1); };
  if (auto* address = dyn_cast_or_null<GetElementPtrInst>(source); address && depth < deepest) {
    const auto operands = to_vector(map_range(address->operand_values(), part));
    return build.CreateGEP(address->getSourceElementType(), operands[0], ArrayRef(operands).drop_front());
  }
  if (isa_and_present<SExtInst, ZExtInst>(source))
    return build.CreateCast(cast<CastInst>(source)->getOpcode(), part(source->getOperand(0)),
                            wide->getType()->getScalarType());
  if (source && source->getOpcode() == Instruction::Add && depth < deepest &&
      any_of(
          source->operand_values(), [](Value* each) { return isa<Constant>(each) || getSplatValue(each); })) {
    Value* first = part(source->getOperand(0));
    return build.CreateAdd(first, part(source->getOperand(1)));
  }
  return build.CreateExtractElement(wide, lane);
}

// A masked access, in any of LLVM's spellings.
struct masked_access {
  explicit masked_access(IntrinsicInst& call)
      : is_load(!call.getType()->isVoidTy()), address(call.getArgOperand(is_load ? 0 : 1)),
        mask(call.getArgOperand(call.arg_size() - (is_load ? 2 : 1))),
        lanes(call.getArgOperand(is_load ? call.arg_size() - 1 : 0)),
        type(cast<FixedVectorType>(lanes->getType())) {}

  Value* one(builder& build, Value* place, function_ref<Value*()> stored) const {
    if (is_load) return build.CreateAlignedLoad(type->getElementType(), place, Align(1));
    return build.CreateAlignedStore(stored(), place, Align(1));
  }

  Value* for_all_lanes(builder& build) const {
    if (!address->getType()->isVectorTy()) {
      if (is_load) return build.CreateAlignedLoad(type, address, Align(1));
      return build.CreateAlignedStore(lanes, address, Align(1));
    }
    Value* loaded = is_load ? PoisonValue::get(type) : nullptr;
    for (unsigned lane = 0; lane < type->getNumElements(); ++lane) {
      Value* value = one(build, address_part(build, address, lane),
                         [&] { return build.CreateExtractElement(lanes, lane); });
      if (is_load) loaded = build.CreateInsertElement(loaded, value, lane);
    }
    return loaded;
  }

  Value* in_a_loop(builder& build) const {
    const lane_array values(build, type->getElementType(), type->getNumElements());
    values.store(lanes);
    std::optional<lane_array> places;
    if (address->getType()->isVectorTy())
      places.emplace(build, build.getPtrTy(), type->getNumElements()).store(address);
    for_each_lane(build, mask, [&](Value* lane) {
      Value* place =
          places ? places->load_lane(lane) : build.CreateGEP(type->getElementType(), address, lane);
      Value* value = one(build, place, [&] { return values.load_lane(lane); });
      if (is_load) values.store_lane(lane, value);
    });
    return is_load ? values.load() : nullptr;
  }

  bool is_load;
  Value* address;
  Value* mask;
  Value* lanes; // what is stored, or what the lanes get that load nothing
  FixedVectorType* type;
};

// The instructions for gathers and scatters are slower than single accesses on AMD's processors, and on
// Intel's with today's microcode. AVX2's masked store is slow on AMD's, and it has none for small elements.
void lower_masked_access(IntrinsicInst& call, vector_level level) {
  const masked_access access(call);
  const bool is_scattered = access.address->getType()->isVectorTy();
  const bool is_small =
      access.type->getElementType()->isIntegerTy() && access.type->getScalarSizeInBits() < 32;
  const bool has_instruction = !is_scattered && (level == vector_level::avx512 ||
                                                 !(is_small || access.type->getElementType()->isHalfTy()));
  if (has_instruction && (level == vector_level::avx512 || access.is_load)) return;
  replace_by_blocks(call, [&](builder& build) {
    if (call.hasFnAttr(Attribute::Cold)) return access.in_a_loop(build);
    return usually(
        build, all_lanes(build, access.mask), [&] { return access.for_all_lanes(build); },
        [&] { return has_instruction ? build.Insert(call.clone()) : access.in_a_loop(build); });
  });
}

} // namespace

void lower_masked_accesses(Function& function, vector_level level) {
  SmallVector<IntrinsicInst*> accesses;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call && is_contained({Intrinsic::masked_load, Intrinsic::masked_store, Intrinsic::masked_gather,
                              Intrinsic::masked_scatter},
                             call->getIntrinsicID()))
      accesses.push_back(call);
  for (IntrinsicInst* call : accesses) lower_masked_access(*call, level);
  if (!accesses.empty()) run_passes(function, nullptr, "simplifycfg,early-cse,loop-mssa(licm),adce,sink");
}

} // namespace sheaf::compiler::cpu::wide
