// SHEAF_TRACE=file.json records a timeline in Chrome's trace format. Events stream to the file, so
// memory stays bounded. Test enabled() before building a name: when off, that is the whole cost.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::trace {

extern bool is_on; // written only by open(), before any other thread can reach the runtime

inline bool enabled() noexcept { return is_on; }

// The runtime calls these at its start and from its exit hook. open() throws if the file is unwritable.
void open();
void close() noexcept;

// Nanoseconds of std::chrono::steady_clock, as plugins give for events.
std::uint64_t now() noexcept;

// Work on the calling thread.
void host_event(std::string_view category, std::string_view name, std::uint64_t begin,
                std::uint64_t end) noexcept;

// Work on a device. Each distinct `track`, such as "NVIDIA H100, stream 2", is a row of the timeline.
void device_event(std::string_view track, std::string_view category, std::string_view name,
                  std::uint64_t begin, std::uint64_t end) noexcept;

// Records its own lifetime as a host event. `category` is a literal.
class span {
public:
  span(const char* category, std::string_view name) {
    if (!enabled()) return;
    category_ = category;
    name_ = name;
    begin_ = now();
  }
  span(const span&) = delete;
  span& operator=(const span&) = delete;
  ~span() {
    if (category_ != nullptr) host_event(category_, name_, begin_, now());
  }

private:
  const char* category_ = nullptr;
  std::string name_;
  std::uint64_t begin_ = 0;
};

} // namespace sheaf::trace
