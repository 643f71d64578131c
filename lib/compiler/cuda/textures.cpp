// Texture and surface instructions. They are inline PTX, since LLVM's intrinsics count as writes to any
// memory.
#include "compiler/builtins.hpp"
#include "compiler/cuda/lower.hpp"

namespace sheaf::compiler::cuda {

using namespace llvm;
using sycl::detail::texture_form;

namespace {

// The builtins' arguments.
constexpr unsigned handle_argument = 2;
constexpr unsigned position_argument = 3;
constexpr unsigned after_position = 6;

using operand_list = SmallVector<Value*, 4>;

StringRef geometry_of(const CallInst& call) {
  constexpr StringLiteral names[] = {"1d", "2d", "3d", "a1d", "a2d", "cube"};
  return names[enum_argument<std::size_t>(call, 0)];
}

StringRef texel_suffix(const CallInst& call) {
  constexpr StringLiteral names[] = {"f32", "s32", "u32"};
  return names[enum_argument<std::size_t>(call, 1)];
}

// The three arguments from `first` on, as PTX wants them: the layer in front, and never three.
operand_list coordinates_of(const CallInst& call, unsigned first, Value* layer = nullptr) {
  Value* x = call.getArgOperand(first);
  Value* y = call.getArgOperand(first + 1);
  Value* z = call.getArgOperand(first + 2);
  if (layer == nullptr) layer = z;
  switch (enum_argument<texture_form>(call, 0)) {
  case texture_form::line: return {x};
  case texture_form::plane: return {x, y};
  case texture_form::layered_line: return {layer, x};
  case texture_form::layered_plane: return {layer, x, y, y};
  default: return {x, y, z, z};
  }
}

// Writes one instruction from left to right. Its results come first.
class texture_instruction {
public:
  texture_instruction(builder& build, const Twine& opcode) : build_(build), text_(opcode.str()) {}

  void add_results(Type* type, unsigned count) {
    results_.assign(count, type);
    next_operand() += '{';
    for (unsigned index = 0; index < count; ++index) add_register(index, "=", type);
    text_ += '}';
  }
  void add_place(const CallInst& call, ArrayRef<Value*> coordinates) {
    next_operand() += '[';
    add_inputs(call.getArgOperand(handle_argument));
    text_ += ", {";
    add_inputs(coordinates);
    text_ += "}]";
  }
  void add_scalar(Value* value) {
    next_operand();
    add_inputs(value);
  }
  void add_vector(ArrayRef<Value*> values) {
    next_operand() += '{';
    add_inputs(values);
    text_ += '}';
  }

  // Gives the results as four words. No kernel may read a pixel that it has written, so a texture is
  // constant. A surface's pixel may be read and then overwritten, so its accesses keep their order.
  Value* finish(MemoryEffects effects) {
    Type* result = results_.empty()       ? build_.getVoidTy()
                   : results_.size() == 1 ? results_.front()
                                          : StructType::get(build_.getContext(), results_);
    CallInst* call =
        inline_ptx(build_, text_ + ';', constraints_, result, inputs_, ptx_effects::solitary(effects));
    if (results_.empty()) return nullptr;
    Value* words = Constant::getNullValue(FixedVectorType::get(build_.getInt32Ty(), 4));
    for (unsigned index = 0; index < results_.size(); ++index) {
      Value* part = results_.size() == 1 ? call : build_.CreateExtractValue(call, index);
      words = build_.CreateInsertElement(words, build_.CreateZExtOrBitCast(part, build_.getInt32Ty()), index);
    }
    return words;
  }

private:
  std::string& next_operand() { return text_ += registers_ == 0 ? " " : ", "; }

  void add_register(std::size_t place, StringRef access, const Type* type) {
    text_ += (place == 0 ? "$" : ", $") + std::to_string(registers_);
    constraints_ += ((registers_++ == 0 ? "" : ",") + access).str();
    constraints_ += type->isFloatTy() ? 'f' : type->isIntegerTy(64) ? 'l' : type->isIntegerTy(16) ? 'h' : 'r';
  }

  void add_inputs(ArrayRef<Value*> values) {
    for (const auto [place, value] : enumerate(values)) add_register(place, "", value->getType());
    append_range(inputs_, values);
  }

  builder& build_;
  std::string text_, constraints_;
  unsigned registers_ = 0;
  SmallVector<Type*, 4> results_;
  SmallVector<Value*> inputs_;
};

texture_instruction read_texels(builder& build, const CallInst& call, const Twine& operation,
                                ArrayRef<Value*> coordinates) {
  const bool is_sampled = coordinates.back()->getType()->isFloatTy();
  texture_instruction read(build, operation + ".v4." + texel_suffix(call) + (is_sampled ? ".f32" : ".s32"));
  read.add_results(texel_suffix(call) == "f32" ? build.getFloatTy() : build.getInt32Ty(), 4);
  read.add_place(call, coordinates);
  return read;
}

// A pixel of a surface travels in one register of 16 bits, or up to four of 32.
struct surface_access {
  surface_access(builder& build, const CallInst& call, StringRef operation)
      : size(enum_argument<unsigned>(call, 1)), count(divideCeil(size, 4)),
        type(build.getIntNTy(size < 4 ? 16 : 32)), coordinates(coordinates_of(call, position_argument)),
        instruction(build, operation + ".b." + geometry_of(call) +
                               (count > 1 ? ".v" + std::to_string(count) : "") + ".b" +
                               Twine(8 * size / count) + ".zero") {
    // The first axis counts bytes. A position that is far outside must not come round into the image.
    Value*& x = coordinates[geometry_of(call).starts_with("a") ? 1 : 0];
    x = build.CreateMul(build.CreateBinaryIntrinsic(Intrinsic::umin, x, build.getInt32(INT32_MAX / size)),
                        build.getInt32(size));
  }

  unsigned size, count;
  Type* type;
  operand_list coordinates;
  texture_instruction instruction;
};

} // namespace

void lower_textures(Module& module) {
  const MemoryEffects constant = MemoryEffects::none();
  replace_calls(module, builtin::texture_fetch, [&](builder& build, CallInst& call) {
    return read_texels(build, call, "tex." + geometry_of(call), coordinates_of(call, position_argument))
        .finish(constant);
  });
  replace_calls(module, builtin::texture_sample, [&](builder& build, CallInst& call) {
    return read_texels(build, call, "tex." + geometry_of(call),
                       coordinates_of(call, position_argument, call.getArgOperand(after_position)))
        .finish(constant);
  });
  replace_calls(module, builtin::texture_level, [&](builder& build, CallInst& call) {
    texture_instruction read =
        read_texels(build, call, "tex.level." + geometry_of(call), coordinates_of(call, position_argument));
    read.add_scalar(call.getArgOperand(after_position));
    return read.finish(constant);
  });
  replace_calls(module, builtin::texture_gradient, [&](builder& build, CallInst& call) {
    texture_instruction read =
        read_texels(build, call, "tex.grad." + geometry_of(call), coordinates_of(call, position_argument));
    read.add_vector(coordinates_of(call, after_position));
    read.add_vector(coordinates_of(call, after_position + 3));
    return read.finish(constant);
  });
  replace_calls(module, builtin::texture_gather, [&](builder& build, CallInst& call) {
    return read_texels(build, call, "tld4." + Twine("rgba"[enum_argument<std::size_t>(call, 0)]) + ".2d",
                       {call.getArgOperand(position_argument), call.getArgOperand(position_argument + 1)})
        .finish(constant);
  });
  replace_calls(module, builtin::surface_load, [](builder& build, CallInst& call) {
    surface_access load(build, call, "suld");
    load.instruction.add_results(load.type, load.count);
    load.instruction.add_place(call, load.coordinates);
    return load.instruction.finish(MemoryEffects::inaccessibleMemOnly());
  });
  replace_calls(module, builtin::surface_store, [](builder& build, CallInst& call) {
    surface_access store(build, call, "sust");
    operand_list parts;
    for (unsigned index = 0; index < store.count; ++index)
      parts.push_back(build.CreateTrunc(build.CreateExtractElement(call.getArgOperand(after_position), index),
                                        store.type));
    store.instruction.add_place(call, store.coordinates);
    store.instruction.add_vector(parts);
    return store.instruction.finish(MemoryEffects::inaccessibleMemOnly());
  });
}

} // namespace sheaf::compiler::cuda
