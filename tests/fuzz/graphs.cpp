// fuzz_graphs [SEED [COUNT]]: runs random lists of commands eagerly and as fused graphs, and compares all
// bytes.
#include "fuzz/random_commands.hpp"
#include "support/fusion_watch.hpp"

#include <chrono>
#include <cstdio>
#include <memory>
#include <thread>

namespace fuzz {
namespace {

namespace graphs = sycl::ext::oneapi::experimental;
using test::fusion_watch;

class trial {
public:
  trial(sycl::queue& queue, std::uint64_t seed, int number)
      : queue_(queue), roll_(seed, number), chooser_(roll_, wide_items(queue.get_device())) {
    std::vector<std::uint64_t> noise(chooser_.arena_size() / sizeof(std::uint64_t));
    std::generate(noise.begin(), noise.end(), [&] { return roll_.bits(); });
    for (const auto& arena : {eager_, replayed_})
      queue.memcpy(arena.get(), noise.data(), chooser_.arena_size()).wait();
    commands_.resize(2 + roll_.below(roll_.one_in(10) ? 150 : 12));
    std::generate(commands_.begin(), commands_.end(), [&] { return chooser_.next(); });
  }

  void run() {
    switch (roll_.below(5)) {
    case 0: return run_with_updates();
    case 1: return run_through_switch();
    default: replay(build(roll_.one_in(2)).finalize(graphs::property::graph::enable_fusion{}), 2);
    }
    compare("fused at once");
  }

private:
  static std::int64_t wide_items(const sycl::device& device) {
    return device.is_gpu() ? 4 * 2048 * std::int64_t{device.get_info<sycl::info::device::max_compute_units>()}
                           : 100'000;
  }

  std::shared_ptr<std::byte> allocate() const {
    return {sycl::aligned_alloc_device<std::byte>(256, chooser_.arena_size(), queue_),
            [queue = queue_](std::byte* arena) { sycl::free(arena, queue); }};
  }

  graphs::command_graph<> build(bool is_chain) {
    graphs::command_graph graph{queue_};
    std::vector<graphs::node> nodes;
    for (const command& each : commands_) {
      const graphs::node added =
          graph.add([&](sycl::handler& group) { submit(group, each, replayed_.get()); });
      for (std::size_t earlier = 0; earlier < nodes.size(); ++earlier)
        if (is_chain ? earlier + 1 == nodes.size() : command_chooser::conflict(commands_[earlier], each))
          graph.make_edge(nodes[earlier], added);
      nodes.push_back(added);
    }
    return graph;
  }

  void replay(const graphs::command_graph<graphs::graph_state::executable>& executable, int times) {
    for (int run = 0; run < times; ++run) queue_.ext_oneapi_graph(executable);
    for (int run = 0; run < times; ++run)
      for (const command& each : commands_)
        queue_.submit([&](sycl::handler& group) { submit(group, each, eager_.get()); });
  }

  // An update may make arrays alias that did not, and comes while earlier runs are in flight.
  void run_with_updates() {
    const bool waits = !roll_.one_in(3);
    auto executable = waits ? build(true).finalize({graphs::property::graph::updatable{},
                                                    graphs::property::graph::enable_fusion{}})
                            : build(true).finalize(graphs::property::graph::updatable{});
    for (int round = 0; round < 4; ++round) {
      replay(executable, 2);
      command& changed = commands_[roll_.below(commands_.size())];
      if (roll_.one_in(3))
        ++changed.value;
      else
        changed = chooser_.with_other_arguments(changed);
      executable.update(build(true));
    }
    replay(executable, 2);
    compare("after updates");
  }

  // The graph may have nothing to fuse, so the wait for the switch is bounded.
  void run_through_switch() {
    const auto executable = build(roll_.one_in(2)).finalize();
    const int launches_before = fusion_watch::launches;
    for (int round = 0; round < 40 && fusion_watch::launches == launches_before; ++round) {
      replay(executable, 2);
      queue_.wait_and_throw();
      if (queue_.get_device().is_gpu()) std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
    replay(executable, 2);
    compare("through the switch");
  }

  void compare(const std::string& when) {
    std::vector<std::byte> expected(chooser_.arena_size()), found(expected.size());
    queue_.memcpy(expected.data(), eager_.get(), expected.size());
    queue_.memcpy(found.data(), replayed_.get(), found.size()).wait_and_throw();
    if (fusion_watch::failures.exchange(0) != 0)
      throw std::runtime_error("a fused kernel did not build; see SHEAF_LOG=1");
    if (const auto wrong = std::mismatch(found.begin(), found.end(), expected.begin()).first;
        wrong != found.end())
      throw std::runtime_error(when + ", byte " + std::to_string(wrong - found.begin()) + " differs");
  }

  sycl::queue& queue_;
  dice roll_;
  command_chooser chooser_;
  std::shared_ptr<std::byte> eager_ = allocate(), replayed_ = allocate();
  std::vector<command> commands_;
};

} // namespace
} // namespace fuzz

int main(int count, char** arguments) try {
  const unsigned long long seed = count > 1 ? std::stoull(arguments[1]) : 1;
  const int trials = count > 2 ? std::stoi(arguments[2]) : 60;
  const auto rethrow = [](const sycl::exception_list& errors) { std::rethrow_exception(*errors.begin()); };
  sycl::queue queue{rethrow, sycl::property::queue::in_order{}};
  const test::fusion_watch watch(queue.get_device());
  int agreeing = 0;
  for (int number = 0; number < trials; ++number) try {
      fuzz::trial(queue, seed, number).run();
      ++agreeing;
    } catch (const std::exception& error) {
      std::printf("seed %llu graph %d FAILS: %s\n", seed, number, error.what());
    }
  const int launches = test::fusion_watch::launches;
  std::printf("seed %llu: %d of %d graphs agree, with %d fused launches\n", seed, agreeing, trials, launches);
  return agreeing == trials && launches > trials / 4 ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("fuzz_graphs: %s\n", error.what());
  return 1;
}
