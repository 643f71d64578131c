// Runs the same submissions eagerly and as a recorded graph:
//
//   const auto mode = GENERATE(test::eager, test::recorded);
//   test::run(mode, queue, [&] { queue.parallel_for(...); });
#pragma once

#include "support/device.hpp"

namespace test {

enum mode { eager, recorded };

// Returns when the work that `submit` gave to `queue` has run once.
template <typename Submit> void run(mode how, sycl::queue& queue, Submit&& submit) {
  if (how == eager) {
    submit();
    queue.wait_and_throw();
    return;
  }
  sycl::ext::oneapi::experimental::command_graph graph{queue.get_context(), queue.get_device()};
  graph.begin_recording(queue);
  submit();
  graph.end_recording();
  auto executable = graph.finalize();
  queue.ext_oneapi_graph(executable);
  queue.wait_and_throw();
}

} // namespace test
