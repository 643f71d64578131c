#include "compiler/frontend/attributes.hpp"

#include "compiler/annotations.hpp"

#include <clang/Lex/Preprocessor.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

constexpr llvm::StringLiteral spellings[] = {"sycl::reqd_work_group_size",   "sycl::work_group_size_hint",
                                             "sycl::reqd_sub_group_size",    "sycl::device_has",
                                             "intel::reqd_sub_group_size",   "cl::reqd_work_group_size",
                                             "cl::intel_reqd_sub_group_size"};

bool is_kernel_attribute(const Token& scope, const Token& name) {
  if (!scope.is(tok::identifier) || !name.is(tok::identifier)) return false;
  const std::string spelled =
      (scope.getIdentifierInfo()->getName() + "::" + name.getIdentifierInfo()->getName()).str();
  return llvm::is_contained(spellings, spelled);
}

int nesting_change(const Token& token) {
  if (token.isOneOf(tok::l_paren, tok::l_square)) return 1;
  return token.isOneOf(tok::r_paren, tok::r_square) ? -1 : 0;
}

struct kernel_attribute {
  std::string annotation;
  std::vector<Token> arguments; // with their parentheses
};

class attribute_watcher {
public:
  explicit attribute_watcher(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void operator()(const Token& token) {
    if (injected_ > 0) {
      --injected_;
    } else if (list_depth_ > 0) {
      read_list(token);
    } else if (token.is(tok::l_square) && previous_ == tok::l_square) {
      list_depth_ = 2;
      list_.clear();
      if (!waiting_.empty()) --waiting_depth_;
    } else {
      if (!waiting_.empty()) look_for_body(token);
      before_previous_ = std::exchange(previous_, token.getKind());
    }
  }

private:
  void read_list(const Token& token) {
    list_.push_back(token);
    list_depth_ += nesting_change(token);
    if (list_depth_ > 0) return;
    // The list is invisible to the next one, which stands in the same position.
    previous_ = before_previous_;
    const std::vector<kernel_attribute> attributes = attributes_in_list();
    if (attributes.empty()) return;

    location_ = token.getLocation();
    excuse_unknown_attributes();
    const bool is_leading = llvm::is_contained(
        {tok::unknown, tok::semi, tok::l_brace, tok::r_brace, tok::colon, tok::greater}, previous_);
    if (!is_leading) return llvm::append_range(waiting_, attributes);
    for (const kernel_attribute& attribute : attributes) write_annotation(attribute);
    inject();
  }

  [[nodiscard]] std::vector<kernel_attribute> attributes_in_list() const {
    std::vector<kernel_attribute> attributes;
    const bool has_using = list_.front().is(tok::kw_using);
    for (std::size_t open = 1; open < list_.size(); ++open) {
      if (!list_[open].is(tok::l_paren)) continue;
      std::size_t close = open;
      for (int depth = 1; depth > 0 && close + 1 < list_.size();) depth += nesting_change(list_[++close]);
      if (open >= 3 && is_kernel_attribute(has_using ? list_[1] : list_[open - 3], list_[open - 1])) {
        StringRef name = list_[open - 1].getIdentifierInfo()->getName();
        name.consume_front("intel_");
        attributes.push_back(
            {(annotation::prefix + name).str(), ArrayRef(list_).slice(open, close - open + 1).vec()});
      }
      open = close;
    }
    return attributes;
  }

  // Clang skips the originals unread, which suits us, and would warn that it does.
  void excuse_unknown_attributes() const {
    DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    const SourceLocation begin = list_.front().getLocation();
    diagnostics.pushMappings(begin);
    diagnostics.setSeverityForGroup(diag::Flavor::WarningOrError, "unknown-attributes",
                                    diag::Severity::Ignored, begin);
    diagnostics.popMappings(list_.back().getLocation());
  }

  void look_for_body(const Token& token) {
    waiting_depth_ += nesting_change(token);
    if (waiting_depth_ > 0 || (waiting_depth_ == 0 && !token.isOneOf(tok::l_brace, tok::semi))) return;
    const auto shapes_launch = [](const kernel_attribute& attribute) {
      return attribute.annotation != annotation::device_has;
    };
    if (token.is(tok::l_brace)) {
      location_ = token.getLocation();
      for (const kernel_attribute& attribute : waiting_) write_variable(attribute);
      inject();
    } else if (llvm::any_of(waiting_, shapes_launch)) {
      DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
      diagnostics.Report(location_,
                         diagnostics.getCustomDiagID(
                             DiagnosticsEngine::Warning,
                             "a trailing kernel attribute counts only on the function's definition"));
    }
    waiting_.clear();
    waiting_depth_ = 0;
  }

  // ::sycl::detail::attribute_values(ARGUMENTS)
  void write_values(const kernel_attribute& attribute) {
    for (const StringRef part : {"sycl", "detail", "attribute_values"})
      write({mark(tok::coloncolon), word(part)});
    write(attribute.arguments);
  }

  // [[clang::annotate("sheaf.NAME", VALUES)]]
  void write_annotation(const kernel_attribute& attribute) {
    write({mark(tok::l_square), mark(tok::l_square), word("_Clang"), mark(tok::coloncolon), word("annotate"),
           mark(tok::l_paren), literal(tok::string_literal, '"' + attribute.annotation + '"'),
           mark(tok::comma)});
    write_values(attribute);
    write({mark(tok::r_paren), mark(tok::r_square), mark(tok::r_square)});
  }

  // ANNOTATION [[maybe_unused]] auto unique_name = VALUES;
  // Clang decides what a lambda must capture at the next whole expression, so that repeats the values.
  void write_variable(const kernel_attribute& attribute) {
    write_annotation(attribute);
    write({mark(tok::l_square), mark(tok::l_square), word("__maybe_unused__"), mark(tok::r_square),
           mark(tok::r_square), word("auto"), word("sheaf_attribute_" + std::to_string(++variables_)),
           mark(tok::equal)});
    write_values(attribute);
    write(mark(tok::semi));
  }

  void write(ArrayRef<Token> tokens) { llvm::append_range(written_, tokens); }

  void inject() {
    injected_ = written_.size();
    auto owned = std::make_unique<Token[]>(injected_);
    llvm::copy(std::exchange(written_, {}), owned.get());
    preprocessor_.EnterTokenStream(std::move(owned), injected_, true, false);
  }

  [[nodiscard]] Token mark(tok::TokenKind kind) const {
    Token token;
    token.startToken();
    token.setKind(kind);
    token.setLocation(location_);
    return token;
  }

  [[nodiscard]] Token word(StringRef text) const {
    IdentifierInfo* identifier = preprocessor_.getIdentifierInfo(text);
    Token token = mark(identifier->getTokenID());
    token.setIdentifierInfo(identifier);
    return token;
  }

  [[nodiscard]] Token literal(tok::TokenKind kind, StringRef text) const {
    Token token = mark(kind);
    preprocessor_.CreateString(text, token, location_, location_);
    return token;
  }

  Preprocessor& preprocessor_;
  tok::TokenKind previous_ = tok::unknown, before_previous_ = tok::unknown;
  std::vector<Token> written_;
  std::size_t injected_ = 0; // our own tokens, still to come past
  SourceLocation location_;
  unsigned variables_ = 0;

  std::vector<Token> list_; // what follows the opening [[
  int list_depth_ = 0;

  std::vector<kernel_attribute> waiting_; // for the next function body
  int waiting_depth_ = 0;
};

} // namespace

void translate_kernel_attributes(Preprocessor& preprocessor) {
  preprocessor.setTokenWatcher(attribute_watcher(preprocessor));
}

} // namespace sheaf::compiler
