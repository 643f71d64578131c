// Random choices that are the same with every compiler and library, which <random>'s distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace fuzz {

class dice {
public:
  dice(std::uint64_t seed, int stream) {
    std::seed_seq words{std::uint32_t(seed), std::uint32_t(seed >> 32), std::uint32_t(stream)};
    engine_.seed(words);
  }

  std::uint64_t bits() { return engine_(); }
  std::uint32_t below(std::size_t end) { return std::uint32_t(bits() % end); }
  bool one_in(std::uint32_t count) { return below(count) == 0; }
  template <class T> T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

private:
  std::mt19937_64 engine_;
};

} // namespace fuzz
