// Random programs must give the bytes of a sequential model, however they are run.
#include "fixture.hpp"

#include <numeric>
#include <random>

namespace {

constexpr std::size_t array_count = 4;
constexpr std::size_t length = 96;
using arrays = std::array<std::vector<unsigned>, array_count>;

enum class action { mix, mix_on_host, sum, copy, fill, nothing };
enum class mode { eager, recorded, added, nested, updated };

// Reads `source` and changes `size` elements of `target`.
struct instruction {
  action what;
  std::size_t source, target, size;
  unsigned value;
};
using program = std::vector<instruction>;

template <typename Source, typename Target>
void mix(const Source& source, const Target& target, std::size_t i, unsigned value) {
  target[i] = target[i] * 31 + source[length - 1 - i] + value;
}

void run_model(const program& steps, arrays& state) {
  for (const auto& [what, from, to, size, value] : steps) {
    const unsigned* source = state[from].data();
    unsigned* target = state[to].data();
    if (what == action::sum) target[0] = std::accumulate(source, source + size, target[0]);
    if (what == action::copy) std::copy_n(source, size, target);
    if (what == action::fill) std::fill_n(target, size, value);
    if (what == action::mix || what == action::mix_on_host)
      for (std::size_t i = 0; i < size; ++i) mix(source, target, i, value);
  }
}

// One `shape` seed gives the same nodes and edges, whatever the `numbers`.
program random_program(unsigned shape, unsigned numbers) {
  std::mt19937 by_shape(shape);
  std::mt19937 by_numbers(numbers);
  program steps(1 + by_shape() % 24);
  for (instruction& step : steps) {
    step.what = static_cast<action>(by_shape() % 6);
    step.source = by_shape() % array_count;
    step.target = (step.source + 1 + by_shape() % (array_count - 1)) % array_count;
    step.size = by_numbers() % 8 == 0 ? 0 : by_numbers() % (length + 1);
    step.value = by_numbers();
  }
  return steps;
}

// The arrays, as buffers, which order the commands themselves, or as USM, which needs events or edges.
class machine {
public:
  machine(sycl::queue& queue, bool in_buffers, const arrays& initial) : queue_(queue) {
    for (const std::vector<unsigned>& each : initial) {
      if (in_buffers) {
        buffers_.emplace_back(each.begin(), each.end());
      } else {
        pointers_.push_back(sycl::malloc_host<unsigned>(length, queue));
        std::copy(each.begin(), each.end(), pointers_.back());
      }
    }
  }
  machine(const machine&) = delete;
  machine& operator=(const machine&) = delete;
  ~machine() {
    for (unsigned* each : pointers_) sycl::free(each, queue_);
  }

  arrays contents() {
    arrays state;
    for (std::size_t i = 0; i < pointers_.size(); ++i) state[i].assign(pointers_[i], pointers_[i] + length);
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const sycl::host_accessor all{buffers_[i]};
      state[i].assign(all.begin(), all.end());
    }
    return state;
  }

  void submit(const program& steps) {
    std::vector<sycl::event> events;
    for (const instruction& step : steps)
      events.push_back(queue_.submit([&](handler& group) {
        group.depends_on(conflicts(steps, events));
        describe(step, group);
      }));
  }

  graphs::command_graph<> record(const program& steps) {
    graphs::command_graph graph{queue_};
    graph.begin_recording(queue_);
    submit(steps);
    graph.end_recording();
    return graph;
  }

  graphs::command_graph<> add(const program& steps) {
    graphs::command_graph graph{queue_};
    for (const instruction& step : steps) {
      const std::vector<node> earlier = conflicts(steps, graph.get_nodes());
      const node added = graph.add([&](handler& group) { describe(step, group); });
      for (const node& each : earlier) graph.make_edge(each, added);
    }
    return graph;
  }

  // Each level holds the one before it, and then a few more steps.
  graphs::command_graph<> nest(const program& steps) {
    graphs::command_graph outer{queue_};
    for (auto next = steps.begin(); next != steps.end();) {
      const auto inner = outer.finalize();
      const auto end = next + std::min<std::ptrdiff_t>(5, steps.end() - next);
      const auto tail = record({std::exchange(next, end), end}).finalize();
      outer = graphs::command_graph{queue_};
      const node first = outer.add([&](handler& group) { group.ext_oneapi_graph(inner); });
      const node second = outer.add([&](handler& group) { group.ext_oneapi_graph(tail); });
      if (buffers_.empty()) outer.make_edge(first, second);
    }
    return outer;
  }

private:
  // Of the handles of the steps so far, those that the next step must follow.
  template <typename Handle>
  std::vector<Handle> conflicts(const program& steps, const std::vector<Handle>& done) const {
    std::vector<Handle> found;
    const instruction& next = steps[done.size()];
    for (std::size_t i = 0; i < done.size() && buffers_.empty(); ++i)
      if (steps[i].target == next.source || steps[i].target == next.target || steps[i].source == next.target)
        found.push_back(done[i]);
    return found;
  }

  void describe(const instruction& step, handler& group) {
    if (buffers_.empty()) {
      const unsigned* source = pointers_[step.source];
      unsigned* target = pointers_[step.target];
      if (step.what == action::copy) group.copy(source, target, step.size);
      if (step.what == action::fill) group.fill(target, step.value, step.size);
      if (step.what == action::sum) sum(group, source, sycl::reduction(target, sycl::plus<>()), step.size);
      compute(step, group, source, target);
      return;
    }
    const sycl::accessor source{buffers_[step.source], group,
                                sycl::range{step.what == action::copy ? step.size : length}, sycl::read_only};
    const sycl::accessor target{buffers_[step.target], group, sycl::range{step.size}};
    if (step.what == action::copy) group.copy(source, target);
    if (step.what == action::fill) group.fill(target, step.value);
    if (step.what == action::sum) {
      sycl::buffer first{buffers_[step.target], sycl::id{0}, sycl::range{1}};
      sum(group, source, sycl::reduction(first, group, sycl::plus<>()), step.size);
    }
    compute(step, group, source, target);
  }

  template <typename Source, typename Reduction>
  static void sum(handler& group, Source source, Reduction total, std::size_t size) {
    group.parallel_for(size, total, [=](sycl::id<1> i, auto& partial) { partial += source[i[0]]; });
  }

  template <typename Source, typename Target>
  static void compute(const instruction& step, handler& group, Source source, Target target) {
    if (step.what == action::mix)
      group.parallel_for(step.size,
                         [=, value = step.value](sycl::id<1> i) { mix(source, target, i, value); });
    if (step.what == action::mix_on_host)
      group.host_task([=] {
        for (std::size_t i = 0; i < step.size; ++i) mix(source, target, i, step.value);
      });
  }

  sycl::queue& queue_;
  std::vector<sycl::buffer<unsigned>> buffers_;
  std::vector<unsigned*> pointers_;
};

} // namespace

TEST_CASE_METHOD(graph_fixture, "random programs give the same bytes eagerly and in every kind of graph") {
  const mode how = GENERATE(mode::eager, mode::recorded, mode::added, mode::nested, mode::updated);
  for (unsigned seed = 0; seed < 80; ++seed) {
    CAPTURE(how, seed);
    sycl::queue& target = seed % 4 < 2 ? unordered : queue;
    arrays expected;
    std::mt19937 numbers(seed);
    for (std::vector<unsigned>& each : expected)
      std::generate_n(std::back_inserter(each), length, std::ref(numbers));
    machine device(target, seed % 2 == 0, expected);
    const program steps = random_program(seed, seed);

    if (how == mode::eager) {
      device.submit(steps);
    } else {
      const program first = how == mode::updated ? random_program(seed, ~seed) : steps;
      const auto source = how == mode::added    ? device.add(first)
                          : how == mode::nested ? device.nest(first)
                                                : device.record(first);
      auto executable = source.finalize(graphs::property::graph::updatable{});
      target.ext_oneapi_graph(executable);
      run_model(first, expected);
      if (how == mode::updated) executable.update(device.record(steps));
      target.ext_oneapi_graph(executable);
    }
    run_model(steps, expected);
    target.wait_and_throw();
    REQUIRE(device.contents() == expected);
  }
}
