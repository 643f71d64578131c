#include "cuda/variants/graph_specializer.hpp"

#include <fmt/ranges.h>

#include <utility>

namespace sheaf::plugin::cuda {
namespace {

constexpr std::size_t most_nodes = 4096;
constexpr std::uint64_t fewest_threads_of_node = std::uint64_t{1} << 15U;

} // namespace

kernel_operation graph_specializer::kernel_node::launch() const {
  kernel_operation whole = operation;
  whole.arguments = arguments.data();
  return whole;
}

void graph_specializer::add(CUgraphNode node, const kernel_operation& launch, bool starts_early) {
  if (launch.variants == nullptr || nodes_.size() == most_nodes) return;
  std::uint64_t threads = 1;
  for (unsigned axis = 0; axis < abi::axes; ++axis)
    threads *= std::uint64_t{launch.grid[axis]} * launch.block[axis];
  if (threads < fewest_threads_of_node && usual_specialization_mode() != specialization_mode::always) return;
  const auto* bytes = static_cast<const std::byte*>(launch.arguments);
  nodes_.push_back({node, launch, {bytes, bytes + launch.argument_size}, starts_early});
}

// One for each kernel, with what its nodes have in common.
std::vector<graph_specializer::request> graph_specializer::requests() const {
  std::vector<request> all;
  std::map<std::pair<CUfunction, launch_shape>, std::size_t> places;
  for (const kernel_node& node : nodes_) {
    const kernel_operation launch = node.launch();
    if (launch.variants->find(launch, !node.starts_early) != nullptr) continue;
    const auto [place, is_new] = places.try_emplace({launch.function, launch.block}, all.size());
    if (is_new) all.push_back({launch.variants->weak_from_this(), observation{launch}, false});
    all[place->second].seen.add(launch);
    all[place->second].starts_early |= node.starts_early;
  }
  return all;
}

std::optional<race::lap> graph_specializer::watch(CUstream stream) {
  if (++runs_ < checkpoint_) return std::nullopt;
  checkpoint_ *= checkpoint_factor;
  auto on_time = [state = progress_, all = requests(), nodes = nodes_.size(),
                  runs = runs_](std::size_t /*winner*/, std::span<const double> times) {
    const double each = times[0] / static_cast<double>(nodes);
    const std::uint64_t launches = runs * nodes / std::max<std::size_t>(all.size(), 1);
    if (!is_hot(each, launches)) return;
    for (const request& wanted : all)
      if (const std::shared_ptr<specializer> kernel = wanted.kernel.lock())
        kernel->request(wanted.seen, {each, launches, !wanted.starts_early});
    state->has_asked = true;
  };
  return std::make_shared<race>(gpu_, 1, std::move(on_time))->start(stream);
}

// Zero while a variant is still to come.
std::size_t graph_specializer::count_runners() {
  std::size_t runners = 1;
  for (kernel_node& node : nodes_) {
    if (node.found == nullptr) node.found = node.operation.variants->find(node.launch(), !node.starts_early);
    if (node.found == nullptr) continue;
    if (!node.found->is_loaded()) return 0;
    runners = std::max(runners, node.found->runners());
  }
  return runners;
}

// A node that the driver does not change computes the same.
void graph_specializer::switch_to(std::size_t runner, CUgraphExec instance) {
  if (std::exchange(runner_, runner) == runner) return;
  for (const kernel_node& node : nodes_) {
    if (node.found == nullptr) continue;
    kernel_operation launch = node.launch();
    node.found->apply(std::min(runner, node.found->runners() - 1), launch);
    const kernel_parameters parameters{launch};
    if (const CUresult result = driver.cuGraphExecKernelNodeSetParams(instance, node.handle, &parameters);
        result != CUDA_SUCCESS)
      log("a node keeps its kernel: {}", error_text(result));
  }
}

std::optional<race::lap> graph_specializer::prepare_run(CUgraphExec instance, CUstream stream) {
  if (nodes_.empty()) return std::nullopt;
  if (progress_ == nullptr) progress_ = std::make_shared<progress>();
  if (usual_specialization_mode() == specialization_mode::always) {
    for (const request& wanted : requests())
      wanted.kernel.lock()->request(wanted.seen, {0, 1, !wanted.starts_early});
    progress_->winner = count_runners() > 1 ? 1 : 0;
    progress_->has_verdict = true;
  }
  if (progress_->has_verdict) {
    switch_to(progress_->winner, instance);
    nodes_ = {};
    return std::nullopt;
  }
  if (!progress_->has_asked) return watch(stream);
  if (race_ == nullptr) {
    const std::size_t runners = count_runners();
    if (runners == 1) nodes_ = {};
    if (runners <= 1) return std::nullopt;
    race_ = std::make_shared<race>(gpu_, runners,
                                   [state = progress_](std::size_t winner, std::span<const double> times) {
                                     log("a graph takes {:.1f} us as it is, and {:.1f} with variants",
                                         times.front(), fmt::join(times.subspan(1), ", "));
                                     state->winner = winner;
                                     state->has_verdict = true;
                                   });
  }
  // Changing the nodes takes the host a while, which is no part of the lap.
  switch_to(race_->next_runner(), instance);
  return race_->start(stream);
}

} // namespace sheaf::plugin::cuda
