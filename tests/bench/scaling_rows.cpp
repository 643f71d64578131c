// Patterns that are easily made quadratic. Each row compares the time or memory of one step in a large case
// with that in a case an eighth of its size: 1 is linear, and 8 quadratic.
#include "rows.hpp"

#include <ctime>
#include <numeric>
#include <optional>
#include <random>

namespace bench {
namespace {

namespace graphs = sycl::ext::oneapi::experimental;

constexpr unsigned large = 16'000, small = large / 8;
constexpr double linear = 2; // leaves room for caches, and for a logarithm
constexpr auto device_memory = sycl::usm::alloc::device;

// Of this thread. On a busy machine, the wall clock would count against the longer case, which is interrupted
// more.
double processor_microseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

// Measures the part of a pattern that it is given, with all that the pattern has built still alive.
class meter {
public:
  template <class Work> void operator()(const Work& work) {
    const double start = processor_microseconds();
    work();
    microseconds = processor_microseconds() - start;
    bytes = heap_bytes() - start_;
  }

  double microseconds = 0, bytes = 0;

private:
  double start_ = heap_bytes();
};

// Each pattern takes `steps` steps, and returns whether its result was right.
using pattern = bool (*)(sycl::queue& queue, unsigned steps, meter& measure);

bool has_cycle_with(graphs::command_graph<>& graph, const graphs::node& from, const graphs::node& to) {
  try {
    graph.make_edge(from, to);
    return false;
  } catch (const sycl::exception&) {
    return true;
  }
}

// The stride keeps changing, so that no two fused launches share their code.
bool fused_chain(sycl::queue& queue, unsigned steps, meter& measure) {
  static unsigned made = 0;
  const device_array<unsigned> counts{queue, std::size_t{2} * 7920};
  graphs::command_graph graph{queue};
  graph.begin_recording(queue);
  for (unsigned step = 0; step < steps; ++step)
    queue.parallel_for(2, [counts = counts.data(), stride = 1 + made++ / 128 % 7919](sycl::id<1> i) {
      ++counts[i * stride];
    });
  graph.end_recording();
  std::optional<graphs::command_graph<graphs::graph_state::executable>> executable;
  measure([&] { executable = graph.finalize(graphs::property::graph::enable_fusion{}); });
  queue.ext_oneapi_graph(*executable);
  return counts.read()[0] == steps;
}

// A chain whose nodes are made in a random order, linked in another, and then given shortcuts.
bool shuffled_edges(sycl::queue& queue, unsigned steps, meter& measure) {
  graphs::command_graph graph{queue};
  std::mt19937 random{1};
  std::vector<graphs::node> nodes;
  while (nodes.size() < steps) nodes.push_back(graph.add());
  std::vector<unsigned> links(steps - 1);
  std::iota(links.begin(), links.end(), 0);
  std::shuffle(nodes.begin(), nodes.end(), random);
  std::shuffle(links.begin(), links.end(), random);
  measure([&] {
    for (const unsigned link : links) graph.make_edge(nodes[link], nodes[link + 1]);
    for (const unsigned link : links) graph.make_edge(nodes[link / 2], nodes[link + 1]);
  });
  return has_cycle_with(graph, nodes.back(), nodes.front());
}

bool nodes_put_between(sycl::queue& queue, unsigned steps, meter& measure) {
  graphs::command_graph graph{queue};
  std::vector<graphs::node> chain;
  while (chain.size() <= steps) chain.push_back(graph.add(graphs::property::node::depends_on_all_leaves{}));
  measure([&] {
    for (unsigned link = 0; link < steps; ++link)
      graph.make_edge(graph.add(graphs::property::node::depends_on{chain[link]}), chain[link + 1]);
  });
  return has_cycle_with(graph, chain.back(), chain.front());
}

bool graph_allocations(sycl::queue& queue, unsigned steps, meter& measure) {
  graphs::command_graph graph{queue};
  std::array waves{std::vector<void*>(steps / 2), std::vector<void*>(steps / 2)};
  graph.begin_recording(queue);
  measure([&] {
    for (std::vector<void*>& blocks : waves) {
      for (void*& block : blocks) block = graphs::async_malloc(queue, device_memory, 256);
      for (void* block : blocks) graphs::async_free(queue, block);
    }
  });
  for (std::vector<void*>& blocks : waves) std::sort(blocks.begin(), blocks.end());
  return waves[0] == waves[1];
}

// Runs `step` again and again on an out-of-order queue whose work a host accessor holds up.
template <class Step> bool while_parked(sycl::queue& like, unsigned steps, meter& measure, Step step) {
  sycl::queue queue{like.get_context(), like.get_device()};
  sycl::buffer<unsigned> cell{1};
  bool is_right = true;
  {
    const sycl::host_accessor held{cell};
    measure([&] {
      for (unsigned done = 1; done <= steps; ++done)
        is_right &= step(queue, queue.fill(cell.get_access(), done));
    });
  }
  queue.wait();
  return is_right && sycl::host_accessor{cell}[0] == steps;
}

bool polls(sycl::queue& queue, unsigned steps, meter& measure) {
  return while_parked(queue, steps, measure,
                      [](sycl::queue& parked, const sycl::event&) { return !parked.khr_empty(); });
}

bool pool_allocations(sycl::queue& queue, unsigned steps, meter& measure) {
  const graphs::memory_pool pool{queue, device_memory};
  void* previous = nullptr;
  return while_parked(queue, steps, measure, [&](sycl::queue& parked, const sycl::event& held_up) {
    void* block = graphs::async_malloc_from_pool(parked, 256, pool);
    parked.submit([&](sycl::handler& group) { group.depends_on(held_up), graphs::async_free(group, block); });
    return std::exchange(previous, block) != block;
  });
}

bool uncollected_errors(sycl::queue& like, unsigned steps, meter& measure) {
  std::size_t errors = 0;
  sycl::queue queue{like.get_device(), [&](const sycl::exception_list& list) { errors += list.size(); },
                    sycl::property::queue::in_order{}};
  for (unsigned done = 0; done < steps; ++done)
    queue.submit([](sycl::handler& group) { group.host_task([] { throw std::runtime_error("planted"); }); });
  queue.wait();
  measure([&] {
    for (unsigned done = 0; done < steps; ++done) queue.wait();
  });
  queue.throw_asynchronous();
  return errors == steps;
}

bool sub_buffers(sycl::queue& queue, unsigned steps, meter& measure) {
  constexpr std::size_t length = 32;
  sycl::buffer<unsigned> whole{steps * length};
  measure([&] {
    for (unsigned part = steps; part-- > 0;)
      queue.fill(sycl::buffer<unsigned>{whole, part * length, length}.get_access(), part);
    queue.wait();
  });
  const sycl::host_accessor all{whole};
  return all[length] == 1 && all[steps * length - 1] == steps - 1;
}

// Updates every node of a chain but the first, so that only that one still counts.
template <class Add> bool updates(sycl::queue& queue, unsigned steps, meter& measure, Add add_node) {
  const device_array<unsigned> counts{queue, 1};
  graphs::command_graph graph{queue};
  std::vector<std::function<graphs::node()>> changes;
  while (changes.size() < steps) changes.push_back(add_node(graph, counts.data(), changes.size()));
  auto chain = graph.finalize(graphs::property::graph::updatable{});
  measure([&] {
    for (unsigned index = 1; index < steps; ++index) chain.update(changes[index]());
  });
  queue.ext_oneapi_graph(chain).wait();
  return counts.read()[0] == 1;
}

bool updates_to_empty_ranges(sycl::queue& queue, unsigned steps, meter& measure) {
  return updates(queue, steps, measure, [](graphs::command_graph<>& graph, unsigned* counts, std::size_t) {
    return [node = graph.add(
                [&](sycl::handler& group) { group.parallel_for(sycl::range{1}, with_sycl::bump{counts}); },
                graphs::property::node::depends_on_all_leaves{})]() mutable {
      node.update_range(sycl::range{0});
      return node;
    };
  });
}

bool updates_to_other_buffers(sycl::queue& queue, unsigned steps, meter& measure) {
  return updates(
      queue, steps, measure, [](graphs::command_graph<>& graph, unsigned* counts, std::size_t index) {
        sycl::buffer<unsigned> own{1};
        const auto fill_own = [&](sycl::handler& group) { group.fill(own.get_access(group), 0U); };
        const auto fill_counts = [&](sycl::handler& group) {
          group.fill(counts, static_cast<unsigned>(index + 1), 1);
        };
        graphs::dynamic_command_group choices{graph, {fill_counts, fill_own}};
        return
            [choices, node = graph.add(choices, graphs::property::node::depends_on_all_leaves{})]() mutable {
              choices.set_active_index(1);
              return node;
            };
      });
}

void add_pattern(report& table, sycl::queue& queue, const std::string& name, pattern run) {
  const std::string time_row = "scaling/" + name, memory_row = "scaling/" + name + ", heap";
  if (!table.wants(time_row)) return;
  bool is_right = true;
  double bytes[2] = {};
  const auto per_step = [&](unsigned steps) -> sample {
    return [&, steps] {
      meter measure;
      is_right &= run(queue, steps, measure);
      bytes[steps == large ? 0 : 1] = measure.bytes / steps;
      return measure.microseconds / steps;
    };
  };
  const std::string baseline = "a step of " + std::to_string(small);
  table.compare(time_row, linear, per_step(large), {{baseline, per_step(small)}}, [&] { return is_right; });
  table.add({memory_row, linear, bytes[0], bytes[1], baseline, "bytes", is_right});
}

} // namespace

void add_scaling_rows(report& table, sycl::queue& queue) {
  add_pattern(table, queue, "empty ranges", updates_to_empty_ranges);
  if (queue.get_device().is_cpu() || table.is_long()) add_pattern(table, queue, "fused chain", fused_chain);
  if (!queue.get_device().is_cpu()) return; // in the others, a driver would only hide our own costs
  add_pattern(table, queue, "other buffers", updates_to_other_buffers);
  add_pattern(table, queue, "shuffled edges", shuffled_edges);
  add_pattern(table, queue, "nodes between", nodes_put_between);
  add_pattern(table, queue, "graph memory", graph_allocations);
  add_pattern(table, queue, "pool memory", pool_allocations);
  add_pattern(table, queue, "polls", polls);
  add_pattern(table, queue, "errors", uncollected_errors);
  add_pattern(table, queue, "sub-buffers", sub_buffers);
}

} // namespace bench
