// Finds the version, the target and the kernels' signatures in PTX text. The driver checks the rest.
#include "container/cuda_code.hpp"
#include "support/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <optional>

namespace sheaf::container {
namespace {

class ptx_tokens {
public:
  explicit ptx_tokens(std::string_view text) : rest_(text) {}

  // A word, a string or a sign; empty at the end. A dot starts a word, as in ".ptr.global.align".
  std::string_view next() {
    skip_blanks();
    std::size_t length = 1;
    if (rest_.starts_with('"'))
      length = length_through("\"", 1);
    else if (rest_.starts_with('.') || is_word_character(0))
      while (is_word_character(length)) ++length;
    const std::string_view token = rest_.substr(0, length);
    rest_.remove_prefix(token.size());
    return token;
  }

  std::string_view peek() const { return ptx_tokens(*this).next(); }

private:
  bool is_word_character(std::size_t at) const {
    return at < rest_.size() && (std::isalnum(static_cast<unsigned char>(rest_[at])) != 0 ||
                                 std::string_view("_$%").find(rest_[at]) != std::string_view::npos);
  }

  std::size_t length_through(std::string_view end, std::size_t from) const {
    const std::size_t at = rest_.find(end, from);
    return at == std::string_view::npos ? rest_.size() : at + end.size();
  }

  void skip_blanks() {
    for (;;) {
      rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
      if (!rest_.starts_with("//") && !rest_.starts_with("/*")) return;
      rest_.remove_prefix(length_through(rest_.starts_with("//") ? "\n" : "*/", 2));
    }
  }

  std::string_view rest_;
};

// Zero for anything but a number of 16 bits.
std::uint32_t small_number(std::string_view text, int base = 10) {
  std::uint16_t value = 0;
  const char* const end = std::to_address(text.end());
  return std::from_chars(std::to_address(text.begin()), end, value, base).ptr == end ? value : 0;
}

// Likewise for an integer as PTX may write it: also in hexadecimal, octal or binary, and with a U behind it.
std::uint32_t small_literal(std::string_view text) {
  if (text.ends_with('U')) text.remove_suffix(1);
  const int second =
      text.size() > 1 && text[0] == '0' ? std::tolower(static_cast<unsigned char>(text[1])) : 0;
  if (second == 'x' || second == 'b') return small_number(text.substr(2), second == 'x' ? 16 : 2);
  return small_number(text, second != 0 ? 8 : 10);
}

// Reads one declaration up to its comma or closing bracket. The size is zero if it is not understood.
parameter read_parameter(ptx_tokens& tokens, std::uint32_t first_free) {
  std::uint32_t element_size = 0;
  std::uint32_t count = 1;
  std::uint32_t alignment = 1;
  bool is_pointer = false; // then .align speaks of what it points to
  while (!tokens.peek().empty() && tokens.peek() != "," && tokens.peek() != ")") {
    const std::string_view token = tokens.next();
    if (token == ".ptr")
      is_pointer = true;
    else if (token == ".align" && !is_pointer)
      alignment = small_literal(tokens.next());
    else if (token == "[")
      count = small_literal(tokens.next());
    else if (token.size() > 2 && token.front() == '.' && small_number(token.substr(2)) != 0)
      element_size = small_number(token.substr(2)) / 8; // .u8, .b32, .f64
  }
  return {static_cast<std::uint32_t>(round_up(first_free, std::max({alignment, element_size, 1U}))),
          element_size * count};
}

result<kernel> read_signature(ptx_tokens& tokens) {
  const std::string_view name = tokens.next();
  std::vector<parameter> parameters;
  if (tokens.peek() == "(") {
    std::uint32_t end = 0;
    while (tokens.next() != ")" && tokens.peek() != ")") {
      const parameter found = parameters.emplace_back(read_parameter(tokens, end));
      if (found.size == 0)
        return failure{fmt::format("parameter {} of its kernel {} is cut short or of an unknown type",
                                   parameters.size(), name)};
      end = found.offset + found.size;
    }
  }
  return foreign_kernel(name, std::move(parameters));
}

// The name after `.func`, `.entry` or `call`, past any modifiers and the list of results.
std::string_view read_function_name(ptx_tokens& tokens) {
  for (int depth = 0;;) {
    const std::string_view token = tokens.next();
    depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    if (token.empty() || (depth <= 0 && token != ")" && token != "," && !token.starts_with('.')))
      return token;
  }
}

using call_graph = std::map<std::string_view, std::vector<std::string_view>>; // the callees of each function

call_graph read_calls(std::string_view ptx) {
  call_graph calls;
  ptx_tokens tokens(ptx);
  std::string_view function;
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
    if (token == ".func" || token == ".entry")
      calls.try_emplace(function = read_function_name(tokens));
    else if (token == "call")
      calls[function].push_back(read_function_name(tokens));
    else if (token == "alloca" && tokens.peek().starts_with(".u"))
      calls[function].push_back(function);
  }
  return calls;
}

} // namespace

// A function is bounded once all its callees are. The register of a call through a pointer never is.
std::set<std::string_view> recursive_functions(std::string_view ptx) {
  if (ptx.find("call") == std::string_view::npos && ptx.find("alloca") == std::string_view::npos) return {};
  const call_graph calls = read_calls(ptx);
  std::set<std::string_view> unbounded;
  std::map<std::string_view, std::size_t> open_calls;
  call_graph callers;
  std::vector<std::string_view> bounded;
  for (const auto& [function, callees] : calls) {
    unbounded.insert(function);
    open_calls[function] = callees.size();
    for (const std::string_view callee : callees) callers[callee].push_back(function);
    if (callees.empty()) bounded.push_back(function);
  }
  while (!bounded.empty()) {
    const std::string_view function = bounded.back();
    bounded.pop_back();
    unbounded.erase(function);
    for (const std::string_view caller : callers[function])
      if (--open_calls[caller] == 0) bounded.push_back(caller);
  }
  return unbounded;
}

result<part> read_ptx(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  ptx_tokens tokens(text);
  if (tokens.next() != ".version") return failure{"it is not a CUDA fat binary, a cubin or PTX"};
  const std::uint32_t major = small_number(tokens.next());
  const std::string_view minor = tokens.next();
  if (major == 0 || !minor.starts_with('.') || tokens.next() != ".target" ||
      !tokens.peek().starts_with("sm_"))
    return failure{"its PTX does not start with a version and a target"};

  part whole;
  image& code = whole.images.emplace_back(image{abi::target::cuda,
                                                abi::image_format::ptx,
                                                std::string(tokens.next()),
                                                (major * 10) + small_number(minor.substr(1)),
                                                std::string(text) + '\0',
                                                {}});
  std::int64_t depth = 0;
  std::optional<kernel> declared; // becomes one of ours if a body follows
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
    if (token == ".entry") {
      auto found = read_signature(tokens);
      if (!found) return found.error();
      declared = std::move(*found);
    }
    if (token == "{" && declared) whole.kernels.push_back(std::move(*declared));
    if (token == "{" || token == ";") declared.reset();
    if (token == "{") ++depth;
    if (token == "}") --depth;
  }
  if (depth != 0 || declared) return failure{"its PTX is truncated"};
  const std::set<std::string_view> recursive = recursive_functions(text);
  for (const kernel& each : whole.kernels)
    code.entries.emplace_back().flags = recursive.contains(each.symbol) ? abi::entry_is_recursive : 0U;
  return whole;
}

} // namespace sheaf::container
