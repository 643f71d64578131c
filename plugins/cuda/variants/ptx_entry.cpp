#include "cuda/variants/ptx_entry.hpp"

#include "common/failure.hpp"
#include "support/settings.hpp"

#include <map>

namespace sheaf::plugin::cuda {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
         letter == '%' || letter == '.';
}

// Gives the text before the first of the `signs` outside all brackets, and leaves that sign at the front.
std::string_view take_until(std::string_view& rest, std::string_view signs) {
  std::size_t length = 0;
  for (int depth = 0; length < rest.size(); ++length) {
    const char letter = rest[length];
    if (depth == 0 && signs.find(letter) != std::string_view::npos) break;
    depth += int{letter == '{' || letter == '(' || letter == '['} -
             int{letter == '}' || letter == ')' || letter == ']'};
  }
  const std::string_view taken = rest.substr(0, length);
  rest.remove_prefix(length);
  return trim(taken);
}

void skip_sign(std::string_view& rest) { rest = trim(rest.substr(std::min<std::size_t>(1, rest.size()))); }

// The lines that end in no semicolon go to `header`, or are dropped.
std::string declarations_of(std::string_view module, std::string& header) {
  std::string kept;
  while (!module.empty()) {
    std::string_view line = module.substr(0, module.find('\n'));
    module.remove_prefix(std::min(line.size() + 1, module.size()));
    line = trim(line.substr(0, line.find("//")));
    const std::string_view first = line.substr(0, line.find_first_of(" \t"));
    if (first == ".version" || first == ".target" || first == ".address_size")
      header.append(line.substr(0, line.find(','))).push_back('\n');
    else if (first != ".loc" && first != ".file" && !line.empty())
      kept.append(line).push_back('\n');
  }
  return kept;
}

struct declaration {
  std::string_view text, head, body; // the body is a function's, or a variable's values
  bool is_reached = false;
};

std::string_view declared_name(std::string_view head) {
  while (!head.empty()) {
    for (const std::string_view word : words_of(take_until(head, "(")))
      if (word.front() != '.' && !parse_number(word)) return word;
    skip_sign(head);
    take_until(head, ")");
    skip_sign(head);
  }
  return {};
}

std::vector<declaration> split_declarations(std::string_view rest) {
  std::vector<declaration> all;
  while (!rest.empty()) {
    const std::string_view start = rest;
    declaration& next = all.emplace_back();
    next.head = take_until(rest, ";{");
    if (rest.starts_with('{')) {
      skip_sign(rest);
      next.body = take_until(rest, "}");
      skip_sign(rest);
    }
    if (rest.starts_with(';')) skip_sign(rest);
    next.text = start.substr(0, static_cast<std::size_t>(rest.data() - start.data()));
  }
  return all;
}

ptx_statement read_instruction(std::string_view text) {
  constexpr std::string_view spaces = " \t\n";
  ptx_statement read{std::string{text} + ';', {}, {}, {}};
  if (text.starts_with('.')) return read;
  if (text.starts_with('@')) read.guard = take_until(text, spaces);
  text = trim(text);
  read.opcode = take_until(text, " \t\n[{(");
  for (; !text.empty(); skip_sign(text)) read.operands.emplace_back(take_until(text, ","));
  return read;
}

void read_statements(std::string_view rest, std::vector<ptx_statement>& into) {
  while (!rest.empty()) {
    const auto word = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_word_letter) - rest.begin());
    const bool is_label = rest.substr(word).starts_with(':') && !rest.substr(word).starts_with("::");
    if (is_label || rest.front() == '{' || rest.front() == '}') {
      into.push_back({std::string{rest.substr(0, word + 1)}, {}, {}, {}});
      rest.remove_prefix(word);
    } else {
      into.push_back(read_instruction(take_until(rest, ";")));
    }
    skip_sign(rest);
  }
}

} // namespace

bool ptx_statement::has(std::string_view part) const {
  for (std::size_t at = opcode.find('.'); at != std::string::npos; at = opcode.find('.', at + 1))
    if (const std::string_view rest = std::string_view{opcode}.substr(at + 1);
        rest.substr(0, rest.find_first_of(".:")) == part)
      return true;
  return false;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (const char* next = text.begin();
       (next = std::find_if(next, text.end(), is_word_letter)) != text.end();)
    next = words.emplace_back(next, std::find_if_not(next, text.end(), is_word_letter)).end();
  return words;
}

ptx_entry read_ptx_entry(std::string_view module, std::string_view symbol) {
  ptx_entry entry;
  const std::string text = declarations_of(module, entry.prelude);
  std::vector<declaration> all = split_declarations(text);
  std::multimap<std::string_view, declaration*> unreached;
  for (declaration& each : all) unreached.emplace(declared_name(each.head), &each);
  const auto found = unreached.extract(symbol);
  if (!found) fail(abi::status::invalid_value, "the PTX has no entry {}", symbol);
  const declaration& own = *found.mapped();

  for (std::vector pending{own.text}; !pending.empty();) {
    const std::vector<std::string_view> words = words_of(pending.back());
    pending.pop_back();
    for (const std::string_view word : words)
      while (const auto reached = unreached.extract(word)) {
        reached.mapped()->is_reached = true;
        pending.push_back(reached.mapped()->text);
      }
  }
  for (const declaration& each : all) {
    if (!each.is_reached) continue;
    entry.prelude.append(trim(each.text)).push_back('\n');
    if (each.head.find(".func") != std::string_view::npos) read_statements(each.body, entry.called);
  }

  entry.signature = own.head.substr(0, own.head.find(')') + 1);
  for (const std::string_view word : words_of(own.head.substr(own.head.find('('))))
    if (word.starts_with(symbol)) entry.parameters.emplace_back(word);
  read_statements(own.body, entry.body);
  return entry;
}

} // namespace sheaf::plugin::cuda
