#include "cuda/variants/variant.hpp"

#include "cuda/code_cache.hpp"
#include "cuda/image.hpp"
#include "support/arithmetic.hpp"

#include <fmt/ranges.h>

namespace sheaf::plugin::cuda {

variant::variant(device& gpu, std::string symbol, recipe plan)
    : gpu_{gpu}, symbol_{std::move(symbol)}, plan_{std::move(plan)} {}

variant::~variant() = default;

bool variant::compile_next(std::span<const std::string> sources) {
  if (cubins_.size() < sources.size())
    cubins_.push_back(compile_or_recall(gpu_, sources[cubins_.size()], "a variant"));
  return cubins_.size() == sources.size();
}

bool variant::recall_all(std::span<const std::string> sources) {
  for (const std::string& ptx : sources) {
    std::optional<std::string> cubin = recall(gpu_, ptx);
    if (!cubin) return false;
    cubins_.push_back(std::move(*cubin));
  }
  return true;
}

void variant::add_build(tuning fit, const std::string& cubin) {
  const stored_image image{abi::image_format::cubin, false, cubin};
  build made{fit, std::make_unique<linked_code>(&gpu_, std::array{&image}), nullptr, 0};
  made.function = made.module->find_function(symbol_.c_str());
  int declared = 0;
  gpu_.check(driver.cuFuncGetAttribute(&declared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, made.function),
             "read a kernel's limits");
  gpu_.check(driver.cuFuncGetAttribute(&made.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, made.function),
             "read a kernel's limits");
  gpu_.check(driver.cuFuncSetAttribute(made.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       static_cast<int>(gpu_.describe()->local_memory_size) - declared),
             "raise a kernel's local memory limit");
  const auto is_alike = [&](const build& each) {
    return each.registers == made.registers && each.fit.groups_per_block == fit.groups_per_block;
  };
  if (std::ranges::none_of(builds_, is_alike)) builds_.push_back(std::move(made));
}

void variant::load(const std::shared_ptr<variant>& self, std::function<void()> on_verdict) {
  const context_guard guard{gpu_};
  for (std::size_t index = 0; index < cubins_.size(); ++index) add_build(plan_.fits[index], cubins_[index]);
  cubins_ = {};
  best_ = builds_.empty() ? 0 : 1;
  if (!plan_.is_judged)
    race_ = std::make_shared<race>(gpu_, runners(),
                                   [weak = std::weak_ptr{self}, on_verdict = std::move(on_verdict)](
                                       std::size_t winner, std::span<const double> times) {
                                     const std::shared_ptr<variant> judged = weak.lock();
                                     if (judged == nullptr) return;
                                     log("{} takes {:.1f} us as it is, and its variants {:.1f}; {}",
                                         judged->symbol_, times.front(), fmt::join(times.subspan(1), ", "),
                                         winner == 0 ? "it stays" : "the quickest replaces it");
                                     judged->best_ = winner;
                                     judged->has_verdict_ = true;
                                     on_verdict();
                                   });
  if (!builds_.empty())
    log("loaded a variant of {}{}", symbol_, facts().read_only.empty() ? "" : ", with read-only loads");
  is_loaded_.store(true, std::memory_order_release);
}

recipe variant::current_recipe() const {
  if (!has_verdict_) return plan_;
  return {plan_.facts, best_ == 0 ? std::vector<tuning>{} : std::vector{builds_[best_ - 1].fit}, true};
}

void variant::apply(std::size_t runner, kernel_operation& launch) const {
  if (runner == 0) return;
  const build& chosen = builds_[runner - 1];
  launch.function = chosen.function;
  if (chosen.fit.groups_per_block != 1)
    launch.grid[0] = static_cast<unsigned>(divide_up(launch.grid[0], chosen.fit.groups_per_block));
  // The assembler may move a read-only load above the wait for the kernel before.
  launch.may_start_early &= facts().read_only.empty();
}

std::optional<race::lap> variant::choose(kernel_operation& launch, CUstream stream) const {
  std::optional<race::lap> timed = race_ != nullptr ? race_->start(stream) : std::nullopt;
  apply(timed ? timed->runner() : best_.load(std::memory_order_relaxed), launch);
  return timed;
}

} // namespace sheaf::plugin::cuda
