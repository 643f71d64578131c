#include "compiler/frontend/closure.hpp"

#include "compiler/annotations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

// A class that derives from an accessor and adds nothing is one too.
std::optional<abi::member_kind> annotated_kind(const CXXRecordDecl& record) {
  for (const AnnotateAttr* mark : record.specific_attrs<AnnotateAttr>()) {
    if (mark->getAnnotation() == annotation::accessor) return abi::member_kind::accessor;
    if (mark->getAnnotation() == annotation::local_accessor) return abi::member_kind::local_accessor;
    if (mark->getAnnotation() == annotation::local_memory) return abi::member_kind::local_memory;
  }
  if (!record.field_empty() || record.getNumBases() != 1) return std::nullopt;
  return annotated_kind(*record.bases_begin()->getType()->getAsCXXRecordDecl());
}

class closure_walker {
public:
  explicit closure_walker(const ASTContext& context) : context_(context) {}

  [[nodiscard]] closure_part walk(QualType type, const FieldDecl* field, std::uint64_t offset) const {
    closure_part part{type, field, offset, size_of(type), abi::member_kind::opaque, {}};
    if (const CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
      part.kind =
          annotated_kind(*record).value_or(record->isUnion() ? part.kind : abi::member_kind::structure);
      if (part.kind == abi::member_kind::structure) add_fields(*record, offset, part.parts);
    } else if (const QualType element = element_of(type); !element.isNull()) {
      part.kind = abi::member_kind::array;
      part.parts.push_back(walk(element, nullptr, offset));
    } else if (type->isIntegralOrEnumerationType()) {
      part.kind = abi::member_kind::integer;
    } else if (type->isRealFloatingType()) {
      part.kind = abi::member_kind::floating;
    } else if (type->hasPointerRepresentation()) {
      part.kind = abi::member_kind::pointer;
    }
    return part;
  }

private:
  [[nodiscard]] std::uint64_t size_of(QualType type) const {
    return context_.getTypeSizeInChars(type).getQuantity();
  }

  [[nodiscard]] QualType element_of(QualType type) const {
    if (const ArrayType* array = context_.getAsConstantArrayType(type)) return array->getElementType();
    if (const auto* complex = type->getAs<ComplexType>()) return complex->getElementType();
    const auto* vector = type->getAs<VectorType>();
    return vector && !type->isExtVectorBoolType() ? vector->getElementType() : QualType();
  }

  void add_fields(const CXXRecordDecl& record, std::uint64_t offset, std::vector<closure_part>& parts) const {
    const ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    for (const CXXBaseSpecifier& base : record.bases()) {
      if (base.isVirtual()) continue;
      const CXXRecordDecl* inherited = base.getType()->getAsCXXRecordDecl();
      const std::uint64_t start = offset + layout.getBaseClassOffset(inherited).getQuantity();
      if (annotated_kind(*inherited))
        parts.push_back(walk(base.getType(), nullptr, start));
      else
        add_fields(*inherited, start, parts);
    }
    for (const FieldDecl* field : record.fields()) {
      const std::uint64_t first_bit = layout.getFieldOffset(field->getFieldIndex());
      const std::uint64_t start = offset + first_bit / context_.getCharWidth();
      if (field->isZeroSize(context_) || size_of(field->getType()) == 0) continue;
      if (!field->isBitField()) {
        parts.push_back(walk(field->getType(), field, start));
        continue;
      }
      // A run of bit-fields is one part.
      const std::uint64_t bits = field->getBitWidth()->EvaluateKnownConstInt(context_).getZExtValue();
      if (parts.empty() || !parts.back().field || !parts.back().field->isBitField())
        parts.push_back({field->getType(), field, start, 0, abi::member_kind::opaque, {}});
      parts.back().size =
          offset + llvm::divideCeil(first_bit + bits, context_.getCharWidth()) - parts.back().offset;
    }
  }

  const ASTContext& context_;
};

void append_members(const closure_part& part, std::vector<std::uint64_t>& numbers) {
  constexpr std::size_t numbers_a_member = 4;
  numbers.insert(numbers.end(), {part.offset, part.size, static_cast<std::uint64_t>(part.kind), 0});
  const std::size_t end = numbers.size();
  for (const closure_part& inner : part.parts) append_members(inner, numbers);
  numbers[end - 1] = (numbers.size() - end) / numbers_a_member;
}

} // namespace

const LambdaCapture* closure_part::capture() const {
  const auto* owner = field ? dyn_cast<CXXRecordDecl>(field->getParent()) : nullptr;
  return owner && owner->isLambda() ? owner->getCapture(field->getFieldIndex()) : nullptr;
}

closure_part layout_of(QualType type, const ASTContext& context) {
  return closure_walker(context).walk(type, nullptr, 0);
}

closure_part closure_of(const FunctionDecl& entry) {
  return layout_of(entry.getTemplateSpecializationArgs()->get(1).getAsType(), entry.getASTContext());
}

std::vector<std::uint64_t> describe_closure(const FunctionDecl& entry, const closure_part& closure) {
  // A plain launch adds at most an offset to the function object, and that may be left zero.
  const CXXRecordDecl* body = entry.getTemplateSpecializationArgs()->get(2).getAsType()->getAsCXXRecordDecl();
  std::vector<std::uint64_t> numbers{std::distance(body->field_begin(), body->field_end()) > 2 ? 1U : 0U};
  append_members(closure, numbers);
  return numbers;
}

} // namespace sheaf::compiler
