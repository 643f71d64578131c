#include "compiler/cpu/flat_ranges.hpp"

#include "compiler/optimisations.hpp"

#include <sheaf/kernel.hpp>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>
#include <set>

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

// Beside a longer item, the start of a row costs little.
constexpr unsigned longest_flat_item = 300;

Argument* coordinate_of(Function& body, unsigned axis) { return body.getArg(1 + axis); }
Argument* side_of(Function& body, unsigned axis) { return body.getArg(1 + abi::axes + axis); }

// Each captured integer that scales a coordinate, with the axis below that coordinate's. A wrong guess only
// makes the launch's test fail.
MapVector<LoadInst*, flat_body::pitch> guess_pitches(Function& body, unsigned dimensions) {
  MapVector<LoadInst*, flat_body::pitch> pitches;
  for (unsigned axis = 1; axis < dimensions; ++axis) {
    SmallSetVector<Value*, 16> terms;
    terms.insert(coordinate_of(body, axis));
    for (std::size_t next = 0; next < terms.size(); ++next)
      for (User* user : terms[next]->users()) {
        if (!isa<BinaryOperator, CastInst>(user)) continue;
        terms.insert(user);
        if (cast<Instruction>(user)->getOpcode() != Instruction::Mul) continue;
        Value* factor = user->getOperand(user->getOperand(0) == terms[next] ? 1 : 0);
        auto* load = dyn_cast<LoadInst>(isa<CastInst>(factor) ? cast<User>(factor)->getOperand(0) : factor);
        std::int64_t offset = 0;
        if (load && (load->getType()->isIntegerTy(32) || load->getType()->isIntegerTy(64)) &&
            GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, body.getDataLayout()) ==
                body.getArg(0))
          pitches.insert({load, {offset, load->getType(), axis - 1}});
      }
  }
  return pitches;
}

// Products of values, each with its factor. It equals an integer or an address in all the bits that that has.
using polynomial = std::map<std::multiset<const Value*>, std::uint64_t>;

polynomial number(std::uint64_t value) { return {{{}, value}}; }
polynomial symbol(const Value* value) { return {{{value}, 1}}; }

// Gives sum + left * right.
polynomial add_product(polynomial sum, const polynomial& left, const polynomial& right) {
  for (const auto& [one, one_factor] : left)
    for (const auto& [other, other_factor] : right) {
      std::multiset<const Value*> product = one;
      product.insert(other.begin(), other.end());
      sum[product] += one_factor * other_factor;
    }
  return sum;
}

// With the linear id i, and the number r of the row among all rows, x is i - r * width and y is r - z *
// height. The parameters x and y are the symbols for i and r.
class linear_order {
public:
  linear_order(Function& body, unsigned dimensions, const MapVector<LoadInst*, flat_body::pitch>& pitches)
      : body_(body) {
    for (unsigned axis = 0; axis + 1 < dimensions; ++axis)
      known_[coordinate_of(body, axis)] =
          add_product(symbol(coordinate_of(body, axis)), {{{side_of(body, axis)}, ~std::uint64_t{0}}},
                      symbol(coordinate_of(body, axis + 1)));
    for (const auto& [load, pitch] : pitches) {
      known_[load] = symbol(side_of(body, pitch.axis));
      for (const User* user : load->users())
        if (isa<SExtInst, ZExtInst>(user)) known_[user] = symbol(side_of(body, pitch.axis));
    }
  }

  // Whether r and z cancel before anything but a sum or a product uses them.
  bool is_all_that_matters() {
    constexpr std::size_t most_products = 32;
    for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&body_))
      for (const Instruction& instruction : *block)
        if (std::optional<polynomial> result = work_out(instruction);
            result && result->size() <= most_products)
          known_.try_emplace(&instruction, std::move(*result));
    return all_of(instructions(body_), [&](const Instruction& instruction) {
      return known_.contains(&instruction) ||
             none_of(instruction.operand_values(),
                     [&](const Value* operand) { return depends_on_row(operand); });
    });
  }

  [[nodiscard]] bool depends_on_row(const Value* value) const {
    const unsigned bits = value->getType()->isIntegerTy() ? value->getType()->getIntegerBitWidth() : 64;
    return any_of(of(value), [&](const auto& term) {
      return (term.second & maskTrailingOnes<std::uint64_t>(std::min(bits, 64U))) != 0 &&
             (term.first.contains(coordinate_of(body_, 1)) || term.first.contains(coordinate_of(body_, 2)));
    });
  }

private:
  [[nodiscard]] polynomial of(const Value* value) const {
    if (const auto* constant = dyn_cast<ConstantInt>(value); constant && constant->getBitWidth() <= 64)
      return number(constant->getSExtValue());
    const auto found = known_.find(value);
    return found != known_.end() ? found->second : symbol(value);
  }

  [[nodiscard]] std::optional<polynomial> address_of(const GetElementPtrInst& address) const {
    const DataLayout& layout = body_.getDataLayout();
    polynomial sum = of(address.getPointerOperand());
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
      if (step.isStruct() || !step.getOperand()->getType()->isIntegerTy(64)) return std::nullopt;
      sum =
          add_product(std::move(sum), of(step.getOperand()), number(step.getSequentialElementStride(layout)));
    }
    return sum;
  }

  [[nodiscard]] std::optional<polynomial> work_out(const Instruction& instruction) const {
    if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
        address && address->getType()->isPointerTy())
      return address_of(*address);
    const auto operand = [&](unsigned index) { return of(instruction.getOperand(index)); };
    const auto* type = dyn_cast<IntegerType>(instruction.getType());
    if (!type || type->getBitWidth() > 64) return std::nullopt;
    switch (instruction.getOpcode()) {
    case Instruction::Trunc: return operand(0);
    case Instruction::Add: return add_product(operand(0), operand(1), number(1));
    case Instruction::Sub: return add_product(operand(0), operand(1), number(~std::uint64_t{0}));
    case Instruction::Mul: return add_product({}, operand(0), operand(1));
    case Instruction::Shl:
      if (const auto* places = dyn_cast<ConstantInt>(instruction.getOperand(1));
          places && places->getValue().ult(64))
        return add_product({}, operand(0), number(std::uint64_t{1} << places->getZExtValue()));
      return std::nullopt;
    default: return std::nullopt;
    }
  }

  Function& body_;
  DenseMap<const Value*, polynomial> known_;
};

} // namespace

std::optional<flat_body> make_flat_body(Function& body, unsigned dimensions) {
  if (dimensions < 2 || !is_enabled(optimisation::flat_ranges) ||
      body.getInstructionCount() > longest_flat_item)
    return std::nullopt;
  const auto pitches = guess_pitches(body, dimensions);
  linear_order order(body, dimensions, pitches);
  if (!order.is_all_that_matters()) return std::nullopt;

  ValueToValueMapTy copies;
  flat_body flat{CloneFunction(&body, copies), {}};
  for (const auto& [load, pitch] : pitches) flat.pitches.push_back(pitch);
  // The results stay, but the steps towards them differ and may overflow.
  for (const Instruction& instruction : instructions(body))
    if (any_of(instruction.operand_values(),
               [&](const Value* operand) { return order.depends_on_row(operand); }))
      cast<Instruction>(copies[&instruction])->dropPoisonGeneratingAnnotations();
  return flat;
}

} // namespace sheaf::compiler::cpu
