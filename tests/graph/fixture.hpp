#pragma once

#include "support/device.hpp"

#include <future>

namespace graphs = sycl::ext::oneapi::experimental;
using graphs::node;
using graphs::node_type;
using graphs::property::node::depends_on;
using sycl::errc;
using sycl::handler;
using test::check_error;

// Two queues, an empty graph, and a few zeros that kernels and the host can both reach.
struct graph_fixture {
  static constexpr std::size_t count = 64;

  // values[index] = values[index] * 10 + digit, so that the digits spell the order of the kernels.
  auto append_digit(int digit, std::size_t index = 0) {
    return [cell = values + index, digit](handler& group) {
      group.single_task([=] { *cell = *cell * 10 + digit; });
    };
  }

  template <typename Submit> void record(sycl::queue& source, Submit submit) {
    graph.begin_recording(source);
    submit();
    graph.end_recording();
  }

  void replay(const graphs::command_graph<graphs::graph_state::executable>& executable, int times = 1) {
    for (int i = 0; i < times; ++i) queue.ext_oneapi_graph(executable);
    queue.wait_and_throw();
  }

  auto finalize_updatable() const { return graph.finalize(graphs::property::graph::updatable{}); }

  // As in "0>1 0>2", by order of insertion.
  std::string edges() const {
    const std::vector<node> nodes = graph.get_nodes();
    std::string text;
    for (std::size_t from = 0; from < nodes.size(); ++from)
      for (const node& to : nodes[from].get_successors())
        text += (text.empty() ? "" : " ") + std::to_string(from) + ">" +
                std::to_string(std::find(nodes.begin(), nodes.end(), to) - nodes.begin());
    return text;
  }

  sycl::queue queue = test::queue();
  sycl::queue unordered{queue.get_device()};
  test::shared_vector<int> storage = test::make_shared_vector<int>(queue, count);
  int* values = storage.data();
  graphs::command_graph<> graph{queue};
};

// A host task that holds up whatever follows it until open() or the end of the scope.
class gate {
public:
  explicit gate(sycl::queue& queue)
      : event(queue.submit([opened = promise_.get_future().share()](handler& group) {
          group.host_task([opened] { opened.wait(); });
        })) {}

  void open() { promise_.set_value(); }

private:
  std::promise<void> promise_;

public:
  sycl::event event;
};
