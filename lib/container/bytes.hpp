// Bounds-checked reading of untrusted bytes. Stored numbers are little-endian, like every host we run on.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

namespace sheaf::container {

static_assert(std::endian::native == std::endian::little);

inline std::optional<std::string_view> slice(std::string_view bytes, std::uint64_t offset,
                                             std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) return std::nullopt;
  return bytes.substr(offset, size);
}

template <class T> std::optional<T> read_at(std::string_view bytes, std::uint64_t offset) {
  static_assert(std::is_trivially_copyable_v<T>);
  const auto stored = slice(bytes, offset, sizeof(T));
  if (!stored) return std::nullopt;
  T value{};
  std::memcpy(&value, stored->data(), sizeof(T));
  return value;
}

template <class T> std::string_view bytes_of(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>, "padding would make the output vary");
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

// Part of the stored format. Each step can be undone, so damage within one word always shows.
inline std::uint64_t checksum(std::string_view bytes) {
  constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
  std::uint64_t sum = bytes.size();
  while (!bytes.empty()) {
    std::uint64_t word = 0;
    const std::size_t length = std::min(bytes.size(), sizeof(word));
    if (length == sizeof(word))
      std::memcpy(&word, bytes.data(), sizeof(word));
    else
      std::memcpy(&word, bytes.data(), length);
    bytes.remove_prefix(length);
    sum = (sum ^ word) * multiplier;
    sum ^= sum >> 32U;
  }
  return sum;
}

} // namespace sheaf::container
