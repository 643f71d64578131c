// What widened code needs for one x86-64 level.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::cpu::wide {

enum class vector_level : std::uint8_t { none, avx2, avx512 };
vector_level vector_level_of(llvm::StringRef architecture);

// Keeps or removes the widened code.
void choose_code_for(llvm::Module& module, vector_level level);
// Takes the next two steps, after which nothing may be optimised.
void lower_vectors_for(llvm::Module& module, vector_level level);
void lower_masked_accesses(llvm::Function& function, vector_level level);
void keep_masks_as_elements(llvm::Function& function);

} // namespace sheaf::compiler::cpu::wide
