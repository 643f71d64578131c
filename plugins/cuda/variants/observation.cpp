#include "cuda/variants/observation.hpp"

#include <algorithm>

namespace sheaf::plugin::cuda {
namespace {

constexpr std::size_t most_written_pointers = 32;

bool are_apart(const launch_facts& facts, const kernel_operation& launch) {
  const auto reach_of = [&](std::uint32_t word) {
    return allocations::instance().reach_of(word_of(launch, word));
  };
  std::array<pointer_reach, most_written_pointers> room;
  if (facts.written.size() > room.size()) return false;
  const std::span written{room.begin(), std::ranges::transform(facts.written, room.begin(), reach_of).out};
  return std::ranges::all_of(facts.read_only, [&](std::uint32_t word) {
    return std::ranges::all_of(
        written, [read = reach_of(word)](const pointer_reach& each) { return each.is_apart_from(read); });
  });
}

} // namespace

bool hold_for(const launch_facts& facts, const kernel_operation& launch) {
  const auto is_there = [&](const known_bits& each) {
    return (word_of(launch, each.word) & each.mask) == each.value;
  };
  return facts.form == launch.form && std::ranges::all_of(facts.bits, is_there) &&
         (facts.read_only.empty() || are_apart(facts, launch));
}

observation::observation(const kernel_operation& first)
    : local_memory_size{first.local_memory_size}, form_{first.form}, words_(word_count(first.argument_size)) {
  for (std::uint32_t number = 0; number < words_.size(); ++number) {
    const std::uint64_t value = word_of(first, number);
    words_[number] = {value, 0, allocations::instance().reach_of(value)};
  }
}

void observation::add(const kernel_operation& launch) {
  has_one_form_ &= launch.form == form_;
  for (std::uint32_t number = 0; number < words_.size(); ++number)
    words_[number].changed_bits |= words_[number].first ^ word_of(launch, number);
}

void observation::allow_for(const observation& earlier) {
  for (std::uint32_t number = 0; number < words_.size(); ++number)
    if (const word& other = earlier.words_[number]; number < block_word || number >= range_word)
      words_[number].changed_bits |= other.changed_bits | (other.first ^ words_[number].first);
}

std::optional<launch_facts> observation::steady_bits() const {
  launch_facts facts;
  facts.form = form_;
  for (std::uint32_t number = 0; number < words_.size(); ++number) {
    const std::uint64_t mask = ~words_[number].changed_bits;
    facts.bits.push_back({number, mask, words_[number].first & mask});
  }
  const bool has_one_block =
      facts.find(block_word) && facts.find(block_word + 1) && facts.find(block_word + 2);
  return has_one_form_ && has_one_block ? std::optional{facts} : std::nullopt;
}

void observation::find_read_only(const entry_survey& survey, launch_facts& facts) const {
  if (survey.written.size() > most_written_pointers) return;
  const auto is_only_read = [&](std::uint32_t read) {
    return std::ranges::all_of(survey.written, [&](std::uint32_t written) {
      return words_.at(read).as_pointer.is_apart_from(words_.at(written).as_pointer);
    });
  };
  word_set read_only;
  for (const traced_load& load : survey.loads)
    if (std::ranges::all_of(load.words, is_only_read)) read_only.insert(load.words.begin(), load.words.end());
  if (read_only.empty()) return;
  facts.read_only.assign(read_only.begin(), read_only.end());
  facts.written.assign(survey.written.begin(), survey.written.end());
}

} // namespace sheaf::plugin::cuda
