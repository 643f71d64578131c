// How the CUDA plugin specializes kernels, against the stand-in driver.
#include "plugin_fixture.hpp"
#include "stand_in_driver.hpp"

#include <unistd.h>

#include <filesystem>

using namespace test;

namespace {

struct copy_arguments {
  void *to, *from;
  std::int32_t divisor;
  float scale;
};

// EXTRA stands where a test may put more.
constexpr std::string_view copy_source = R"(
.version 7.8
.target sm_90, debug
.address_size 64
.file 1 "a//b.cpp"
.global .align 4 .b8 used_table[4] = {1, 2, 3, 4};
.global .align 4 .b8 other_table[4] = {1, 2, 3, 4};
.visible .entry copy(.param .align 8 .b8 copy_param_0[24])
.maxntid 256
{
	.loc 1 2 3
	mov.b64 %rd9, copy_param_0; // a comment; with a sign
	ld.param.v2.b64 {%rd1, %rd2}, [copy_param_0];
	ld.param.s32 %rd5, [%rd9+16];
	ld.param.b32 %r2, [%rd9+20];
	cvta.to.global.u64 %rd3, %rd1;
	cvta.to.global.u64 %rd4, %rd2;
	mov.u32 %r1, %ntid.x;
	mov.u32 %r3, %ctaid.x;
	ld.global.nc.b32 %r5, [used_table];
$L__loop:
	div.s64 %rd6, %rd7, %rd5;
	add.s64 %rd8, %rd4, %rd6;
	ld.global.b32 %r4, [%rd8+-4];
	{ .reg .b32 %low; mul.rn.f32 %low, %r4, %r2; st.global.b32 [%rd3], %low; }
	EXTRA
	@%p1 bra $L__loop;
	ret;
}
)";

class hot_kernel : public plugin_fixture {
public:
  // `variant_time` is what a variant takes, in microseconds.
  explicit hot_kernel(double own_time = 1000, double variant_time = 500, std::string_view extra = "")
      : plugin_fixture{fresh_cuda_plugin()} {
    stand_in.time_of = [=](const noted_launch& run) { return run.image == "code" ? own_time : variant_time; };
    std::string source{copy_source};
    source.replace(source.find("EXTRA"), std::string_view{"EXTRA"}.size(), extra);
    abi::program_object* program = make_program("code");
    ok(table.build_program(program));
    const abi::image_view view{abi::target::cuda, abi::image_format::ptx, "sm_90", 78, false,
                               source.c_str(),    source.size() + 1};
    ok(table.offer_source(program, &view));
    kernel_ =
        kernel_of(program, {abi::kernel_kind::nd_range,
                            1,
                            "copy",
                            nullptr,
                            sizeof arguments,
                            8,
                            {abi::entry_can_be_specialized | abi::entry_waits_for_predecessor, 0, 0, 0, 0}});
  }

  abi::command command() const { return launch(kernel_, arguments, {1000, 1, 1}, 128); }

  // The code that ran.
  std::string run_once() {
    submit(command());
    return stand_in.launches.back().image;
  }

  void do_chores(abi::chore_kind kind) const {
    while ((table.due_chores(device) & kind) != 0) table.try_chore(device, kind);
  }

  template <class Step> void heat(Step step) {
    for (int round = 0; round < 60; ++round) {
      step();
      do_chores(abi::background_chore);
      do_chores(abi::idle_chore);
    }
  }
  std::string heat() {
    heat([&] { run_once(); });
    return run_once();
  }

  copy_arguments arguments{allocate(abi::memory_kind::device, 4096), allocate(abi::memory_kind::device, 4096),
                           -7, 2};

private:
  abi::kernel_object* kernel_;
};

void* moved(void* pointer, std::ptrdiff_t bytes) { return static_cast<char*>(pointer) + bytes; }

} // namespace

TEST_CASE("a hot kernel gets a variant, which runs only the launches that it was made for") {
  hot_kernel kernel;
  const std::string variant = kernel.heat();
  for (const char* part : {".reqntid 128, 1, 1", "mov.u32 %r1, 128;", "mov.b64 %rd5, 0xfffffffffffffff9;",
                           "and.b64 %rd2, %rd2, 0xfffffffffffffff0;", "and.b32 %r3, %r3, 1023;",
                           "ld.global.nc.b32 %r4, [%rd8+-4];", "used_table[4]"})
    CHECK_THAT(variant, contains(part));
  for (const char* part : {"other_table", "mov.b32 %r2", "debug", ".loc", "maxntid"})
    CHECK_THAT(variant, !contains(part));
  stand_in.take_calls();
  kernel.run_once();
  CHECK(stand_in.take_calls() == "cuLaunchKernel"); // with its read-only loads it must not start early

  const copy_arguments usual = kernel.arguments;
  const auto code_for = [&](const copy_arguments& arguments) {
    kernel.arguments = arguments;
    return kernel.run_once();
  };
  CHECK(code_for({usual.from, moved(usual.to, 32), -7, 5}) == variant);
  CHECK(code_for({usual.to, usual.from, 7, 2}) == "code");
  CHECK(code_for({usual.to, moved(usual.from, 8), -7, 2}) == "code");
  CHECK(code_for({usual.to, moved(usual.to, 2048), -7, 2}) == "code");
  CHECK(code_for({moved(usual.from, 4096), usual.from, -7, 2}) == "code");
  CHECK(code_for({usual.to, moved(usual.from, 8192), -7, 2}) == "code");
}

TEST_CASE("a variant is made and kept only where it pays") {
  CHECK(hot_kernel{3, 1}.heat() == "code");
  CHECK(stand_in.compiles == 0);
  CHECK(hot_kernel{1000, 995}.heat() == "code");
  CHECK(stand_in.compiles > 0);
}

TEST_CASE("no launch compiles or loads a variant, and a failure to do so harms none") {
  hot_kernel kernel;
  stand_in.take_calls();
  for (int round = 0; round < 100; ++round) kernel.run_once();
  CHECK_THAT(stand_in.take_calls(), !contains("Link") && !contains("Module") && !contains("Synchronize"));
  kernel.do_chores(abi::background_chore);
  CHECK_THAT(stand_in.take_calls(), contains("cuLinkComplete") && !contains("Module"));
  stand_in.failures["cuModuleLoadDataEx"] = CUDA_ERROR_OUT_OF_MEMORY;
  CHECK(kernel.heat() == "code");
}

TEST_CASE("a value that changes stays a parameter") {
  hot_kernel kernel;
  kernel.heat([&] {
    ++kernel.arguments.divisor;
    kernel.run_once();
  });
  CHECK_THAT(kernel.run_once(), contains(".reqntid") && !contains("mov.b64 %rd5"));
}

TEST_CASE("loads stay plain unless it is known where all writes go, and nothing waits for another's") {
  const char* extra = GENERATE("st.b32 [%rd1], %r4;", "st.global.b32 [%rd8], %r4;", "fence.acq_rel.gpu;",
                               "ld.acquire.gpu.global.b32 %r6, [%rd3];", "ld.global.b64 %rd3, [%rd4];",
                               "selp.b64 %rd3, %rd3, %rd4, %p1;", "and.b64 %rd3, %rd3, -4;",
                               "sub.s64 %rd10, %rd2, %rd1; add.s64 %rd3, %rd3, %rd10;");
  CAPTURE(extra);
  CHECK_THAT(hot_kernel(1000, 500, extra).heat(), contains(".reqntid") && contains("ld.global.b32 %r4"));
}

TEST_CASE("a block runs several groups only if they are brief and cannot meet") {
  const auto grids_of = [](const char* extra) {
    hot_kernel kernel{100, 50, extra};
    abi::command many = kernel.command();
    many.launch.extent[0] = 400001;
    kernel.heat([&] { kernel.submit(many); });
    std::set<unsigned> grids;
    for (const noted_launch& each : stand_in.launches) grids.insert(each.grid[0]);
    return grids;
  };
  CHECK(grids_of("") == std::set{100001U, 400001U});
  CHECK(grids_of("bar.sync 0;") == std::set{400001U});
  CHECK(grids_of("st.shared.b32 [%r1], %r4;") == std::set{400001U});
}

TEST_CASE("a graph's nodes get variants, but no read-only loads behind an early start") {
  hot_kernel kernel;
  abi::graph_object* graph = kernel.make_graph({kernel.command(), kernel.command()}, {{0, 1}});
  kernel.heat([&] { kernel.submit(graph); });
  REQUIRE(stand_in.node_launches.size() == 2);
  for (const auto& [node, run] : stand_in.node_launches)
    CHECK_THAT(run.image, contains(".reqntid") && contains("ld.global.b32 %r4"));
}

TEST_CASE("a later run starts with the variants of the earlier") {
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("sheaf_variants_" + std::to_string(getpid()));
  setenv("SHEAF_CACHE_DIR", folder.c_str(), 1);
  setenv("SHEAF_CACHE_MEBIBYTES", "1", 1);
  const std::string variant = hot_kernel{}.heat();
  CHECK(hot_kernel{}.run_once() == variant);
  CHECK(stand_in.compiles == 0);
  for (const auto& file : std::filesystem::directory_iterator{folder})
    std::filesystem::resize_file(file, file.file_size() - 1);
  CHECK(hot_kernel{}.run_once() == "code");
  setenv("SHEAF_CACHE_MEBIBYTES", "0", 1);
  std::filesystem::remove_all(folder);
}
