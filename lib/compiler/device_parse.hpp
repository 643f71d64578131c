// Parses the source again, as a device compiler would, for files that test the device's macros.
#pragma once

#include "compiler/source_facts.hpp"
#include "compiler/target.hpp"

namespace sheaf::compiler {

// Whether a parse defines __SSE2__, __AVX2__ and their kin as the host's does. With them, types have the
// host's layouts for sure. Without them, libraries take their portable branches.
enum class vector_macros { as_on_host, undefined };

struct parsed_source {
  std::unique_ptr<llvm::Module> module; // only what kernels and exported functions reach
  std::string messages;                 // of #warning
};

// A null `device` asks for the host's triple and calling convention.
llvm::Expected<parsed_source> parse_as_device_code(llvm::LLVMContext& context, const source_facts& facts,
                                                   const target* device, vector_macros macros);

} // namespace sheaf::compiler
