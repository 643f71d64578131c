// Command graphs beside the CUDA graph API.
#include "cuda_baselines.hpp"
#include "rows.hpp"

#include <optional>

namespace bench {
namespace {

namespace graphs = sycl::ext::oneapi::experimental;
using with_cuda::graph_shape;
using recorded_graph = graphs::command_graph<graphs::graph_state::modifiable>;

// The shapes are those of cuda_baselines.hpp.
class graph_rows {
public:
  graph_rows(report& table, sycl::queue& queue, graph_shape shape, int nodes, bool twin_starts_early)
      : table_{table}, queue_{queue}, shape_{shape}, nodes_{nodes}, twin_starts_early_{twin_starts_early},
        suffix_{(shape == graph_shape::chain ? " chain " : " fan-out ") + std::to_string(nodes) +
                (twin_starts_early ? ", early" : "")},
        ours_{queue, count_of_counts()}, theirs_{queue, count_of_counts()} {}

  void add_replay() {
    if (!table_.wants("graph/replay" + suffix_)) return;
    const auto ours = record().finalize();
    const with_cuda::graph theirs{shape_, nodes_, theirs_.data(), twin_starts_early_};
    const int batch = std::max(1, 1000 / nodes_);
    const double target = shape_ == graph_shape::chain && nodes_ == 1000 && !twin_starts_early_ ? 0.85 : 1.03;
    table_.compare("graph/replay" + suffix_, target,
                   batch_of(
                       batch, [&] { queue_.ext_oneapi_graph(ours); }, [&] { queue_.wait(); }),
                   {{"CUDA graph", batch_of(
                                       batch, [&] { theirs.launch(); }, with_cuda::wait)}},
                   [&] { return agree(ours, theirs); });
  }

  // Destroying the graphs is outside the times.
  void add_build() {
    std::optional<recorded_graph> source;
    std::optional<graphs::command_graph<graphs::graph_state::executable>> ours;
    std::optional<with_cuda::graph> theirs;
    const auto build_ours = [&] {
      source.reset(), ours.reset();
      return microseconds_of([&] { ours.emplace(source.emplace(record()).finalize()); });
    };
    const auto build_theirs = [&] {
      theirs.reset();
      return microseconds_of([&] { theirs.emplace(shape_, nodes_, theirs_.data(), twin_starts_early_); });
    };
    const char* method =
        shape_ == graph_shape::chain ? "capture and instantiate" : "add nodes and instantiate";
    table_.compare("graph/build" + suffix_, 1.25, build_ours, {{method, build_theirs}},
                   [&] { return agree(*ours, *theirs); });
  }

  void add_update() {
    if (!table_.wants("graph/update" + suffix_)) return;
    const recorded_graph source = record();
    graphs::node changing = source.get_root_nodes().front();
    auto ours = source.finalize(graphs::property::graph::updatable{});
    with_cuda::graph theirs{shape_, nodes_, theirs_.data()};
    agree(ours, theirs);

    // An even batch ends on the smaller size, so the check sees whether the updates arrived.
    constexpr int batch = 100;
    int updates = 0;
    const auto next_size = [&] { return small_kernel_items >> (updates++ % 2); };
    const auto update_ours = [&] {
      changing.update_range(sycl::range<1>(next_size()));
      ours.update(changing);
    };
    table_.compare(
        "graph/update" + suffix_, 1.25, batch_of(batch, update_ours, [] {}),
        {{"set a node's parameters", batch_of(
                                         batch, [&] { theirs.resize_one_node(next_size()); }, [] {})}},
        [&] { return agree(ours, theirs); });
  }

private:
  std::size_t count_of_counts() const {
    return shape_ == graph_shape::chain ? small_kernel_items : nodes_ * tiny_kernel_items;
  }

  recorded_graph record() {
    recorded_graph recorded{queue_};
    recorded.begin_recording(shape_ == graph_shape::chain ? queue_ : unordered_);
    if (shape_ == graph_shape::chain) {
      for (int node = 0; node < nodes_; ++node)
        queue_.parallel_for(sycl::range<1>{small_kernel_items}, with_sycl::lone_bump{ours_.data()});
    } else {
      const auto bump = [&](std::ptrdiff_t node, const auto& after) {
        return unordered_.parallel_for(sycl::range<1>{tiny_kernel_items}, after,
                                       with_sycl::lone_bump{ours_.data() + node * tiny_kernel_items});
      };
      std::vector<sycl::event> branches;
      const sycl::event root = bump(0, branches);
      for (int node = 1; node < nodes_ - 1; ++node) branches.push_back(bump(node, root));
      bump(nodes_ - 1, branches);
    }
    recorded.end_recording();
    return recorded;
  }

  template <class Executable> bool agree(const Executable& ours, const with_cuda::graph& theirs) {
    ours_.set_bytes(0);
    theirs_.set_bytes(0);
    queue_.ext_oneapi_graph(ours).wait_and_throw();
    theirs.launch();
    with_cuda::wait();
    const std::vector<unsigned> counts = ours_.read();
    return counts == theirs_.read() &&
           counts.front() == (shape_ == graph_shape::chain ? unsigned(nodes_) : 1U);
  }

  report& table_;
  sycl::queue& queue_;
  sycl::queue unordered_{queue_.get_context(), queue_.get_device()};
  graph_shape shape_;
  int nodes_;
  bool twin_starts_early_; // as Sheaf's chains do, so that the row shows overhead and not that feature
  std::string suffix_;
  device_array<unsigned> ours_, theirs_;
};

} // namespace

void add_gpu_graph_rows(report& table, sycl::queue& queue) {
  for (const graph_shape shape : {graph_shape::chain, graph_shape::fan_out}) {
    for (const int nodes : {10, 100, 1000, 10000}) {
      graph_rows rows{table, queue, shape, nodes, false};
      rows.add_replay();
      // The driver takes seconds to instantiate the widest fan-out, for either side.
      if (shape == graph_shape::chain || nodes < 10000 || table.is_long()) rows.add_build();
      if (shape != graph_shape::chain) continue;
      rows.add_update();
      if (!with_cuda::can_start_early()) continue;
      graph_rows early{table, queue, shape, nodes, true};
      early.add_replay();
      early.add_build();
    }
  }
}

} // namespace bench
