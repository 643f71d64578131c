// A kernel for the launches that some facts hold for. It is compiled with several tunings, which then race
// against the kernel as it is.
#pragma once

#include "cuda/variants/race.hpp"
#include "cuda/variants/recipes.hpp"

namespace sheaf::plugin::cuda {

class linked_code;

// It is compiled and then loaded, on any threads; launches may overlap both.
class variant {
public:
  variant(device& gpu, std::string symbol, recipe plan);
  ~variant();

  // Compiles one more tuning, and returns whether that was the last. `sources` has the PTX of each.
  bool compile_next(std::span<const std::string> sources);
  // Takes all from the disk cache instead, if they are there.
  bool recall_all(std::span<const std::string> sources);
  // May wait for the device. `on_verdict` is called once the race, if one is needed, has been judged.
  void load(const std::shared_ptr<variant>& self, std::function<void()> on_verdict);

  const launch_facts& facts() const { return plan_.facts; }
  recipe current_recipe() const;
  bool is_loaded() const { return is_loaded_.load(std::memory_order_acquire); }

  // The rest needs it loaded. Runner 0 is the kernel as it is.
  std::size_t runners() const { return builds_.size() + 1; }
  void apply(std::size_t runner, kernel_operation& launch) const;
  // Applies the best so far, or the one whose turn it is to be timed.
  std::optional<race::lap> choose(kernel_operation& launch, CUstream stream) const;

private:
  struct build {
    tuning fit;
    std::unique_ptr<linked_code> module;
    CUfunction function;
    int registers;
  };

  void add_build(tuning fit, const std::string& cubin);

  device& gpu_;
  const std::string symbol_;
  const recipe plan_;
  std::vector<std::string> cubins_;
  std::vector<build> builds_; // kept even if they lose, as launches and captured graphs may use them
  std::shared_ptr<race> race_;
  std::atomic<bool> is_loaded_ = false, has_verdict_ = false;
  std::atomic<std::size_t> best_ = 0;
};

} // namespace sheaf::plugin::cuda
