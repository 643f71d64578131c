// sycl_ext_oneapi_enqueue_functions: commands as free functions, on a queue or a handler, that return no
// event.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/on_use.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/queue.hpp>

namespace sycl::detail {

// A parameter that takes a queue or a handler.
class command_target {
public:
  command_target(const queue& target) noexcept : queue_(&target) {}
  command_target(handler& target) noexcept : handler_(&target) {}

  void add(group_function command) const {
    if (handler_ != nullptr)
      command(*handler_);
    else
      const_cast<queue*>(queue_)->submit(command); // a const queue is still a handle to a mutable one
  }

private:
  const queue* queue_ = nullptr;
  handler* handler_ = nullptr;
};

// The extension puts the kernel first; after it come its arguments, or reductions.
template <class Name, class Range, class Properties, class Kernel, class... Rest>
void enqueue_kernel(command_target target, const Range& items, const Properties& properties,
                    const Kernel& launched, Rest&... rest) {
  target.add([&](handler& commands) {
    if constexpr (std::is_same_v<Kernel, kernel>) {
      commands.set_args(rest...);
      commands.parallel_for(items, properties, launched);
    } else {
      commands.parallel_for<Name>(items, properties, rest..., launched);
    }
  });
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <class Range, class Properties = empty_properties_t> class launch_config {
public:
  launch_config(Range items, Properties list = {}) : items_(items), properties_(list) {}

  // Not part of the extension.
  const Range& sheaf_range() const noexcept { return items_; }
  const Properties& sheaf_properties() const noexcept { return properties_; }

private:
  Range items_;
  Properties properties_;
};

template <class Function> event submit_with_event(queue target, Function&& function) {
  return target.submit(sycl::detail::group_function(function));
}
template <class Properties, class Function>
event submit_with_event(queue target, Properties, Function&& function) {
  return submit_with_event(std::move(target), function);
}
template <class Function> void submit(queue target, Function&& function) {
  submit_with_event(std::move(target), function);
}
template <class Properties, class Function> void submit(queue target, Properties, Function&& function) {
  submit_with_event(std::move(target), function);
}

template <class Name = sycl::detail::unnamed_kernel, class Kernel, class... Arguments>
void single_task(sycl::detail::command_target target, const Kernel& launched, Arguments&&... arguments) {
  target.add([&](handler& commands) {
    commands.set_args(arguments...);
    if constexpr (std::is_same_v<Kernel, kernel>)
      commands.single_task(launched);
    else
      commands.single_task<Name>(launched);
  });
}

template <class Name = sycl::detail::unnamed_kernel, int Dimensions, class Kernel, class... Rest>
void parallel_for(sycl::detail::command_target target, range<Dimensions> items, const Kernel& launched,
                  Rest&&... rest) {
  sycl::detail::enqueue_kernel<Name>(target, items, empty_properties_t(), launched, rest...);
}
template <class Name = sycl::detail::unnamed_kernel, int Dimensions, class Properties, class Kernel,
          class... Rest>
void parallel_for(sycl::detail::command_target target, launch_config<range<Dimensions>, Properties> config,
                  const Kernel& launched, Rest&&... rest) {
  sycl::detail::enqueue_kernel<Name>(target, config.sheaf_range(), config.sheaf_properties(), launched,
                                     rest...);
}
template <class Name = sycl::detail::unnamed_kernel, int Dimensions, class Kernel, class... Rest>
void nd_launch(sycl::detail::command_target target, nd_range<Dimensions> items, const Kernel& launched,
               Rest&&... rest) {
  sycl::detail::enqueue_kernel<Name>(target, items, empty_properties_t(), launched, rest...);
}
template <class Name = sycl::detail::unnamed_kernel, int Dimensions, class Properties, class Kernel,
          class... Rest>
void nd_launch(sycl::detail::command_target target, launch_config<nd_range<Dimensions>, Properties> config,
               const Kernel& launched, Rest&&... rest) {
  sycl::detail::enqueue_kernel<Name>(target, config.sheaf_range(), config.sheaf_properties(), launched,
                                     rest...);
}

template <class Task> void host_task(sycl::detail::command_target target, Task&& task) {
  target.add([&](handler& commands) { commands.host_task(std::forward<Task>(task)); });
}

SHEAF_ON_USE void memcpy(sycl::detail::command_target target, void* destination, const void* source,
                         std::size_t size) {
  target.add([&](handler& commands) { commands.memcpy(destination, source, size); });
}
template <class T>
void copy(sycl::detail::command_target target, const T* source, T* destination, std::size_t count) {
  target.add([&](handler& commands) { commands.copy(source, destination, count); });
}
SHEAF_ON_USE void memset(sycl::detail::command_target target, void* destination, int value,
                         std::size_t size) {
  target.add([&](handler& commands) { commands.memset(destination, value, size); });
}
template <class T>
void fill(sycl::detail::command_target target, T* destination, const T& pattern, std::size_t count) {
  target.add([&](handler& commands) { commands.fill(destination, pattern, count); });
}
SHEAF_ON_USE void prefetch(sycl::detail::command_target target, const void* address, std::size_t size) {
  target.add([&](handler& commands) { commands.prefetch(address, size); });
}
SHEAF_ON_USE void mem_advise(sycl::detail::command_target target, const void* address, std::size_t size,
                             int advice) {
  target.add([&](handler& commands) { commands.mem_advise(address, size, advice); });
}
SHEAF_ON_USE void barrier(sycl::detail::command_target target) {
  target.add([](handler& commands) { commands.ext_oneapi_barrier(); });
}
SHEAF_ON_USE void partial_barrier(sycl::detail::command_target target, const std::vector<event>& wait_list) {
  target.add([&](handler& commands) { commands.ext_oneapi_barrier(wait_list); });
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
