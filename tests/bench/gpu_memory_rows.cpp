// Copies of pageable memory, beside cudaMemcpyAsync.
#include "cuda_baselines.hpp"
#include "rows.hpp"

#include <numeric>

namespace bench {

void add_gpu_memory_rows(report& table, sycl::queue& queue) {
  for (const std::size_t mebibytes : {32, 256}) {
    const std::size_t size = mebibytes << 20;
    std::vector<unsigned> sent(size / sizeof(unsigned)), received(sent.size());
    std::iota(sent.begin(), sent.end(), 1U);
    const device_array<unsigned> on_device{queue, sent.size()};
    const auto survives_round_trip = [&] {
      on_device.set_bytes(0);
      std::fill(received.begin(), received.end(), 0);
      queue.memcpy(on_device.data(), sent.data(), size);
      queue.memcpy(received.data(), on_device.data(), size).wait();
      return received == sent;
    };
    const auto add = [&](const std::string& direction, void* to, const void* from) {
      table.compare(
          "memory/" + direction + " " + std::to_string(mebibytes) + " MiB", no_target,
          batch_of(
              1, [&] { queue.memcpy(to, from, size); }, [&] { queue.wait(); }),
          {{"cudaMemcpyAsync", batch_of(
                                   1, [&] { with_cuda::copy_bytes(to, from, size); }, with_cuda::wait)}},
          survives_round_trip);
    };
    add("upload", on_device.data(), sent.data());
    add("download", received.data(), on_device.data());
  }
}

} // namespace bench
