// Costs that must stay flat, or grow only in proportion.
#include "rows.hpp"

namespace bench {
namespace {

namespace graphs = sycl::ext::oneapi::experimental;

constexpr double mebibyte = 1 << 20;
// Resident memory counts as flat if it ends within this of where it stood once warm.
constexpr double flat = 1.05;

// Adds resident memory after `count` steps beside that after the first tenth.
template <class Step, class Check>
void add_memory_row(report& table, const std::string& name, unsigned count, Step step, Check check) {
  if (!table.wants(name)) return;
  double warm = 0;
  for (unsigned done = 0; done < count; ++done) {
    if (done == count / 10) warm = resident_bytes();
    step();
  }
  const double last = resident_bytes();
  table.add({name, flat, last / mebibyte, warm / mebibyte, "after a tenth of " + std::to_string(count), "MiB",
             check()});
}

auto record_chain(sycl::queue& queue, unsigned nodes, unsigned* counts) {
  graphs::command_graph recorded{queue};
  recorded.begin_recording(queue);
  for (unsigned node = 0; node < nodes; ++node) queue.parallel_for(sycl::range{1}, with_sycl::bump{counts});
  recorded.end_recording();
  return std::pair{recorded, recorded.finalize()};
}

// Each 50 graphs have a length, and so fused code, of their own.
void add_fused_memory_rows(report& table, sycl::queue& queue) {
  const std::string name = "growth/fused graphs";
  if (!table.wants(name)) return;
  constexpr unsigned graph_count = 10'000;
  const sycl::device device = queue.get_device();
  const auto device_mebibytes = [&] {
    return double(device.get_info<sycl::info::device::global_mem_size>() -
                  device.get_info<sycl::ext::intel::info::device::free_memory>()) /
           mebibyte;
  };
  const device_array<unsigned> counts{queue, 2};
  unsigned made = 0, bumps = 0;
  double warm = 0;
  const auto step = [&] {
    const unsigned kind = made++ / 50, first = 1 + kind % 15, second = 1 + kind / 15;
    if (made == graph_count / 10 && device.is_gpu()) warm = device_mebibytes();
    graphs::command_graph recorded{queue};
    recorded.begin_recording(queue);
    for (unsigned node = 0; node < first + second; ++node)
      queue.parallel_for(sycl::range{1}, with_sycl::bump{counts.data() + (node < first ? 0 : 1)});
    recorded.end_recording();
    queue.ext_oneapi_graph(recorded.finalize(graphs::property::graph::enable_fusion{})).wait();
    bumps += first;
  };
  const auto is_right = [&] { return counts.read()[0] == bumps; };
  add_memory_row(table, name, graph_count, step, is_right);
  if (device.is_gpu())
    table.add({name + ", on the GPU", flat, device_mebibytes(), warm, "after a tenth", "MiB", is_right()});
}

// On the CPU device, where no driver adds to our own time and memory.
void add_graph_scale_rows(report& table, sycl::queue& queue) {
  constexpr unsigned large = 100'000;
  const device_array<unsigned> count{queue, 1};
  const auto time_per_node = [&](unsigned nodes) -> sample {
    return [&, nodes] { return microseconds_of([&] { record_chain(queue, nodes, count.data()); }) / nodes; };
  };
  const auto runs_every_node = [&] {
    count.set_bytes(0);
    queue.ext_oneapi_graph(record_chain(queue, large, count.data()).second).wait();
    return count.read()[0] == large;
  };
  table.compare("growth/node of 100000", 1.5, time_per_node(large),
                {{"a node of 10000", time_per_node(large / 10)}}, runs_every_node);

  if (!table.wants("growth/memory of a node")) return;
  const double before = heap_bytes();
  const auto kept = record_chain(queue, large, count.data());
  const double each = (heap_bytes() - before) / large - sizeof(with_sycl::bump);
  table.add({"growth/memory of a node", 1, each, 1024, "the limit", "bytes", runs_every_node()});
}

} // namespace

void add_growth_rows(report& table, sycl::queue& queue) {
  const bool is_cpu = queue.get_device().is_cpu();
  const unsigned submissions = is_cpu || table.is_long() ? 10'000'000 : 500'000;
  const unsigned zero = 0;
  sycl::queue unordered{queue.get_context(), queue.get_device()};
  sycl::buffer<unsigned> total{&zero, 1};
  sycl::buffer<unsigned> step{&zero, 1};
  sycl::host_accessor{step}[0] = 1;
  const auto add_step = [&](sycl::handler& handler) {
    const sycl::accessor sum{total, handler};
    const sycl::accessor amount{step, handler, sycl::read_only};
    handler.single_task([=] { sum[0] += amount[0]; });
  };
  add_memory_row(
      table, "growth/submissions", submissions, [&] { unordered.submit(add_step); },
      [&] { return sycl::host_accessor{total}[0] == submissions; });

  constexpr unsigned graph_count = 1000, nodes = 100;
  const device_array<unsigned> count{queue, 1};
  add_memory_row(
      table, "growth/finalize and destroy", graph_count,
      [&] { queue.ext_oneapi_graph(record_chain(queue, nodes, count.data()).second).wait(); },
      [&] { return count.read()[0] == graph_count * nodes; });
  add_fused_memory_rows(table, queue);
  if (is_cpu) add_graph_scale_rows(table, queue);
}

} // namespace bench
