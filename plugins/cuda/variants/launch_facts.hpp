// What holds for a series of launches, and so may be built into a kernel.
#pragma once

#include "cuda/operation.hpp"

#include <cstring>
#include <optional>

namespace sheaf::plugin::cuda {

// A launch is seen as words of 64 bits. These are the first of each kind.
inline constexpr std::uint32_t grid_word = 0, block_word = 3, range_word = 6, argument_word = 10;
inline constexpr std::uint32_t word_size = sizeof(std::uint64_t);
static_assert(sizeof(abi::cuda_range) == std::size_t{argument_word - range_word} * word_size);

inline std::uint32_t word_count(std::uint32_t argument_size) {
  return argument_word + (argument_size + word_size - 1) / word_size;
}

inline std::uint64_t word_of(const kernel_operation& launch, std::uint32_t number) {
  if (number < range_word)
    return number < block_word ? launch.grid[number] : launch.block[number - block_word];
  const bool is_argument = number >= argument_word;
  const auto* bytes = static_cast<const std::byte*>(is_argument ? launch.arguments : &launch.range);
  const std::uint32_t offset = (number - (is_argument ? argument_word : range_word)) * word_size;
  std::uint64_t word = 0;
  if (!is_argument || offset + word_size <= launch.argument_size)
    std::memcpy(&word, bytes + offset, word_size);
  else
    std::memcpy(&word, bytes + offset, launch.argument_size - offset);
  return word;
}

struct known_bits {
  std::uint32_t word;
  std::uint64_t mask, value;

  bool operator==(const known_bits&) const = default;
};

struct launch_facts {
  // The value of the masked bits, if all of them are known.
  std::optional<std::uint64_t> find(std::uint32_t word, std::uint64_t mask = ~std::uint64_t{0}) const {
    for (const known_bits& each : bits)
      if (each.word == word && (each.mask & mask) == mask) return each.value & mask;
    return std::nullopt;
  }

  bool operator==(const launch_facts&) const = default;

  kernel_operation::entry_form form = kernel_operation::entry_form::plain;
  std::vector<known_bits> bits;
  // Words with pointers. No pointer of the first list reaches the allocation of one of the second.
  std::vector<std::uint32_t> read_only, written;
};

// How a variant is fitted to the card.
struct tuning {
  std::uint32_t resident_blocks = 0;  // that its registers must allow; zero leaves it to the assembler
  std::uint32_t groups_per_block = 1; // which run one after the other
};

} // namespace sheaf::plugin::cuda
