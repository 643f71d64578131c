// Runs one function on the host, in a kernel, and in a kernel of a graph.
#pragma once

#include "support/modes.hpp"

#include <cstddef>
#include <vector>

// Inside a function given to test::check_everywhere.
#define EXPECT(...)                                                                                          \
  if (const bool holds = (__VA_ARGS__); !holds) return __LINE__

namespace test {

enum place { on_host, in_kernel, in_graph };

inline place every_place() {
  const place where = GENERATE(on_host, in_kernel, in_graph);
  UNSCOPED_INFO((where == on_host ? "on the host" : where == in_kernel ? "in a kernel" : "in a graph"));
  return where;
}

template <typename Input, typename Function>
auto evaluate(place where, const std::vector<Input>& inputs, Function function) {
  using output = decltype(function(inputs[0]));
  sycl::queue queue = test::queue();
  auto arguments = make_shared_vector<Input>(queue, inputs.size());
  auto results = make_shared_vector<output>(queue, inputs.size());
  arguments.assign(inputs.begin(), inputs.end());
  const auto item = [function, in = arguments.data(), out = results.data()](std::size_t i) {
    out[i] = function(in[i]);
  };
  if (where == on_host)
    for (std::size_t i = 0; i < inputs.size(); ++i) item(i);
  else
    run(where == in_graph ? recorded : eager, queue,
        [&] { queue.parallel_for(sycl::range<1>{inputs.size()}, [item](sycl::id<1> i) { item(i[0]); }); });
  return std::vector<output>(results.begin(), results.end());
}

// `expectations` returns 0, or the line of the first EXPECT that fails. It is given the number 1 at run
// time, so that what depends on it is computed by the device and not by the optimiser.
template <typename Function> void check_everywhere(Function expectations) {
  const int failed_line = evaluate(every_place(), std::vector{1}, expectations)[0];
  CHECK(failed_line == 0);
}

template <typename Value> bool same(const Value& actual, const Value& expected) {
  return sycl::all(actual == expected);
}

} // namespace test
