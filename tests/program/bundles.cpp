// Kernel bundles, specialization constants and device globals.
#include "exports.hpp"

#include "support/modes.hpp"
#include "support/plugin_probe.hpp"

using sycl::bundle_state;
using sycl::errc;
using test::check_error;
using probe = test::plugin_probe;
namespace experimental = sycl::ext::oneapi::experimental;

namespace {

struct alignas(32) weights {
  char tag;
  double values[3];
};

constexpr sycl::specialization_id<weights> weighting{weights{'d', {1, 2, 3}}};
constexpr sycl::specialization_id<int> only_discarded{1};
constexpr sycl::specialization_id<std::array<char, 4096>> never_read;

struct weigh {
  void operator()(sycl::id<1> index, sycl::kernel_handler constants) const {
    constants.get_specialization_constant<only_discarded>();
    out[index] = constants.get_specialization_constant<weighting>().values[index] *
                 constants.get_specialization_constant<scale>();
  }
  double* out;
};

struct pass_on {
  void operator()(sycl::id<1> index, sycl::kernel_handler constants) const {
    out[index] = scale_and_shift(static_cast<int>(index), constants);
  }
  double* out;
};

struct fixed_groups {
  [[sycl::reqd_work_group_size(2, 32), sycl::reqd_sub_group_size(32)]] void
  operator()(sycl::nd_item<2>) const {}
};

struct odd_sub_groups {
  [[sycl::reqd_sub_group_size(7)]] void operator()(sycl::nd_item<1>) const {}
};

struct huge_groups {
  [[sycl::reqd_work_group_size(SIZE_MAX)]] void operator()(sycl::nd_item<1>) const {}
};

experimental::device_global<int[4]> table{1, 2, 3, 4};
experimental::device_global<float, decltype(experimental::properties{experimental::device_image_scope})>
    unused_by_kernels;

template <class Kernel, class Prepare> std::vector<double> three_results(test::mode mode, Prepare prepare) {
  sycl::queue queue = test::queue();
  auto results = test::make_shared_vector<double>(queue, 3);
  test::run(mode, queue, [&] {
    queue.submit([&](sycl::handler& group) {
      prepare(group);
      group.parallel_for(3, Kernel{results.data()});
    });
  });
  return {results.begin(), results.end()};
}

template <class Kernel, bundle_state State> sycl::kernel_bundle<State> bundle_of() {
  return sycl::get_kernel_bundle<Kernel, State>(test::queue().get_context(), {test::device()});
}

} // namespace

TEST_CASE("a handler's specialization constants reach kernels and the functions that they import") {
  const auto mode = GENERATE(test::eager, test::recorded);
  const auto defaults = [](sycl::handler& group) { CHECK(group.get_specialization_constant<scale>() == 10); };
  const auto changed = [](sycl::handler& group) {
    group.set_specialization_constant<scale>(2);
    group.set_specialization_constant<weighting>({'c', {4, 5, 6}});
    CHECK(group.get_specialization_constant<weighting>().tag == 'c');
  };
  CHECK(three_results<weigh>(mode, changed) == std::vector<double>{8, 10, 12});
  CHECK(three_results<weigh>(mode, defaults) == std::vector<double>{10, 20, 30});
  CHECK(three_results<pass_on>(mode, changed) == std::vector{0.5, 2.5, 4.5});
  CHECK(three_results<pass_on>(mode, defaults) == std::vector{0.5, 10.5, 20.5});
}

TEST_CASE("the constants that can be passed to an imported function are limited") {
  const auto too_much = [](sycl::handler& group) { group.set_specialization_constant<never_read>({}); };
  check_error(errc::kernel_argument, "2032 bytes", [&] { three_results<pass_on>(test::eager, too_much); });
  CHECK(three_results<weigh>(test::eager, too_much)[0] == 10);
}

TEST_CASE("a bundle's specialization constants are fixed when it is compiled") {
  const auto mode = GENERATE(test::eager, test::recorded);
  auto input = bundle_of<weigh, bundle_state::input>();
  CHECK(input.contains_specialization_constants());
  CHECK(input.has_specialization_constant<only_discarded>());
  CHECK_FALSE(input.has_specialization_constant<never_read>());
  input.set_specialization_constant<scale>(3);
  const auto object = sycl::compile(input);
  input.set_specialization_constant<scale>(4);
  const auto linked = sycl::link(object);
  const auto built = sycl::build(input);

  CHECK(linked.get_specialization_constant<scale>() == 3);
  CHECK(three_results<weigh>(mode, [&](sycl::handler& group) { group.use_kernel_bundle(linked); })[2] == 9);
  CHECK(three_results<weigh>(mode, [&](sycl::handler& group) { group.use_kernel_bundle(built); })[2] == 12);

  auto other = bundle_of<pass_on, bundle_state::input>();
  other.set_specialization_constant<scale>(5);
  const auto joined = sycl::join<bundle_state::executable>({linked, sycl::build(other), linked});
  const auto use_joined = [&](sycl::handler& group) { group.use_kernel_bundle(joined); };
  CHECK(three_results<weigh>(mode, use_joined)[2] == 9);
  CHECK(three_results<pass_on>(mode, use_joined)[2] == 10.5);
}

TEST_CASE("a kernel object runs with its bundle's constants") {
  const auto mode = GENERATE(test::eager, test::recorded);
  sycl::queue queue = test::queue();
  auto results = test::make_shared_vector<double>(queue, 3);
  auto input = bundle_of<weigh, bundle_state::input>();
  input.set_specialization_constant<scale>(7);
  test::run(mode, queue, [&] {
    queue.submit([&](sycl::handler& group) {
      group.set_args(results.data());
      group.parallel_for(sycl::range(3), sycl::build(input).get_kernel<weigh>());
    });
  });
  CHECK(results[2] == 21);
}

TEST_CASE("an executable bundle is loaded ahead of its launches, and an input bundle is not") {
  sycl::queue queue = test::queue();
  const probe counts(queue.get_device());
  const auto input = bundle_of<class loaded_early, bundle_state::input>();
  CHECK(probe::calls<&probe::table::create_program>() == 0);
  sycl::compile(input);
  CHECK(probe::calls<&probe::table::compile_program>() == 1);
  CHECK(probe::calls<&probe::table::build_program>() == 0);
  sycl::build(input);
  queue.single_task<loaded_early>([] {}).wait();
  CHECK(probe::calls<&probe::table::build_program>() == 1);
}

TEST_CASE("bundles know their kernels, images and devices") {
  const sycl::device device = test::device();
  const sycl::context context = test::queue().get_context();
  const sycl::kernel_id id = sycl::get_kernel_id<weigh>();
  CHECK(id.get_name() == std::string("(anonymous namespace)::weigh"));
  CHECK(id == sycl::get_kernel_id<weigh>());

  const auto bundle = sycl::get_kernel_bundle<bundle_state::executable>(context, {device, device}, {id, id});
  CHECK(bundle.get_devices() == std::vector{device});
  CHECK(bundle.get_kernel_ids() == std::vector{id});
  CHECK((bundle.has_kernel<weigh>(device) && !bundle.has_kernel<pass_on>()));
  CHECK((bundle.end() - bundle.begin() == 1 && bundle.begin()->has_kernel(id, device)));
  CHECK(bundle == bundle_of<weigh, bundle_state::executable>());
  CHECK(bundle != bundle_of<pass_on, bundle_state::executable>());
  CHECK(bundle.get_kernel<weigh>().get_kernel_bundle() == bundle);
  CHECK(bundle == sycl::get_kernel_bundle<bundle_state::executable>(
                      context, {device}, [&](const auto& image) { return image.has_kernel(id); }));

  const auto everything = sycl::get_kernel_bundle<bundle_state::executable>(context, {device});
  CHECK((everything.has_kernel<fixed_groups>() && !everything.has_kernel<odd_sub_groups>()));
  CHECK_FALSE(sycl::is_compatible<odd_sub_groups>(device));
  CHECK_FALSE(sycl::has_kernel_bundle<odd_sub_groups, bundle_state::input>(context));
  CHECK(sycl::has_kernel_bundle<bundle_state::object>(context));
}

class in_unused_function;
class in_dead_branch;

[[maybe_unused]] static void never_called(sycl::queue& queue, int* out) {
  queue.single_task<in_unused_function>([=] { *out += 20; });
}

TEST_CASE("a kernel has an id even if its launch is never reached") {
  sycl::queue queue = test::queue();
  auto values = test::make_shared_vector<int>(queue, 1);
  int* out = values.data();
  constexpr bool never = false;
  if (never) queue.single_task<in_dead_branch>([=] { *out += 3; });
  const auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(
      queue.get_context(),
      {sycl::get_kernel_id<in_unused_function>(), sycl::get_kernel_id<in_dead_branch>()});
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    for (const sycl::kernel_id& id :
         {sycl::get_kernel_id<in_unused_function>(), sycl::get_kernel_id<in_dead_branch>()})
      queue.submit(
          [&](sycl::handler& group) { group.set_args(out), group.single_task(bundle.get_kernel(id)); });
  });
  CHECK(values[0] == 23);
}

TEST_CASE("a kernel answers queries") {
  namespace on_device = sycl::info::kernel_device_specific;
  using max_groups = experimental::info::kernel_queue_specific::max_num_work_groups;
  sycl::queue queue = test::queue();
  const sycl::device device = queue.get_device();
  queue.parallel_for(sycl::nd_range<2>({2, 32}, {2, 32}), fixed_groups{}).wait();
  const sycl::kernel kernel = bundle_of<fixed_groups, bundle_state::executable>().get_kernel<fixed_groups>();

  CHECK(kernel.get_info<sycl::info::kernel::attributes>() ==
        "reqd_work_group_size(2,32) reqd_sub_group_size(32)");
  CHECK(kernel.get_info<on_device::compile_work_group_size>(device) == sycl::range(1, 2, 32));
  CHECK(kernel.get_info<on_device::compile_sub_group_size>(device) == 32);
  CHECK(kernel.get_info<on_device::work_group_size>(device) >= 64);
  CHECK(kernel.ext_oneapi_get_info<max_groups>(queue, sycl::range(2, 32), 0) >=
        device.get_info<sycl::info::device::max_compute_units>());
  CHECK(kernel.ext_oneapi_get_info<max_groups>(queue, sycl::range(2, 32), 1U << 30U) == 0);
  CHECK(kernel.ext_oneapi_get_info<max_groups>(queue, 64, 0) ==
        kernel.ext_oneapi_get_info<max_groups>(queue, sycl::range(2, 32), 0));
  namespace on_queue = experimental::info::kernel;
  CHECK(kernel.ext_oneapi_get_info<on_queue::max_sub_group_size>(queue, sycl::range(2, 32)) == 32);
  CHECK(kernel.ext_oneapi_get_info<on_queue::num_sub_groups>(queue, sycl::range(2, 32)) == 2);
  CHECK(kernel.ext_oneapi_get_info<on_queue::num_sub_groups>(queue, sycl::range(2, 1024)) == 0);
  CHECK(kernel.ext_oneapi_get_info<on_queue::max_work_item_sizes<2>>(queue)[1] ==
        kernel.get_info<on_device::work_group_size>(device));
  queue.single_task<class queried_task>([] {});
  CHECK(bundle_of<queried_task, bundle_state::executable>()
            .get_kernel<queried_task>()
            .ext_oneapi_get_info<max_groups>(queue, 32, 0) > 0);
  check_error(errc::invalid, "prebuilt", [&] { kernel.get_info<sycl::info::kernel::num_args>(); });
}

TEST_CASE("misused bundles are refused") {
  sycl::queue queue = test::queue();
  const auto bundle = bundle_of<weigh, bundle_state::executable>();
  const auto use = [&](sycl::handler& group) { group.use_kernel_bundle(bundle); };
  const auto set = [](sycl::handler& group) { group.set_specialization_constant<scale>(1); };
  const auto foreign =
      sycl::get_kernel_bundle<weigh, bundle_state::executable>(sycl::context(queue.get_device()));

  check_error(errc::kernel_not_supported, "pass_on", [&] { three_results<pass_on>(test::eager, use); });
  check_error(errc::invalid, "specialization",
              [&] { queue.submit([&](sycl::handler& group) { use(group), set(group); }); });
  check_error(errc::invalid, "specialization",
              [&] { queue.submit([&](sycl::handler& group) { set(group), use(group); }); });
  check_error(errc::invalid, "context", [&] {
    three_results<weigh>(test::eager, [&](sycl::handler& group) { group.use_kernel_bundle(foreign); });
  });
  check_error(errc::invalid, "contexts", [&] { sycl::join<bundle_state::executable>({bundle, foreign}); });
  check_error(errc::invalid, "one device",
              [&] { sycl::build(bundle_of<weigh, bundle_state::input>(), std::vector<sycl::device>{}); });
  check_error(errc::invalid, "pass_on", [&] { bundle.get_kernel<pass_on>(); });
  check_error(errc::invalid, "never_defined", [] { sycl::get_kernel_id<class never_defined>(); });
  check_error(errc::invalid, "sub-groups of 7", [] { bundle_of<odd_sub_groups, bundle_state::input>(); });
  check_error(errc::kernel_not_supported, "sub-groups of 7",
              [&] { queue.parallel_for(sycl::nd_range<1>(7, 7), odd_sub_groups{}); });
  check_error(errc::kernel_not_supported, "the limit is",
              [&] { queue.parallel_for(sycl::nd_range<1>(1, 1), huge_groups{}); });
  check_error(errc::kernel_argument, "has not been set", [&] {
    queue.submit(
        [&](sycl::handler& group) { group.parallel_for(sycl::range(3), bundle.get_kernel<weigh>()); });
  });
}

TEST_CASE("device globals start with their initial value and take copies") {
  sycl::queue queue = test::queue();
  const int middle[] = {20, 30};
  std::array<int, 4> all{};
  queue.copy(middle, table, 2, 1);
  queue.parallel_for(4, [](sycl::id<1> index) { table[index] += 100; });
  queue.memcpy(all.data(), table).wait();
  CHECK(all == std::array{101, 120, 130, 104});

  float value = 1;
  queue.copy(unused_by_kernels, &value).wait();
  CHECK(value == 0);
  // Pointers to non-const, which the overload for accessors must leave alone.
  float other = 2.5F;
  queue.copy(&other, unused_by_kernels);
  queue.copy(std::as_const(unused_by_kernels), &value);
  queue.copy(all.data(), table).wait();
  CHECK(value == other);

  check_error(errc::invalid, "16 bytes", [&] { queue.copy(middle, table, 2, 3); });
  check_error(errc::invalid, "16 bytes", [&] { queue.copy(middle, table, (std::size_t{1} << 62U) + 1); });
  check_error(errc::invalid, "16 bytes", [&] { queue.memcpy(all.data(), table, 2, SIZE_MAX); });
}
