// Fills a plugin's table with ordinary functions and member functions.
#pragma once

#include "common/failure.hpp"

#include <pthread.h>

#include <atomic>

// A plugin's classes derive from the handles that stand for them.
namespace sheaf::abi {
struct device_object {};
struct program_object {};
struct kernel_object {};
struct stream_object {};
struct event_object {};
struct graph_object {};
struct fused_object {};
} // namespace sheaf::abi

namespace sheaf::plugin {

inline std::atomic<bool> is_forked_child{false};

// Threads and driver state do not survive fork(). Call once, before making any.
inline void refuse_work_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
}

template <class Function, class... Arguments> auto call(Function* function, Arguments... arguments) {
  return function(arguments...);
}

template <class Method, class Object, class Handle, class... Arguments>
auto call(Method Object::* method, Handle* handle, Arguments... arguments) {
  return (static_cast<Object*>(handle)->*method)(arguments...);
}

// For members of the table that cannot fail. A member function is called on the first argument.
template <auto Function, class... Arguments> auto plain(Arguments... arguments) {
  return call(Function, arguments...);
}

// For members that return a status. `Function` throws its failures, and returns nothing or a status.
template <auto Function, class... Arguments> abi::status guarded(Arguments... arguments) {
  if (is_forked_child.load(std::memory_order_relaxed))
    return report(abi::status::unavailable,
                  "this process was forked after its parent had used the device; fork first, or call exec");
  try {
    if constexpr (std::is_void_v<decltype(call(Function, arguments...))>) {
      call(Function, arguments...);
      return abi::status::ok;
    } else {
      return call(Function, arguments...);
    }
  } catch (...) {
    return report_current_exception();
  }
}

// For the release functions. A forked child leaves its parent's objects alone.
template <class Object, class Handle> void release(Handle* handle) {
  if (!is_forked_child) delete static_cast<Object*>(handle);
}

} // namespace sheaf::plugin
