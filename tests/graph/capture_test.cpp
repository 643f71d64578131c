// Which member of a function object set_arg and dynamic parameters stand for.
#include "fixture.hpp"

#include <cstring>

namespace {

using arguments = std::function<void(handler&)>;

struct capture_fixture : graph_fixture {
  template <class Kernel> node add(const arguments& set_arguments, const Kernel& kernel) {
    return graph.add([&](handler& group) {
      set_arguments(group);
      group.single_task(kernel);
    });
  }
  // Of three digits, after an update of `parameter` to 9.
  int digits_after_update(const arguments& set_arguments, int a, int b, int c) {
    add(set_arguments, [cells = values, a, b, c] { *cells = 100 * a + 10 * b + c; });
    parameter.update(9);
    replay(graph.finalize());
    return values[0];
  }

  graphs::dynamic_parameter<int> parameter{5};
};

struct padded {
  char sign;
  double scale;
};

struct terms {
  int base;
  int steps[3];
};

struct with_base : terms {
  void operator()() const { *out = base + steps[2] + view[0] + bits; }

  int* out;
  sycl::accessor<int> view;
  int bits : 8;
};

class tile_size;
class reducing;

// Without get_kernel_id, so that the compiler does not see which one.
sycl::kernel kernel_named(const sycl::queue& queue, const std::string& text) {
  for (const sycl::kernel_id& id : sycl::get_kernel_ids())
    if (std::strstr(id.get_name(), text.c_str()) != nullptr)
      return sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context(), {id})
          .get_kernel(id);
  throw std::logic_error("no kernel is named " + text);
}

} // namespace

TEST_CASE_METHOD(capture_fixture,
                 "a dynamic parameter is the capture of its index, or the one that has its value") {
  const auto at = [&](int index) { return [&, index](handler& group) { group.set_arg(index, parameter); }; };
  SECTION("among equal ones") { CHECK(digits_after_update(at(2), 5, 5, 5) == 595); }
  SECTION("when none has the value") { CHECK(digits_after_update(at(3), 1, 2, 3) == 129); }
  SECTION("when several others have it") { CHECK(digits_after_update(at(3), 5, 5, 3) == 559); }
  SECTION("when the equal one is another argument") {
    CHECK(digits_after_update([&](handler& group) { group.set_args(values, 5, parameter); }, 5, 2, 3) == 593);
  }
  SECTION("by value, whatever the index") {
    CHECK(digits_after_update(at(GENERATE(0, 1, 40)), 1, 2, 5) == 129);
  }
  SECTION("or it is refused") {
    check_error(errc::invalid, "more than once", [&] { digits_after_update(at(0), 5, 5, 3); });
    check_error(errc::invalid, "captures nothing", [&] { digits_after_update(at(0), 1, 2, 3); });
    const auto then_wider = [&](handler& group) { group.set_arg(1, parameter), group.set_arg(1, 5.0); };
    check_error(errc::invalid, "another type", [&] { digits_after_update(then_wider, 5, 2, 3); });
  }
}

TEST_CASE_METHOD(capture_fixture,
                 "equal bytes of another type, or of a part of a capture, are not the parameter") {
  graphs::dynamic_parameter<int> amount(0);
  graphs::dynamic_parameter<int*> target(nullptr);
  add([&](handler& group) { group.set_arg(2, amount), group.set_arg(3, target); },
      [index = std::size_t{0}, scale = 0.0F, amount = 3, cells = values + 8] {
        cells[index] = amount + (scale == 0 ? 100 : 0);
      });
  amount.update(7);
  target.update(values);
  replay(graph.finalize());
  CHECK(values[0] == 107);
}

TEST_CASE_METHOD(capture_fixture,
                 "a parameter is found within structs and arrays, and padding does not count") {
  padded first{}, second{};
  std::memset(&first, 1, sizeof first);
  first.sign = second.sign = 1;
  first.scale = second.scale = 2;
  graphs::dynamic_parameter factors(first);
  add([&](handler& group) { group.set_arg(0, parameter), group.set_arg(1, factors); },
      [sum = terms{1, {2, 5, 3}}, cells = values, second] {
        *cells = second.sign * int(second.scale) * sum.steps[1];
      });
  parameter.update(7);
  factors.update({-1, 10});
  replay(graph.finalize());
  CHECK(values[0] == -70);
}

TEST_CASE_METHOD(capture_fixture, "one argument follows each of its parameters") {
  graphs::dynamic_parameter other(5);
  const node kernel = add([&](handler& group) { group.set_arg(1, parameter), group.set_arg(1, other); },
                          [cells = values, digit = 5] { *cells = *cells * 10 + digit; });
  auto executable = finalize_updatable();
  for (const int digit : {1, 2, 3}) {
    (digit == 2 ? other : parameter).update(digit);
    executable.update(kernel);
    replay(executable);
  }
  CHECK(values[0] == 123);
}

TEST_CASE_METHOD(capture_fixture, "copies of an accessor are arguments of their own, in either numbering") {
  const bool as_dpcpp = GENERATE(false, true);
  std::array cells{10, 20, 30};
  {
    sycl::buffer first{cells.data(), sycl::range{1}}, second{&cells[1], sycl::range{1}},
        third{&cells[2], sycl::range{1}};
    graphs::command_graph local{queue};
    const sycl::accessor initial{first};
    graphs::dynamic_parameter target(initial), also_target(initial);
    local.add([&](handler& group) {
      group.require(initial);
      group.set_arg(as_dpcpp ? 4 : 1, target), group.set_arg(as_dpcpp ? 4 : 1, also_target);
      group.set_arg(as_dpcpp ? 9 : 3, parameter);
      group.single_task([from = initial, to = initial, a = 5, b = 5] { to[0] = from[0] * a + b; });
    });
    target.update(sycl::accessor{second});
    also_target.update(sycl::accessor{third});
    parameter.update(1);
    const auto executable = local.finalize();
    sycl::host_accessor{first}[0] = 11;
    replay(executable);
  }
  CHECK(cells == std::array{11, 20, 56});
}

TEST_CASE_METHOD(capture_fixture, "a kernel object takes its members whole or in pieces, and checks them") {
  sycl::buffer<int> buffer{1};
  sycl::host_accessor{buffer}[0] = 100;
  const auto launch = [&](const std::function<void(handler&, sycl::accessor<int>)>& set_arguments) {
    queue.submit([&](handler& group) {
      set_arguments(group, sycl::accessor{buffer, group});
      group.single_task(kernel_named(queue, "with_base"));
    });
    queue.wait_and_throw();
    return values[0];
  };
  queue.submit(
      [&](handler& group) { group.single_task(with_base{{}, values, sycl::accessor{buffer, group}, 0}); });
  CHECK(launch([&](handler& group, auto view) {
          group.set_args(terms{1, {0, 0, 20}}, values, view, char{4});
        }) == 125);
  CHECK(launch([&](handler& group, auto view) { group.set_args(2, 0, 0, 30, values, view, 5); }) == 137);
  CHECK(launch([&](handler& group, auto view) {
          group.set_args(with_base{{3, {0, 0, 40}}, values, view, 6});
        }) == 149);
  const auto refused = [&](const char* text, auto... given) {
    check_error(errc::kernel_argument, text,
                [&] { launch([&](handler& group, auto) { group.set_args(given...); }); });
  };
  refused("has 8 bytes, but 4 were given", terms{}, 0);
  refused("has not been set", terms{}, values);
  refused("no member for argument 1", with_base{}, 0);
}

TEST_CASE_METHOD(capture_fixture,
                 "a kernel object's local accessor has the extents given, or the launch says why not") {
  const sycl::nd_range<1> one{1, 1};
  queue.submit([&, cells = values](handler& group) {
    const sycl::local_accessor<int> tile(4, group);
    group.parallel_for<tile_size>(
        one, [cells, tile](sycl::nd_item<1>) { *cells = static_cast<int>(tile.size()); });
  });
  queue.submit([&, cells = values](handler& group) {
    const sycl::local_accessor<int> tile(4, group);
    group.parallel_for<class fixed_tile>(
        one, [cells, tile](sycl::nd_item<1>) { *cells = static_cast<int>(tile.size()); });
  });
  queue.parallel_for<reducing>(one, sycl::reduction(values, sycl::plus<>()), [](sycl::nd_item<1>, auto&) {});
  const auto launch = [&](const sycl::kernel& kernel, std::size_t size) {
    queue.submit([&](handler& group) {
      group.set_args(values, sycl::local_accessor<int>(size, group));
      group.parallel_for(one, kernel);
    });
    queue.wait_and_throw();
    return values[0];
  };
  const auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context());
  CHECK(launch(bundle.get_kernel<tile_size>(), 12) == 12);
  CHECK(launch(kernel_named(queue, "fixed_tile"), 4) == 4);
  check_error(errc::kernel_argument, "extent of 4", [&] { launch(kernel_named(queue, "fixed_tile"), 12); });
  check_error(errc::kernel_argument, "has reductions", [&] { launch(bundle.get_kernel<reducing>(), 1); });
}
