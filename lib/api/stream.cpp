// Formats and prints what kernels have written to a sycl::stream.
#include "api/group_builder.hpp"
#include "memory/allocation.hpp"
#include "support/error.hpp"

#include <sycl/stream.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <iostream>
#include <map>
#include <mutex>
#include <sstream>

namespace sycl {
namespace {

using detail::stream_record;
using detail::stream_token;

// What one item has written since its last flush, which also ends the effect of its manipulators.
class unflushed_text {
public:
  // A width or precision beyond `limit` could add nothing that gets printed.
  explicit unflushed_text(std::size_t limit)
      : limit_(static_cast<int>(std::min<std::size_t>(limit, INT_MAX))) {
    out_.imbue(std::locale::classic());
    out_ << std::boolalpha;
  }

  // True if the record is a flush.
  bool add(const stream_record& record) {
    const auto token = static_cast<stream_token>(record.token);
    if (token != stream_token::more_text) end_string();
    const std::uint64_t value = record.value;
    switch (token) {
    case stream_token::text:
    case stream_token::more_text:
      for (std::uint64_t rest = value; rest != 0; rest >>= 8) string_ += static_cast<char>(rest);
      break;
    case stream_token::boolean: out_ << (value != 0); break;
    case stream_token::int16: out_ << static_cast<std::int16_t>(value); break;
    case stream_token::int32: out_ << static_cast<std::int32_t>(value); break;
    case stream_token::int64: out_ << static_cast<std::int64_t>(value); break;
    case stream_token::unsigned_integer: out_ << value; break;
    case stream_token::float32: out_ << std::bit_cast<float>(static_cast<std::uint32_t>(value)); break;
    case stream_token::float64: out_ << std::bit_cast<double>(value); break;
    case stream_token::pointer: out_ << fmt::format("{:#x}", value); break;
    case stream_token::precision: out_.precision(std::min(static_cast<int>(value), limit_)); break;
    case stream_token::width: out_.width(std::min(static_cast<int>(value), limit_)); break;
    case stream_token::manipulator: return apply(static_cast<stream_manipulator>(value));
    }
    return false;
  }

  std::string text() {
    end_string();
    return out_.str();
  }

private:
  // A string is padded as a whole.
  void end_string() {
    if (!string_.empty()) out_ << std::exchange(string_, {});
  }

  bool apply(stream_manipulator manipulator) {
    switch (manipulator) {
    case stream_manipulator::flush: return true;
    case stream_manipulator::endl: out_.put('\n'); return true;
    case stream_manipulator::dec: out_ << std::dec; break;
    case stream_manipulator::hex: out_ << std::hex; break;
    case stream_manipulator::oct: out_ << std::oct; break;
    case stream_manipulator::noshowbase: out_ << std::noshowbase; break;
    case stream_manipulator::showbase: out_ << std::showbase; break;
    case stream_manipulator::noshowpos: out_ << std::noshowpos; break;
    case stream_manipulator::showpos: out_ << std::showpos; break;
    case stream_manipulator::fixed: out_ << std::fixed; break;
    case stream_manipulator::scientific: out_ << std::scientific; break;
    case stream_manipulator::hexfloat: out_ << std::hexfloat; break;
    case stream_manipulator::defaultfloat: out_ << std::defaultfloat; break;
    }
    return false;
  }

  int limit_;
  std::ostringstream out_;
  std::string string_;
};

// Host memory that the kernel fills: a record whose value counts the others, and then those.
class stream_log {
public:
  stream_log(sheaf::backend::device& device, std::size_t size) : size_(size) {
    constexpr std::size_t largest = SIZE_MAX / 256;
    if (size > largest) sheaf::fail(errc::memory_allocation, "a stream of {} bytes is too large", size);
    memory_ = sheaf::memory::allocate(
        {&device, sheaf::abi::memory_kind::host, (capacity() + 1) * sizeof(stream_record)}, "a stream");
    count() = 0;
  }

  // Every value prints at least one character, and may come with a manipulator.
  std::size_t capacity() const noexcept { return 2 * size_ + 1024; }
  std::uint64_t& count() const noexcept { return static_cast<stream_record*>(memory_.get())->value; }
  stream_record* records() const noexcept { return static_cast<stream_record*>(memory_.get()) + 1; }

  // Leaves the log empty for a graph's next replay.
  void print() const {
    std::string output;
    std::map<std::uint64_t, unflushed_text> writers;
    for (const stream_record& record :
         std::span(records(), std::min(std::exchange(count(), 0), capacity()))) {
      const auto writer = writers.try_emplace(std::uint64_t{record.writer}, size_).first;
      if (!writer->second.add(record)) continue;
      output += writer->second.text();
      writers.erase(writer);
    }
    for (auto& [writer, rest] : writers) output += rest.text();
    output.resize(std::min(output.size(), size_));

    static std::mutex printing;
    const std::lock_guard lock(printing);
    std::cout << output << std::flush;
  }

private:
  std::size_t size_;
  sheaf::memory::block memory_;
};

} // namespace

stream::stream(std::size_t total_size, std::size_t work_item_size, handler& commands, const property_list&)
    : total_size_(total_size), work_item_size_(work_item_size) {
  static std::atomic<std::uint64_t> streams_made;
  serial_ = ++streams_made;
  sheaf::api::group_builder& builder = detail::handler_access::builder(commands);
  const auto log = std::make_shared<stream_log>(builder.device(), total_size);
  count_ = &log->count();
  records_ = log->records();
  capacity_ = log->capacity();
  builder.add_epilogue([log] { log->print(); });
}

} // namespace sycl
