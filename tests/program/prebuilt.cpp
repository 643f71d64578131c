// Kernels that nvcc made (../container/kernels.cu), attached to this file or loaded from memory.
#include "support/files.hpp"
#include "support/modes.hpp"
#include "support/plugin_probe.hpp"

using sycl::errc;
using test::check_error;
using probe = test::plugin_probe;
namespace prebuilt = sycl::ext::prebuilt;
using executable_bundle = sycl::kernel_bundle<sycl::bundle_state::executable>;

namespace {

struct alignas(16) terms {
  double offset;
  char unused[9];
};

constexpr std::string_view store_ptx = R"(.version 7.0
.target sm_70
.address_size 64
.visible .entry store(.param .u32 value, .param .u64 address) {
  .reg .u32 %value;
  .reg .u64 %address;
  ld.param.u32 %value, [value];
  ld.param.u64 %address, [address];
  st.u32 [%address], %value;
  ret;
})";

executable_bundle load(std::string_view bytes) {
  return prebuilt::load_bundle(test::queue().get_context(), bytes.data(), bytes.size());
}

template <class... Arguments>
void launch_once(sycl::queue& queue, const sycl::kernel& kernel, Arguments... arguments) {
  queue.submit([&](sycl::handler& group) {
    group.set_args(arguments...);
    group.single_task(kernel);
  });
}

void check_kernels(const executable_bundle& bundle, test::mode mode) {
  sycl::queue queue = test::queue();
  const sycl::kernel affine = bundle.ext_oneapi_get_kernel("affine");
  CHECK(affine.get_info<sycl::info::kernel::num_args>() == 5);
  auto values = test::make_shared_vector<float>(queue, 128, 1);
  auto index = test::make_shared_vector<int>(queue, 1, 4999);
  std::array<char, 5000> long_table{};
  long_table[4999] = 42;

  test::run(mode, queue, [&] {
    queue.submit([&](sycl::handler& group) {
      group.set_args(char{1}, 2.0F, values.data(), terms{0.5, {}}, 100);
      group.parallel_for(sycl::nd_range<1>(128, 64), affine);
    });
    queue.submit([&](sycl::handler& group) {
      group.set_args(char{0}, 2.0F, values.data(), terms{}, 128);
      group.parallel_for(sycl::range(97), affine);
    });
    launch_once(queue, bundle.ext_oneapi_get_kernel("tools::look_up"), long_table, index.data());
    launch_once(queue, bundle.ext_oneapi_get_kernel("_ZN5tools4idleEv"));
  });
  CHECK(std::vector{values[96], values[97], values[100]} == std::vector{7.0F, 3.5F, 1.0F});
  CHECK(index[0] == 42);

  check_error(errc::invalid, "tools::idle()", [&] { bundle.ext_oneapi_get_kernel("absent"); });
  check_error(errc::kernel_argument, "affine", [&] { launch_once(queue, affine, char{1}); });
  check_error(errc::kernel_argument, "affine",
              [&] { launch_once(queue, affine, 1, 2.0F, values.data(), terms{}, 1); });
}

} // namespace

TEST_CASE("a missing or damaged binary is refused") {
  const std::string fatbin = test::read_file("prebuilt.fatbin");
  check_error(errc::invalid, "'absent'",
              [] { prebuilt::attached_bundle(test::queue().get_context(), "absent"); });
  check_error(errc::invalid, "truncated",
              [&] { load(std::string_view(fatbin).substr(0, fatbin.size() / 2)); });
  check_error(errc::invalid, "empty", [] { load({}); });
}

TEST_CASE("attached kernels are in the entry table, and run only on a GPU") {
  const auto ids = sycl::get_kernel_ids();
  const auto affine = std::ranges::find(ids, std::string_view("affine"), &sycl::kernel_id::get_name);
  REQUIRE(affine != ids.end());
  CHECK(sycl::is_compatible({*affine}, test::device()) == test::device().is_gpu());
  if (test::device().is_cpu())
    check_error(errc::kernel_not_supported, "cuda sm_70 ptx 7.0", [] { load(store_ptx); });
}

TEST_CASE("prebuilt kernels launch by name", "[cuda]") {
  const auto mode = GENERATE(test::eager, test::recorded);
  check_kernels(prebuilt::attached_bundle(test::queue().get_context(), "test_kernels"), mode);
  check_kernels(load(test::read_file("prebuilt.fatbin")), mode);
  if (test::device().get_info<sycl::info::device::version>() == "9.0")
    check_kernels(load(test::read_file("prebuilt.cubin")), mode);
}

TEST_CASE("a binary from memory lives as long as a graph uses it, and no longer", "[cuda]") {
  sycl::queue queue = test::queue();
  auto value = test::make_shared_vector<int>(queue, 1);
  sycl::ext::oneapi::experimental::command_graph graph{queue.get_context(), queue.get_device()};
  graph.begin_recording(queue);
  launch_once(queue, load(store_ptx).ext_oneapi_get_kernel("store"), 77, value.data());
  graph.end_recording();

  const probe counts(queue.get_device());
  for (int round = 0; round < 5; ++round) {
    launch_once(queue, load(store_ptx).ext_oneapi_get_kernel("store"), round, value.data());
    queue.wait();
  }
  CHECK(value[0] == 4);
  CHECK(probe::calls<&probe::table::release_program>() == 4);
  queue.ext_oneapi_graph(graph.finalize()).wait();
  CHECK(value[0] == 77);
}

TEST_CASE("a prebuilt kernel's arguments can be updated in a graph", "[cuda]") {
  namespace graphs = sycl::ext::oneapi::experimental;
  sycl::queue queue = test::queue();
  sycl::buffer<int> first{sycl::range{1}}, second{sycl::range{1}};
  graphs::command_graph graph{queue};
  graphs::dynamic_parameter value{7};
  graphs::dynamic_parameter target{sycl::accessor{first}};
  const graphs::node store = graph.add([&](sycl::handler& group) {
    group.set_args(value, target);
    group.single_task(load(store_ptx).ext_oneapi_get_kernel("store"));
  });
  auto executable = graph.finalize(graphs::property::graph::updatable{});
  queue.ext_oneapi_graph(executable);
  value.update(8);
  target.update(sycl::accessor{second});
  executable.update(store);
  queue.ext_oneapi_graph(executable);
  CHECK(sycl::host_accessor{first}[0] == 7);
  CHECK(sycl::host_accessor{second}[0] == 8);
}

TEST_CASE("parameters of any alignment arrive", "[cuda]") {
  constexpr std::string_view ptx = R"(.version 7.0
.target sm_70
.address_size 64
.visible .entry gather(.param .u8 first, .param .align 32 .b8 middle[0x20], .param .u64 address,
                       .param .align 128 .b8 last[128]) {
  .reg .u32 %v<4>;
  .reg .u64 %address;
  ld.param.u8 %v0, [first];
  ld.param.u32 %v1, [middle+28];
  ld.param.u32 %v2, [last];
  ld.param.u32 %v3, [last+124];
  ld.param.u64 %address, [address];
  st.v4.u32 [%address], {%v0, %v1, %v2, %v3};
  ret;
})";
  std::array<int, 8> middle{};
  std::array<int, 32> last{3};
  middle.back() = 2, last.back() = 4;
  sycl::queue queue = test::queue();
  auto found = test::make_shared_vector<int>(queue, 4);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    launch_once(queue, load(ptx).ext_oneapi_get_kernel("gather"), char{1}, middle, found.data(), last);
  });
  CHECK(std::vector(found.begin(), found.end()) == std::vector{1, 2, 3, 4});
}

TEST_CASE("the driver's build log reaches the exception", "[cuda]") {
  check_error(errc::build, "nonsense",
              [] { load(".version 7.0\n.target sm_70\n.address_size 64\n.entry k() { nonsense; }"); });
}
