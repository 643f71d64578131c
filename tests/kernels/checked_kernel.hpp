// Runs kernels that check their own results, eagerly and in a graph.
#pragma once

#include "support/modes.hpp"

namespace test {

// One work-item's outcome: it has run, and this is the line of its first failed check.
struct outcome {
  void operator()(bool holds, int line = __builtin_LINE()) {
    if (!holds && failed_line == 0) failed_line = line;
  }

  int runs = 0;
  int failed_line = 0;
};

// `submit(handler, outcomes)` launches a kernel in which each of `count` items fills its own outcome.
template <class Submit> void check_items(sycl::queue& queue, std::size_t count, Submit submit) {
  for (const mode how : {eager, recorded}) {
    auto outcomes = make_shared_vector<outcome>(queue, count);
    run(how, queue, [&] { queue.submit([&](sycl::handler& handler) { submit(handler, outcomes.data()); }); });
    const auto bad = std::find_if(outcomes.begin(), outcomes.end(), [](const outcome& item) {
      return item.runs != 1 || item.failed_line != 0;
    });
    if (bad != outcomes.end())
      FAIL_CHECK("item " << bad - outcomes.begin() << " ran " << bad->runs << " times and failed line "
                         << bad->failed_line << (how == eager ? ", eagerly" : ", in a graph"));
    else
      SUCCEED();
  }
}

// Calls `kernel(item, expect)` for each item of `space`.
template <int Dimensions, class Kernel>
void check_items(sycl::queue& queue, sycl::nd_range<Dimensions> space, Kernel kernel) {
  check_items(queue, space.get_global_range().size(), [&](sycl::handler& handler, outcome* outcomes) {
    handler.parallel_for(space, [=](sycl::nd_item<Dimensions> item) {
      outcome expect;
      kernel(item, expect);
      outcomes[item.get_global_linear_id()].runs += 1;
      outcomes[item.get_global_linear_id()].failed_line = expect.failed_line;
    });
  });
}

} // namespace test
