// The groups of rows, and what they share. Every queue is in order.
#pragma once

#include "harness.hpp"
#include "sycl_kernels.hpp"

namespace bench {

// Device memory for the length of a scope, zeroed.
template <class T> class device_array {
public:
  device_array(sycl::queue& queue, std::size_t count)
      : queue_{queue}, count_{count}, data_{sycl::malloc_device<T>(count, queue)} {
    if (data_ == nullptr) throw std::bad_alloc{};
    set_bytes(0);
  }
  device_array(const device_array&) = delete;
  device_array& operator=(const device_array&) = delete;
  ~device_array() { sycl::free(data_, queue_); }

  T* data() const { return data_; }
  std::size_t size() const { return count_; }
  void set_bytes(int value) const { queue_.memset(data_, value, count_ * sizeof(T)).wait(); }
  std::vector<T> read() const {
    std::vector<T> copy(count_);
    queue_.copy(data_, copy.data(), count_).wait();
    return copy;
  }

private:
  sycl::queue& queue_;
  std::size_t count_;
  T* data_;
};

// What the launch rows are compared with: a bump of tiny_kernel_items counts, and a wait for it.
struct native_launcher {
  const char* name;
  bool starts_early; // by programmatic dependent launch, as Sheaf's kernels do. Such rows have no target.
  void (*launch)(unsigned* counts);
  void (*wait)();
};

// Any device. Each row comes once for each launcher; without any, it shows only our own time.
void add_launch_rows(report& table, sycl::queue& queue, const std::vector<native_launcher>& natives);
void add_form_rows(report& table, sycl::queue& queue);
void add_growth_rows(report& table, sycl::queue& queue);
void add_scaling_rows(report& table, sycl::queue& queue);

// CPU only.
void add_cpu_vector_rows(report& table, sycl::queue& queue);

// GPU only.
void add_gpu_kernel_rows(report& table, sycl::queue& queue);
void add_gpu_memory_rows(report& table, sycl::queue& queue);
void add_gpu_graph_rows(report& table, sycl::queue& queue);
void add_gpu_fusion_rows(report& table, sycl::queue& queue);

} // namespace bench
