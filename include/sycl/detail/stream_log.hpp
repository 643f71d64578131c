// How a kernel's output reaches the host: as a list of values, which the host formats afterwards. That
// keeps kernels small and numbers exact. Compiled into users' programs: only ever append.
#pragma once

#include <cstdint>

namespace sycl {

enum class stream_manipulator {
  flush,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  endl,
  fixed,
  scientific,
  hexfloat,
  defaultfloat
};

namespace detail {

enum class stream_token : std::uint8_t {
  text,      // up to eight characters
  more_text, // the next ones of the same string
  boolean,
  int16,
  int32,
  int64,
  unsigned_integer,
  float32,
  float64,
  pointer,
  manipulator,
  precision,
  width,
};

struct stream_record {
  std::uint64_t value;
  std::uint64_t writer : 56; // differs between items that run at the same time
  std::uint64_t token : 8;
};

} // namespace detail
} // namespace sycl
