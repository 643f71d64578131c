// What an entry does with its parameters.
#pragma once

#include "cuda/variants/ptx_entry.hpp"

#include <cstdint>
#include <set>

namespace sheaf::plugin::cuda {

// A register that holds some bytes of one word of the launch.
struct parameter_read {
  enum class use : std::uint8_t { other, integer, pointer };

  std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - bits) << shift; }

  std::size_t statement;
  std::string target;
  std::uint32_t word, shift, bits;
  bool is_signed;
  use used_as = use::other;
};

using word_set = std::set<std::uint32_t>;

// A plain load from global memory, through one of the pointers in `words`.
struct traced_load {
  std::size_t statement;
  word_set words;
};

struct entry_survey {
  std::vector<parameter_read> reads;
  // Both are empty unless every write to global memory is traced to a pointer among the parameters, nothing
  // orders this kernel's loads after another's stores, and a load may follow a write.
  std::vector<traced_load> loads;
  word_set written;
  bool has_independent_threads = false; // none waits for another, and they share no local memory
};

entry_survey survey_entry(const ptx_entry& entry);

} // namespace sheaf::plugin::cuda
