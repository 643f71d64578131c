#include "compiler/frontend/attributes.hpp"

#include "compiler/annotations.hpp"

#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Lex/Preprocessor.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

constexpr auto standard_syntax = AttributeCommonInfo::AS_CXX11;
constexpr ParsedAttrInfo::Spelling spellings[] = {
    {standard_syntax, "sycl::reqd_work_group_size"},   {standard_syntax, "sycl::work_group_size_hint"},
    {standard_syntax, "sycl::reqd_sub_group_size"},    {standard_syntax, "sycl::device_has"},
    {standard_syntax, "intel::reqd_sub_group_size"},   {standard_syntax, "cl::reqd_work_group_size"},
    {standard_syntax, "cl::intel_reqd_sub_group_size"}};

// Keeps clang from warning that the originals are unknown.
struct known_attributes : ParsedAttrInfo {
  known_attributes() : ParsedAttrInfo(AttributeCommonInfo::IgnoredAttribute) { Spellings = spellings; }
};
const ParsedAttrInfoRegistry::Add<known_attributes> attribute_registration("sheaf", "SYCL kernel attributes");

bool is_kernel_attribute(const Token& scope, const Token& name) {
  if (!scope.is(tok::identifier) || !name.is(tok::identifier)) return false;
  const std::string spelled =
      (scope.getIdentifierInfo()->getName() + "::" + name.getIdentifierInfo()->getName()).str();
  return llvm::any_of(spellings, [&](const auto& known) { return spelled == known.NormalizedFullName; });
}

int nesting_change(const Token& token) {
  if (token.isOneOf(tok::l_paren, tok::l_square)) return 1;
  return token.isOneOf(tok::r_paren, tok::r_square) ? -1 : 0;
}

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
    location_ = token.getLocation();
    const bool is_leading = llvm::is_contained(
        {tok::unknown, tok::semi, tok::l_brace, tok::r_brace, tok::colon, tok::greater}, previous_);
    std::vector<Token> annotations = translate_list();
    if (is_leading)
      inject(annotations);
    else
      llvm::append_range(waiting_, annotations);
  }

  std::vector<Token> translate_list() {
    std::vector<Token> annotations;
    const bool has_using = list_.front().is(tok::kw_using);
    for (std::size_t open = 1; open < list_.size(); ++open) {
      if (!list_[open].is(tok::l_paren)) continue;
      std::size_t close = open;
      for (int depth = 1; depth > 0 && close + 1 < list_.size();) depth += nesting_change(list_[++close]);
      const Token& name = list_[open - 1];
      if (open >= 3 && is_kernel_attribute(has_using ? list_[1] : list_[open - 3], name))
        annotate(annotations, name.getIdentifierInfo()->getName(),
                 ArrayRef(list_).slice(open + 1, close - open - 1));
      open = close;
    }
    return annotations;
  }

  void annotate(std::vector<Token>& out, StringRef name, ArrayRef<Token> arguments) {
    name.consume_front("intel_");
    out.insert(out.end(), {mark(tok::l_square), mark(tok::l_square), word("_Clang"), mark(tok::coloncolon),
                           word("annotate"), mark(tok::l_paren),
                           literal(tok::string_literal, ("\"" + annotation::prefix + name + "\"").str())});
    if (!arguments.empty()) out.push_back(mark(tok::comma));
    llvm::append_range(out, arguments);
    out.insert(out.end(), {mark(tok::r_paren), mark(tok::r_square), mark(tok::r_square)});
    if (name != annotation::device_has.drop_front(annotation::prefix.size())) binds_launch_ = true;
  }

  void look_for_body(const Token& token) {
    waiting_depth_ += nesting_change(token);
    if (waiting_depth_ > 0 || (waiting_depth_ == 0 && !token.isOneOf(tok::l_brace, tok::semi))) return;
    if (token.is(tok::l_brace)) {
      location_ = token.getLocation();
      waiting_.insert(waiting_.end(), {mark(tok::l_square), mark(tok::l_square), word("__maybe_unused__"),
                                       mark(tok::r_square), mark(tok::r_square), word("char"),
                                       word("sheaf_attributes_" + std::to_string(++variables_)),
                                       mark(tok::l_brace), mark(tok::r_brace), mark(tok::semi)});
      inject(waiting_);
    } else if (binds_launch_) {
      DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
      diagnostics.Report(location_,
                         diagnostics.getCustomDiagID(
                             DiagnosticsEngine::Warning,
                             "a trailing kernel attribute counts only on the function's definition"));
    }
    waiting_.clear();
    waiting_depth_ = 0;
    binds_launch_ = false;
  }

  void inject(ArrayRef<Token> tokens) {
    if (tokens.empty()) return;
    auto owned = std::make_unique<Token[]>(tokens.size());
    llvm::copy(tokens, owned.get());
    injected_ = tokens.size();
    binds_launch_ = false;
    preprocessor_.EnterTokenStream(std::move(owned), tokens.size(), true, false);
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
  std::size_t injected_ = 0; // our own tokens, still to come past
  SourceLocation location_;
  unsigned variables_ = 0;

  std::vector<Token> list_; // what follows the opening [[
  int list_depth_ = 0;

  std::vector<Token> waiting_; // annotations for the next function body
  int waiting_depth_ = 0;
  bool binds_launch_ = false;
};

} // namespace

void translate_kernel_attributes(Preprocessor& preprocessor) {
  preprocessor.setTokenWatcher(attribute_watcher(preprocessor));
}

} // namespace sheaf::compiler
