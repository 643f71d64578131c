// What the runtime's tests share.
#pragma once

#include "support/device.hpp"
#include "support/plugin_probe.hpp"

#include <future>
#include <numeric>

namespace test {

using plugin_table = sheaf::abi::plugin_table;

// A host task that holds back whatever depends on it until it is opened.
class gate {
public:
  explicit gate(sycl::queue& queue)
      : event_(queue.submit([&](sycl::handler& group) {
          group.host_task([opened = promise_.get_future().share()] { opened.wait(); });
        })) {}

  const sycl::event& event() const { return event_; }
  void open() { promise_.set_value(); }

private:
  std::promise<void> promise_; // also opens by being destroyed
  sycl::event event_;
};

// Keeps the messages of the errors that its handler receives.
struct error_log {
  sycl::async_handler handler() {
    return [this](const sycl::exception_list& errors) {
      for (const std::exception_ptr& error : errors) {
        try {
          std::rethrow_exception(error);
        } catch (const std::exception& caught) {
          messages.emplace_back(caught.what());
        }
      }
    };
  }

  std::vector<std::string> messages;
};

inline bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <typename T, int Dimensions, typename Allocator>
std::vector<std::remove_const_t<T>> contents(sycl::buffer<T, Dimensions, Allocator>& buffer) {
  const sycl::host_accessor elements{buffer, sycl::read_only};
  return {elements.begin(), elements.end()};
}

inline sycl::event add_to_each(sycl::queue& queue, sycl::buffer<int>& buffer, int amount) {
  return queue.submit([&](sycl::handler& group) {
    const sycl::accessor values{buffer, group};
    group.parallel_for(values.get_range(), [=](sycl::id<1> i) { values[i] += amount; });
  });
}

// Makes the CPU device claim memory of its own, so that the copies a GPU needs are tested without one.
class separate_memory {
public:
  explicit separate_memory(bool wanted = true) {
    if (!wanted || !device().is_cpu()) return;
    const plugin_table& table = plugin_probe::writable_table(device());
    sheaf::abi::device_object* const* devices = nullptr;
    std::uint32_t count = 0;
    table.list_devices(&devices, &count);
    flag_ = const_cast<bool*>(&table.describe_device(devices[0])->uses_host_memory);
    *flag_ = false;
  }
  separate_memory(const separate_memory&) = delete;
  separate_memory& operator=(const separate_memory&) = delete;
  ~separate_memory() {
    if (flag_ == nullptr) return;
    // An allocation that fails first waits for the blocks that a worker is freeing.
    const sycl::device cpu = device();
    CHECK(sycl::malloc_device(std::size_t{1} << 50, cpu, sycl::context{cpu}) == nullptr);
    *flag_ = true;
  }

private:
  bool* flag_ = nullptr;
};

} // namespace test
