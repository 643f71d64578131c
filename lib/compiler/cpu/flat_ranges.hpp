// A kernel over several dimensions that depends only on its item's place in the linear order needs no loop
// for each row. That matters where rows are shorter than vectors.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::cpu {

struct flat_body {
  // A capture that the code takes to equal the range's size on this axis, such as an accessor's row length.
  struct pitch {
    std::int64_t offset;
    llvm::Type* type;
    unsigned axis;
  };
  static constexpr std::uint64_t longest_side = INT32_MAX; // on axes 0 and 1, if there are pitches

  llvm::Function* code; // called as the body is, but with the linear id for x, and zero for y and z
  llvm::SmallVector<pitch> pitches;
};

std::optional<flat_body> make_flat_body(llvm::Function& body, unsigned dimensions);

} // namespace sheaf::compiler::cpu
