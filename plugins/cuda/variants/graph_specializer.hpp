// Gives the kernels of a graph that runs often, and never changes, variants for the values that it has.
#pragma once

#include "cuda/variants/specializer.hpp"

namespace sheaf::plugin::cuda {

// The graph's mutex guards it, and the context is current.
class graph_specializer {
public:
  explicit graph_specializer(device& gpu) : gpu_{gpu} {}

  // While the graph is built. Small kernels are left out.
  void add(CUgraphNode node, const kernel_operation& launch, bool starts_early);
  // Before each run. If that returns a lap, it is to be ended behind the run.
  std::optional<race::lap> prepare_run(CUgraphExec instance, CUstream stream);

private:
  struct kernel_node {
    kernel_operation launch() const;

    CUgraphNode handle;
    kernel_operation operation;
    std::vector<std::byte> arguments;
    bool starts_early;
    const variant* found = nullptr; // its kernel owns it, and a graph runs only while its kernels are there
  };

  // What background chores tell the graph.
  struct progress {
    std::atomic<bool> has_asked = false, has_verdict = false;
    std::atomic<std::size_t> winner = 0;
  };

  struct request {
    std::weak_ptr<specializer> kernel;
    observation seen;
    bool starts_early;
  };

  std::vector<request> requests() const;
  std::optional<race::lap> watch(CUstream stream);
  std::size_t count_runners();
  void switch_to(std::size_t runner, CUgraphExec instance);

  device& gpu_;
  std::vector<kernel_node> nodes_;
  std::uint64_t runs_ = 0, checkpoint_ = first_checkpoint;
  std::shared_ptr<progress> progress_;
  std::shared_ptr<race> race_;
  std::size_t runner_ = 0; // that the instance has now
};

} // namespace sheaf::plugin::cuda
