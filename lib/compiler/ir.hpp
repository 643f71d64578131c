// Small helpers for reading and writing LLVM IR.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <optional>

namespace sheaf::compiler {

using builder = llvm::IRBuilder<>;

inline llvm::Error failure(const llvm::Twine& message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

// The name of the function that `value` calls. Empty for an indirect call, and for what is no call.
llvm::StringRef callee_name(const llvm::Value& value);
std::optional<std::uint64_t> constant_argument(const llvm::CallBase& call, unsigned index);

// These two return copies of their lists, in program order, so the caller may edit the IR as it goes.
llvm::SmallVector<llvm::CallInst*> calls_to(llvm::Function& caller, llvm::StringRef callee);
llvm::SmallVector<llvm::Instruction*> all_instructions(llvm::Module& module);

// `lower` builds at the call and returns its value, or null for a void call.
using call_lowering = llvm::function_ref<llvm::Value*(builder&, llvm::CallInst&)>;
void replace_calls(llvm::Function& caller, llvm::StringRef callee, call_lowering lower);
void replace_calls(llvm::Module& module, llvm::StringRef callee, call_lowering lower);
void erase_calls(llvm::Module& module, llvm::StringRef callee);
void replace_instruction(llvm::Instruction& old, llvm::Value* replacement);

// Calls a function or an intrinsic, which it first declares if the module lacks it.
llvm::CallInst* call_by_name(builder& build, llvm::StringRef name, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments = {});
void mark_pure(llvm::Function& function);

// Gives `value_of(axis)`, by selecting among all three if `axis` is known only at run time.
llvm::Value* select_axis(builder& build, llvm::Value* axis,
                         llvm::function_ref<llvm::Value*(unsigned)> value_of);

// Runs `body` for each index of [begin, end), which must not be empty. The body leaves the builder in
// an open block. Returns the back edge, which carries the loop's metadata.
llvm::Instruction* emit_loop(builder& build, llvm::Value* begin, llvm::Value* end,
                             llvm::function_ref<void(llvm::Value*)> body);
void emit_if(builder& build, llvm::Value* condition, llvm::function_ref<void()> body);
void set_loop_properties(llvm::Instruction& back_edge, llvm::ArrayRef<llvm::Metadata*> properties);
void keep_rolled(llvm::Instruction& back_edge);

// Declares an entry point, whose name may be `body`'s own. `body` becomes private, to be inlined.
llvm::Function& make_entry(llvm::Function& body, llvm::StringRef name,
                           llvm::ArrayRef<llvm::Type*> parameters);

// `root` and the defined functions that it calls, directly or not.
llvm::SmallVector<llvm::Function*> reached_functions(llvm::Function& root);
// Whether items could observe each other through this instruction, other than by a data race.
bool orders_memory(const llvm::Instruction& instruction);
// Whether it stores the address of a constant, such as a vtable, which later kernels may then use. A copy of
// its code that is made at run time would have its own constants, and may be unloaded first.
bool stores_address_of_constant(const llvm::Instruction& instruction);

// What restrict pointers promise holds within one call by one item, so not once items are interleaved.
void drop_alias_scopes(llvm::Instruction& instruction);

// Links in those functions of the bitcode that `module` declares, as private copies.
llvm::Error link_needed(llvm::Module& module, std::unique_ptr<llvm::Module> library);

} // namespace sheaf::compiler
