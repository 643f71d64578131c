#include "cuda/variants/entry_survey.hpp"

#include "cuda/variants/launch_facts.hpp"
#include "support/settings.hpp"

#include <map>
#include <utility>

namespace sheaf::plugin::cuda {
namespace {

using name_list = std::initializer_list<std::string_view>;

bool is_one_of(const ptx_statement& each, name_list operations) {
  return std::ranges::find(operations, each.operation()) != operations.end();
}

bool has_any(const ptx_statement& each, name_list parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return each.has(part); });
}

// The base and the offset of its operand in square brackets; empty without one.
std::vector<std::string_view> address_of(const ptx_statement& each) {
  for (const std::string& operand : each.operands)
    if (operand.starts_with('[')) return words_of(operand);
  return {};
}

// It may name more than the statement writes.
std::vector<std::string_view> targets_of(const ptx_statement& each) {
  return each.operands.empty() || each.operands[0].starts_with('[') ? std::vector<std::string_view>{}
                                                                    : words_of(each.operands[0]);
}

std::vector<std::string_view> sources_of(const ptx_statement& each) {
  std::vector<std::string_view> sources;
  for (std::size_t index = 1; index < each.operands.size(); ++index)
    std::ranges::copy(words_of(each.operands[index]), std::back_inserter(sources));
  return sources;
}

bool makes_global_pointer(const ptx_statement& each) { return each.opcode == "cvta.to.global.u64"; }

using write_counts = std::map<std::string_view, unsigned>;

std::vector<parameter_read> find_reads(const ptx_entry& entry, const write_counts& writes) {
  std::map<std::string_view, std::uint32_t> first_words{{entry.parameters.front(), range_word}};
  first_words[entry.parameters.back()] = argument_word;
  for (const ptx_statement& each : entry.body)
    if (each.operation() == "mov" && first_words.contains(each.operands[1]) &&
        writes.at(each.operands[0]) == 1)
      first_words[each.operands[0]] = first_words[each.operands[1]];

  std::vector<parameter_read> reads;
  for (std::size_t index = 0; index < entry.body.size(); ++index) {
    const ptx_statement& each = entry.body[index];
    if (!each.opcode.starts_with("ld.param.") || !each.guard.empty()) continue;
    const std::vector<std::string_view> address = address_of(each);
    const std::string_view type = std::string_view{each.opcode}.substr(each.opcode.rfind('.') + 1);
    const auto bits = static_cast<std::uint32_t>(parse_number(type.substr(1)).value_or(0));
    std::optional<std::uint64_t> offset = address.size() > 1 ? parse_number(address[1]) : 0;
    if (!first_words.contains(address[0]) || !offset || bits == 0 ||
        each.operands[1].find('-') != std::string::npos)
      continue;
    for (const std::string_view target : targets_of(each)) {
      const auto shift = static_cast<std::uint32_t>(*offset % word_size * 8);
      if (shift + bits <= 64)
        reads.push_back({index, std::string{target},
                         first_words[address[0]] + static_cast<std::uint32_t>(*offset / word_size), shift,
                         bits, type.front() == 's'});
      *offset += bits / 8;
    }
  }
  return reads;
}

// A value that floating-point instructions read stays a parameter; the compiler counts on that.
void note_uses(const ptx_entry& entry, std::vector<parameter_read>& reads) {
  std::set<std::string_view> pointers, integers, reals;
  for (const ptx_statement& each : entry.body) {
    const bool reads_reals = each.opcode.ends_with(".f32") || each.opcode.ends_with(".f64");
    if (!reads_reals && (is_one_of(each, {"st", "mov", "selp", "atom"}) ||
                         has_any(each, {"f16", "f16x2", "bf16", "bf16x2", "f32", "f64"})))
      continue;
    auto& users = makes_global_pointer(each) ? pointers : reads_reals ? reals : integers;
    for (const std::string_view source : sources_of(each)) users.insert(source);
  }
  for (parameter_read& each : reads)
    if (each.bits == 64 && pointers.contains(each.target))
      each.used_as = parameter_read::use::pointer;
    else if (integers.contains(each.target) && !reals.contains(each.target))
      each.used_as = parameter_read::use::integer;
}

// What a register holds wherever it is written: an offset, or an address made from one of `words`.
struct origin {
  enum class kind : std::uint8_t { unset, offset, address, unknown };

  void include(const origin& other) {
    if (other.is != kind::unset) is = is == kind::unset || is == other.is ? other.is : kind::unknown;
    words.insert(other.words.begin(), other.words.end());
  }
  bool operator==(const origin&) const = default;

  kind is = kind::unset;
  word_set words{};
};

// As in C++, a pointer plus an offset stays within the pointer's allocation.
class pointer_tracer {
public:
  pointer_tracer(const ptx_entry& entry, const std::vector<parameter_read>& reads,
                 const write_counts& writes) {
    for (const auto& [name, count] : writes) origins_[name] = {};
    for (const parameter_read& each : reads) {
      if (each.used_as != parameter_read::use::pointer) continue;
      origins_[each.target].is = unknown; // until it is made global
      if (writes.at(each.target) == 1) parameters_[each.target] = each.word;
    }
    for (bool has_changed = true; std::exchange(has_changed, false);)
      for (const ptx_statement& each : entry.body)
        for (const std::string_view target : targets_of(each)) {
          const origin before = origins_[target];
          origins_[target].include(result_of(each));
          has_changed |= origins_[target] != before;
        }
  }

  // Empty if the address may come from anywhere.
  word_set words_behind(const ptx_statement& access) const {
    const origin found = origin_of(address_of(access).front());
    return access.has("global") && found.is == address ? found.words : word_set{};
  }

private:
  using enum origin::kind;

  origin origin_of(std::string_view operand) const {
    const auto found = origins_.find(operand);
    return found != origins_.end() ? found->second : origin{offset};
  }

  origin result_of(const ptx_statement& each) const {
    const std::vector<std::string_view> sources = sources_of(each);
    if (makes_global_pointer(each)) {
      const auto found = parameters_.find(sources[0]);
      return found != parameters_.end() ? origin{address, {found->second}} : origin{unknown};
    }
    if (is_one_of(each, {"ld", "atom", "setp"})) return {offset};
    if (each.operation() == "selp" ||
        (each.operation() == "mov" && each.text.find('{') == std::string::npos)) {
      origin either = origin_of(sources[0]);
      if (each.operation() == "selp") either.include(origin_of(sources[1]));
      return either;
    }
    origin result{offset};
    for (std::size_t index = 0; index < sources.size(); ++index) {
      const origin source = origin_of(sources[index]);
      if (source.is == unset) return {};
      if (source.is == offset) continue;
      const bool is_added = each.operation() == "add" || (each.operation() == "sub" && index == 0) ||
                            (each.operation() == "mad" && index == 2);
      result = is_added && result.is == offset ? source : origin{unknown};
    }
    return result;
  }

  std::map<std::string_view, origin> origins_;
  std::map<std::string_view, std::uint32_t> parameters_;
};

bool may_be_global(const ptx_statement& each) {
  return !address_of(each).empty() && (each.has("global") || !has_any(each, {"shared", "local", "param"}));
}

bool may_write_global(const ptx_statement& each) {
  return may_be_global(each) && !is_one_of(each, {"ld", "prefetch"});
}

bool may_await_others(const ptx_statement& each) {
  return is_one_of(each, {"fence", "membar"}) ||
         (may_be_global(each) && (has_any(each, {"acquire", "acq_rel", "volatile"}) ||
                                  (each.operation() == "ld" && each.has("relaxed"))));
}

bool is_plain_global_load(const ptx_statement& each) {
  return each.opcode.starts_with("ld.global.") &&
         std::ranges::count(each.opcode, '.') == (has_any(each, {"v2", "v4"}) ? 3 : 2);
}

// Whether control can pass from a statement at or after `first` to one at or before `last`.
bool may_flow(const std::vector<ptx_statement>& body, std::size_t first, std::size_t last) {
  std::set<std::string> labels;
  for (std::size_t index = 0; index < last; ++index)
    if (body[index].text.ends_with(':')) labels.insert(body[index].text);
  return first < last || std::ranges::any_of(
                             std::span{body}.subspan(first),
                             [&](const ptx_statement& each) {
                               return each.operation() == "bra" && labels.contains(each.operands[0] + ':');
                             });
}

void trace_accesses(const ptx_entry& entry, const write_counts& writes, entry_survey& survey) {
  if (std::ranges::any_of(entry.body, may_await_others) ||
      std::ranges::any_of(entry.called, may_await_others) ||
      std::ranges::any_of(entry.called, may_write_global))
    return;
  const pointer_tracer tracer{entry, survey.reads, writes};
  std::vector<traced_load> loads;
  word_set written;
  std::size_t first_write = entry.body.size();
  for (std::size_t index = 0; index < entry.body.size(); ++index) {
    const ptx_statement& each = entry.body[index];
    if (!may_be_global(each)) continue;
    word_set words = tracer.words_behind(each);
    if (may_write_global(each)) {
      if (words.empty() || !is_one_of(each, {"st", "atom", "red"})) return;
      written.merge(words);
      first_write = std::min(first_write, index);
    } else if (is_plain_global_load(each) && !words.empty()) {
      loads.push_back({index, std::move(words)});
    }
  }
  std::erase_if(loads, [&](const traced_load& each) {
    return std::ranges::find_first_of(each.words, written) != each.words.end();
  });
  if (loads.empty() || !may_flow(entry.body, first_write, loads.back().statement)) return;
  survey.loads = std::move(loads);
  survey.written = std::move(written);
}

// Or read its block's place in a way that a variant would not replace.
bool may_involve_other_threads(const ptx_statement& each) {
  const bool names_place = each.text.find("ctaid") != std::string::npos;
  return (names_place && each.opcode != "mov.u32") || each.text.find("%cluster") != std::string::npos ||
         may_await_others(each) || has_any(each, {"shared", "sync", "cas", "exch"}) ||
         is_one_of(each, {"bar", "barrier", "activemask", "call"});
}

} // namespace

entry_survey survey_entry(const ptx_entry& entry) {
  write_counts writes;
  for (const ptx_statement& each : entry.body)
    for (const std::string_view target : targets_of(each)) ++writes[target];
  entry_survey survey;
  if (!entry.parameters.empty()) survey.reads = find_reads(entry, writes);
  note_uses(entry, survey.reads);
  trace_accesses(entry, writes, survey);
  survey.has_independent_threads = std::ranges::none_of(entry.body, may_involve_other_threads);
  return survey;
}

} // namespace sheaf::plugin::cuda
