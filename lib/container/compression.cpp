#include "container/compression.hpp"

#include "container/bytes.hpp"

#include <sheaf/image_format.hpp>

#include <fmt/format.h>
#include <zstd.h>

#include <memory>

namespace sheaf::container {
namespace {

failure over_size_limit(std::uint64_t size) {
  return {fmt::format("it unpacks to {} bytes, and the limit is {}", size, abi::max_image_size)};
}

failure wrong_unpacked_size(std::uint64_t size) {
  return {fmt::format("it is corrupt: it does not unpack to the {} bytes that it should", size)};
}

// A length of 15 in a token goes on in the bytes that follow.
std::uint64_t take_lz4_length(std::string_view& packed, unsigned in_token) {
  std::uint64_t length = in_token;
  for (bool more = in_token == 15; more && !packed.empty(); packed.remove_prefix(1)) {
    const auto addend = static_cast<unsigned char>(packed.front());
    length += addend;
    more = addend == 255;
  }
  return length;
}

} // namespace

std::optional<std::string> pack_zstd(std::string_view bytes, int level) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), level);
  if (ZSTD_isError(size) != 0 || size >= bytes.size()) return std::nullopt;
  packed.resize(size);
  return packed;
}

result<std::string> unpack_zstd(std::string_view packed, std::uint64_t size) {
  if (size > abi::max_image_size) return over_size_limit(size);
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decoder(ZSTD_createDCtx(), &ZSTD_freeDCtx);
  if (!decoder) return failure{"there is no memory to unpack it"};

  std::string bytes;
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  ZSTD_outBuffer output{};
  for (;;) {
    // One byte more than is due lets data that is too long show itself.
    bytes.resize(std::min<std::uint64_t>(size + 1, (2 * bytes.size()) + ZSTD_DStreamOutSize()));
    output.dst = bytes.data();
    output.size = bytes.size();
    const std::size_t outcome = ZSTD_decompressStream(decoder.get(), &output, &input);
    if (ZSTD_isError(outcome) != 0)
      return failure{fmt::format("it is corrupt: {}", ZSTD_getErrorName(outcome))};
    if (outcome == 0 && output.pos == size) break;
    if (outcome == 0 || output.pos > size || output.pos < output.size) return wrong_unpacked_size(size);
  }
  bytes.resize(size);
  return bytes;
}

result<std::string> unpack_lz4(std::string_view packed, std::uint64_t size) {
  constexpr unsigned shortest_match = 4;
  if (size > abi::max_image_size) return over_size_limit(size);

  std::string bytes;
  while (!packed.empty()) {
    const unsigned token = static_cast<unsigned char>(packed.front());
    packed.remove_prefix(1);
    const std::uint64_t literals = take_lz4_length(packed, token >> 4U);
    if (literals > packed.size()) return wrong_unpacked_size(size);
    bytes += packed.substr(0, literals);
    packed.remove_prefix(literals);
    if (packed.empty()) break;

    const std::uint16_t distance = read_at<std::uint16_t>(packed, 0).value_or(0);
    if (distance == 0 || distance > bytes.size()) return wrong_unpacked_size(size);
    packed.remove_prefix(sizeof(distance));
    const std::uint64_t end = bytes.size() + take_lz4_length(packed, token & 15U) + shortest_match;
    if (end > size) return wrong_unpacked_size(size);
    while (bytes.size() < end) bytes.push_back(bytes[bytes.size() - distance]); // a match may overlap itself
  }
  if (bytes.size() != size) return wrong_unpacked_size(size);
  return bytes;
}

} // namespace sheaf::container
