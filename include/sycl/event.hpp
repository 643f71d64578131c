#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/backend_types.hpp>
#include <sycl/detail/reference_type.hpp>
#include <sycl/info/descriptor.hpp>

#include <cstdint>
#include <vector>

namespace sheaf::sched {
class ticket;
} // namespace sheaf::sched

namespace sycl {

class event;

namespace info {

enum class event_command_status { submitted, running, complete };

namespace event {
struct command_execution_status : detail::descriptor<sycl::event, event_command_status> {};
} // namespace event

namespace event_profiling {
struct sheaf_profile;
struct command_submit : detail::descriptor<sheaf_profile, std::uint64_t> {};
struct command_start : detail::descriptor<sheaf_profile, std::uint64_t> {};
struct command_end : detail::descriptor<sheaf_profile, std::uint64_t> {};
} // namespace event_profiling

} // namespace info

// Counts its references by hand, so that making one allocates nothing.
class SHEAF_API event : public detail::reference_type<event, sheaf::sched::ticket*> {
public:
  event();
  event(const event& other) noexcept : event(other.impl_) {}
  // Without std::exchange and std::swap, whose conditions are slow to compile.
  event(event&& other) noexcept : reference_type(other.impl_) { other.impl_ = nullptr; }
  event& operator=(event other) noexcept {
    sheaf::sched::ticket* const replaced = impl_;
    impl_ = other.impl_;
    other.impl_ = replaced;
    return *this;
  }
  ~event();

  backend get_backend() const noexcept;
  detail::plain_vector<event> get_wait_list() const;

  void wait() const;
  void wait_and_throw() const;
  SHEAF_TAKES_VECTOR static void wait(const std::vector<event>& events);
  SHEAF_TAKES_VECTOR static void wait_and_throw(const std::vector<event>& events);

  template <class Param> detail::info_t<Param, event> get_info() const { return answer(Param{}); }
  template <class Param> typename Param::return_type get_backend_info() const { return get_info<Param>(); }
  template <class Param>
  detail::info_t<Param, info::event_profiling::sheaf_profile> get_profiling_info() const {
    return answer(Param{});
  }

private:
  friend struct detail::impl_access;
  explicit event(sheaf::sched::ticket* ticket) noexcept;

  info::event_command_status answer(info::event::command_execution_status) const;
  std::uint64_t answer(info::event_profiling::command_submit) const;
  std::uint64_t answer(info::event_profiling::command_start) const;
  std::uint64_t answer(info::event_profiling::command_end) const;
};

namespace detail {

// A parameter that borrows no event, one, or a list.
class event_view {
public:
  event_view() = default;
  event_view(const event& one) noexcept : first_(&one), count_(1) {}
  event_view(const std::vector<event>& list) noexcept : first_(list.data()), count_(list.size()) {}
#ifdef _GLIBCXX_DEBUG
  event_view(const plain_vector<event>& list) noexcept : first_(list.data()), count_(list.size()) {}
#endif
  event_view(const std::initializer_list<event>& list) noexcept
      : first_(std::data(list)), count_(list.size()) {}

  const event* begin() const noexcept { return first_; }
  const event* end() const noexcept { return first_ + count_; }

private:
  const event* first_ = nullptr;
  std::size_t count_ = 0;
};

} // namespace detail
} // namespace sycl

template <> struct std::hash<sycl::event> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
