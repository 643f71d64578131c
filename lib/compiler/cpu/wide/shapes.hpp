// How a value differs from lane to lane, and how that follows from its operands.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::cpu::wide {

// In each running lane, a linear value is its base plus the lane's number times the stride, with wrap-around.
// A likely one is so whenever a flag says it, which is worked out beside the base at run time.
struct shape {
  enum kind : std::uint8_t { unknown, linear, likely, varying };

  [[nodiscard]] bool is_uniform() const { return form == linear && stride == 0; }
  [[nodiscard]] bool has_base() const { return form == linear || form == likely; }
  bool operator==(const shape&) const = default;

  kind form = varying;
  std::int64_t stride = 0;
  unsigned zeros = 0;            // so many low bits of the base are zero; for a uniform value, ask LLVM
  bool rests_on_divisor = false; // its flag fails for every vector if that is small, not only at edges
};

inline constexpr shape uniform_shape{shape::linear};

// What is known of a value that has one of the two shapes, the same one in all lanes.
shape either(const shape& first, const shape& second);

// What the flag must test, beside the flags of the operands.
enum class doubt : std::uint8_t {
  none,
  signed_wrap,   // from the subject's first lane to its last
  unsigned_wrap, // likewise
  carry,         // out of the low `bits` of the subject
  quotient,      // all lanes must have the same one
  clamp,         // a minimum or maximum must leave all lanes as they are
  choice,        // all lanes must select an arm that has the result's stride
};

struct derivation {
  shape result;
  doubt test = doubt::none;
  unsigned bits = 0;
  unsigned subject = 0; // the operand that is tested
};

// For any instruction but a phi.
derivation derive(const llvm::Instruction& instruction, unsigned width,
                  llvm::function_ref<shape(const llvm::Value&)> shape_of);

} // namespace sheaf::compiler::cpu::wide
