#include "cuda/variants/variant_source.hpp"

#include "common/failure.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace sheaf::plugin::cuda {
namespace {

constexpr std::uint64_t whole_word = ~std::uint64_t{0};
constexpr std::array<std::uint64_t, 2> alignment_masks{15, 7}; // for the widest loads
constexpr std::string_view axis_names = "xyz";

std::string special_register(std::string_view name, unsigned axis) {
  return fmt::format("%{}.{}", name, axis_names[axis]);
}

bool may_be_address(std::uint64_t value) {
  return static_cast<std::int64_t>(value) > std::int64_t{UINT32_MAX};
}

// By LLVM's names for its registers.
unsigned register_bits(std::string_view name) {
  return name.starts_with("%rd") ? 64 : name.starts_with("%rs") ? 16 : 32;
}

// The bits of its word that the read can use.
std::uint64_t useful_mask(const parameter_read& read, const launch_facts& facts) {
  if (read.used_as == parameter_read::use::other) return 0;
  const std::optional<std::uint64_t> value = facts.find(read.word, read.mask());
  if (read.used_as == parameter_read::use::integer)
    return value && !may_be_address(*value >> read.shift) ? read.mask() : 0;
  if (value == 0U) return whole_word;
  for (const std::uint64_t mask : alignment_masks)
    if (facts.find(read.word, mask) == 0U) return mask;
  return 0;
}

// Follows the load, which stays for whatever else it reads.
std::string refinement_of(const parameter_read& read, const launch_facts& facts) {
  const std::uint64_t mask = useful_mask(read, facts);
  if (mask == 0) return {};
  if (mask != read.mask()) return fmt::format("and.b64 {0}, {0}, {1:#x};\n", read.target, ~mask);
  std::uint64_t value = facts.find(read.word, mask).value_or(0) >> read.shift;
  if (read.is_signed && (value >> (read.bits - 1)) != 0) value |= whole_word << (read.bits - 1);
  const unsigned bits = register_bits(read.target);
  return fmt::format("mov.b{} {}, {:#x};\n", bits, read.target, value & whole_word >> (64 - bits));
}

class variant_writer {
public:
  variant_writer(const ptx_entry& entry, const entry_survey& survey, const launch_facts& facts, tuning fit)
      : entry_{entry}, facts_{facts}, fit_{fit} {
    for (const parameter_read& read : survey.reads)
      refinements_[read.statement] += refinement_of(read, facts);
    const word_set read_only(facts.read_only.begin(), facts.read_only.end());
    if (std::ranges::includes(word_set(facts.written.begin(), facts.written.end()), survey.written))
      for (const traced_load& load : survey.loads)
        if (std::ranges::includes(read_only, load.words)) read_only_loads_.insert(load.statement);
    for (unsigned axis = 0; axis < abi::axes; ++axis) note_axis(axis);
    if (joins_groups()) positions_["%ctaid.x"] = "%sheaf_group";
  }

  std::string write() && {
    text_ = entry_.prelude + entry_.signature;
    add("\n.reqntid {}, {}, {}\n", block(0), block(1), block(2));
    if (fit_.resident_blocks != 0) add(".minnctapersm {}\n", fit_.resident_blocks);
    text_ += "{\n";
    if (joins_groups()) begin_groups();
    for (std::size_t index = 0; index < entry_.body.size(); ++index) write_statement(index);
    if (joins_groups()) end_groups();
    return std::move(text_) + "}\n";
  }

private:
  template <class... Values> void add(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
  }

  bool joins_groups() const { return fit_.groups_per_block > 1; }

  std::uint64_t block(unsigned axis) const {
    const std::optional<std::uint64_t> size = facts_.find(block_word + axis);
    if (!size) fail(abi::status::invalid_value, "the size of the groups varies");
    return *size;
  }

  void note_axis(unsigned axis) {
    positions_[special_register("ntid", axis)] = std::to_string(block(axis));
    if (block(axis) == 1) positions_[special_register("tid", axis)] = "0";
    const std::optional<std::uint64_t> groups = facts_.find(grid_word + axis);
    if (!groups) return;
    positions_[special_register("nctaid", axis)] = std::to_string(*groups);
    if (*groups == 1) positions_[special_register("ctaid", axis)] = "0";
    // The mask changes nothing, but shows that an index needs only 32 bits.
    else
      group_masks_[special_register("ctaid", axis)] = std::bit_ceil(*groups) - 1;
  }

  void write_statement(std::size_t index) {
    const ptx_statement& each = entry_.body[index];
    if (each.operation() == "mov") {
      const auto position = positions_.find(each.operands[1]);
      add("{} {} {}, {};\n", each.guard, each.opcode, each.operands[0],
          position != positions_.end() ? position->second : each.operands[1]);
      if (const auto mask = group_masks_.find(each.operands[1]);
          mask != group_masks_.end() && each.opcode.ends_with("32"))
        add("{0} and.b32 {1}, {1}, {2};\n", each.guard, each.operands[0], mask->second);
    } else if (joins_groups() && (each.operation() == "ret" || each.operation() == "exit")) {
      add("{} bra $sheaf_group_end;\n", each.guard);
    } else if (read_only_loads_.contains(index)) {
      constexpr std::string_view load = "ld.global";
      add("{} {}.nc{} {}, {};\n", each.guard, load, each.opcode.substr(load.size()), each.operands[0],
          each.operands[1]);
    } else {
      add("{}\n", each.text);
    }
    if (const auto more = refinements_.find(index); more != refinements_.end()) text_ += more->second;
  }

  void begin_groups() {
    add(".reg .b32 %sheaf_group, %sheaf_end;\n.reg .pred %sheaf_goes_on;\n"
        "mov.u32 %sheaf_group, %ctaid.x;\nmul.lo.u32 %sheaf_group, %sheaf_group, {0};\n"
        "add.u32 %sheaf_end, %sheaf_group, {0};\nmin.u32 %sheaf_end, %sheaf_end, {1};\n"
        "$sheaf_group_start:\n.pragma \"nounroll\";\n",
        fit_.groups_per_block, positions_.at("%nctaid.x"));
  }

  void end_groups() {
    text_ += "$sheaf_group_end:\nadd.u32 %sheaf_group, %sheaf_group, 1;\n"
             "setp.lt.u32 %sheaf_goes_on, %sheaf_group, %sheaf_end;\n@%sheaf_goes_on bra "
             "$sheaf_group_start;\nret;\n";
  }

  const ptx_entry& entry_;
  const launch_facts& facts_;
  const tuning fit_;
  std::map<std::size_t, std::string> refinements_; // by statement
  std::set<std::size_t> read_only_loads_;
  std::map<std::string, std::string> positions_; // what stands for each special register
  std::map<std::string, std::uint64_t> group_masks_;
  std::string text_;
};

} // namespace

std::vector<known_bits> useful_bits(const ptx_entry& entry, const entry_survey& survey,
                                    const launch_facts& known) {
  std::map<std::uint32_t, std::uint64_t> masks;
  for (unsigned axis = 0; axis < abi::axes; ++axis) {
    masks[block_word + axis] = whole_word;
    const auto reads_grid = [name = fmt::format("ctaid.{}", axis_names[axis])](const ptx_statement& each) {
      return each.text.find(name) != std::string::npos;
    };
    if (std::ranges::any_of(entry.body, reads_grid)) masks[grid_word + axis] = whole_word;
  }
  for (const parameter_read& read : survey.reads) masks[read.word] |= useful_mask(read, known);
  std::vector<known_bits> bits;
  for (const auto& [word, mask] : masks)
    if (const auto value = known.find(word, mask); value && mask != 0) bits.push_back({word, mask, *value});
  return bits;
}

bool can_join_groups(const entry_survey& survey, const launch_facts& facts) {
  return survey.has_independent_threads && facts.find(grid_word) > 1U;
}

std::string write_variant(const ptx_entry& entry, const entry_survey& survey, const launch_facts& facts,
                          tuning fit) {
  if (fit.groups_per_block != 1 && !can_join_groups(survey, facts))
    fail(abi::status::invalid_value, "a block cannot run several groups of this kernel");
  return variant_writer{entry, survey, facts, fit}.write();
}

} // namespace sheaf::plugin::cuda
