#include "compiler/cuda/lower.hpp"

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

// Writes the PTX for one atomic instruction of the IR.
class atomic_writer {
public:
  atomic_writer(Instruction& instruction, AtomicOrdering order)
      : instruction_(instruction), build_(&instruction), order_(order) {
    const SyncScope::ID scope = getAtomicSyncScopeID(&instruction).value_or(SyncScope::System);
    LLVMContext& context = instruction.getContext();
    scope_ = scope == context.getOrInsertSyncScopeID("block") || scope == SyncScope::SingleThread ? ".cta"
             : scope == context.getOrInsertSyncScopeID("device")                                  ? ".gpu"
                                                                                                  : ".sys";
  }

  void lower_fence() {
    fence();
    instruction_.eraseFromParent();
  }

  void lower(LoadInst& load) {
    if (!is_word(load.getType())) return fence_around([&] { load.setOrdering(AtomicOrdering::Monotonic); });
    Value* bits = access("ld", isAcquireOrStronger(order_) ? ".acquire" : ".relaxed", ".b", load.getType(),
                         load.getPointerOperand(), {});
    replace_instruction(load, build_.CreateBitOrPointerCast(bits, load.getType()));
  }

  void lower(StoreInst& store) {
    Value* value = store.getValueOperand();
    if (!is_word(value->getType()))
      return fence_around([&] { store.setOrdering(AtomicOrdering::Monotonic); });
    access("st", isReleaseOrStronger(order_) ? ".release" : ".relaxed", ".b", value->getType(),
           store.getPointerOperand(), value);
    store.eraseFromParent();
  }

  void lower(AtomicCmpXchgInst& exchange) {
    Value* expected = exchange.getCompareOperand();
    if (!is_word(expected->getType()))
      return fence_around([&] {
        exchange.setSuccessOrdering(AtomicOrdering::Monotonic);
        exchange.setFailureOrdering(AtomicOrdering::Monotonic);
      });
    Value* bits = access("atom", update_semantics(), ".cas.b", expected->getType(),
                         exchange.getPointerOperand(), {expected, exchange.getNewValOperand()});
    Value* found = build_.CreateBitOrPointerCast(bits, expected->getType());
    Value* result = build_.CreateInsertValue(PoisonValue::get(exchange.getType()), found, 0);
    replace_instruction(exchange, build_.CreateInsertValue(result, build_.CreateICmpEQ(found, expected), 1));
  }

  void lower(AtomicRMWInst& update) {
    const StringRef operation = operation_of(update.getOperation());
    if (operation.empty() || !is_word(update.getType()))
      return fence_around([&] { update.setOrdering(AtomicOrdering::Monotonic); });
    Value* value = update.getValOperand();
    if (update.getOperation() == AtomicRMWInst::Sub) value = build_.CreateNeg(value);
    if (update.getOperation() == AtomicRMWInst::FSub) value = build_.CreateFNeg(value);
    Value* bits =
        access("atom", update_semantics(), operation, update.getType(), update.getPointerOperand(), value);
    replace_instruction(update, build_.CreateBitOrPointerCast(bits, update.getType()));
  }

private:
  static StringRef operation_of(AtomicRMWInst::BinOp operation) {
    switch (operation) {
    case AtomicRMWInst::Xchg: return ".exch.b";
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return ".add.u";
    case AtomicRMWInst::And: return ".and.b";
    case AtomicRMWInst::Or: return ".or.b";
    case AtomicRMWInst::Xor: return ".xor.b";
    case AtomicRMWInst::Min: return ".min.s";
    case AtomicRMWInst::Max: return ".max.s";
    case AtomicRMWInst::UMin: return ".min.u";
    case AtomicRMWInst::UMax: return ".max.u";
    case AtomicRMWInst::FAdd:
    case AtomicRMWInst::FSub: return ".add.f";
    default: return "";
    }
  }

  [[nodiscard]] unsigned bits_of(Type* type) const {
    return instruction_.getModule()->getDataLayout().getTypeSizeInBits(type);
  }
  [[nodiscard]] bool is_word(Type* type) const {
    return !type->isVectorTy() && (bits_of(type) == 32 || bits_of(type) == 64);
  }
  [[nodiscard]] StringRef register_for(Type* type) const { return bits_of(type) == 32 ? "r" : "l"; }

  [[nodiscard]] StringRef update_semantics() const {
    if (isAcquireOrStronger(order_)) return isReleaseOrStronger(order_) ? ".acq_rel" : ".acquire";
    return isReleaseOrStronger(order_) ? ".release" : ".relaxed";
  }

  void fence() {
    const bool total = order_ == AtomicOrdering::SequentiallyConsistent;
    inline_ptx(build_, (total ? "fence.sc" : "fence.acq_rel") + scope_ + ";", "", build_.getVoidTy());
  }

  // For what has no instruction of its own: the back end expands it as a relaxed operation.
  void fence_around(function_ref<void()> relax) {
    relax();
    if (isReleaseOrStronger(order_)) fence();
    build_.SetInsertPoint(instruction_.getNextNode());
    if (isAcquireOrStronger(order_)) fence();
  }

  // All values travel as integers: PTX's bit-typed registers suit every operation.
  Value* access(StringRef opcode, StringRef semantics, StringRef operation, Type* type, Value* address,
                ArrayRef<Value*> values) {
    if (order_ == AtomicOrdering::SequentiallyConsistent) fence();
    unsigned space = address->getType()->getPointerAddressSpace();
    if (space != global_space && space != shared_space) {
      address = build_.CreateAddrSpaceCast(address, build_.getPtrTy());
      space = generic_space;
    }
    // Over PCIe, only an update at system scope is atomic against the host's. A sequentially consistent one
    // pays for its fences anyway, and those alone need the narrower scope.
    const bool includes_host = opcode == "atom" && order_ == AtomicOrdering::SequentiallyConsistent &&
                               scope_ == ".gpu" && space != shared_space;
    const bool returns = opcode != "st";
    Type* word = build_.getIntNTy(bits_of(type));
    std::string text = (opcode + (includes_host ? ".relaxed.sys" : (semantics + scope_).str()) +
                        (space == global_space   ? ".global"
                         : space == shared_space ? ".shared"
                                                 : "") +
                        operation + Twine(bits_of(type)) + (returns ? " $0, [$1]" : " [$0]"))
                           .str();
    std::string constraints = returns ? ("=" + register_for(type) + ",").str() : "";
    constraints += register_for(address->getType());
    SmallVector<Value*> arguments{address};
    for (Value* value : values) {
      text += ", $" + std::to_string(arguments.size() + (returns ? 1 : 0));
      constraints += ("," + register_for(type)).str();
      arguments.push_back(build_.CreateBitOrPointerCast(value, word));
    }
    if (includes_host) text += ";\n\tfence.acq_rel.gpu";
    return inline_ptx(build_, text + ";", constraints, returns ? word : build_.getVoidTy(), arguments);
  }

  Instruction& instruction_;
  builder build_;
  AtomicOrdering order_;
  StringRef scope_;
};

} // namespace

void lower_atomics(Module& module) {
  for (Instruction* instruction : all_instructions(module)) {
    if (!instruction->isAtomic()) continue;
    if (auto* load = dyn_cast<LoadInst>(instruction))
      atomic_writer(*load, load->getOrdering()).lower(*load);
    else if (auto* store = dyn_cast<StoreInst>(instruction))
      atomic_writer(*store, store->getOrdering()).lower(*store);
    else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction))
      atomic_writer(*exchange, exchange->getMergedOrdering()).lower(*exchange);
    else if (auto* update = dyn_cast<AtomicRMWInst>(instruction))
      atomic_writer(*update, update->getOrdering()).lower(*update);
    else
      atomic_writer(*instruction, cast<FenceInst>(instruction)->getOrdering()).lower_fence();
  }
}

} // namespace sheaf::compiler::cuda
