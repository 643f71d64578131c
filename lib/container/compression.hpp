#pragma once

#include "container/result.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace sheaf::container {

// Gives nothing unless the bytes shrink.
std::optional<std::string> pack_zstd(std::string_view bytes, int level);

// `size` is what the data claims to unpack to. Memory is taken only as the data bears that out.
result<std::string> unpack_zstd(std::string_view packed, std::uint64_t size);
// One LZ4 block, as in the fat binaries of CUDA 12.
result<std::string> unpack_lz4(std::string_view packed, std::uint64_t size);

} // namespace sheaf::container
