#include "cuda/variants/specializer.hpp"

#include "cuda/code_cache.hpp"
#include "cuda/variants/tunings.hpp"
#include "cuda/variants/variant_source.hpp"

#include <utility>

namespace sheaf::plugin::cuda {
namespace {

// In microseconds. A shorter kernel takes no longer than its launch, and one with read-only loads cannot
// start early.
constexpr double shortest_kernel = 5, shortest_with_read_only_loads = 40;
constexpr double least_total = 2000, least_total_for_each_statement = 1;
constexpr std::size_t most_statements = 20000; // the end of the process waits for a compile
constexpr std::size_t most_remembered = 6;
constexpr std::size_t requests_with_all_values = 4;

std::vector<std::string> sources_of(const recipe& plan, const ptx_entry& entry, const entry_survey& survey) {
  std::vector<std::string> sources;
  sources.reserve(plan.fits.size());
  for (const tuning& fit : plan.fits) sources.push_back(write_variant(entry, survey, plan.facts, fit));
  return sources;
}

} // namespace

// Under NVIDIA's tools times mean nothing, and users look for their own kernels.
specialization_mode usual_specialization_mode() {
  static const specialization_mode mode = [] {
    if (lower_case(text_setting("SHEAF_SPECIALIZATION")) == "always") return specialization_mode::always;
    const bool has_tool = !text_setting("NV_SANITIZER_INJECTION_TRANSPORT_TYPE").empty() ||
                          !text_setting("NV_COMPUTE_PROFILER_PERFWORKS_DIR").empty();
    return switch_setting("SHEAF_SPECIALIZATION", !has_tool) ? specialization_mode::where_it_pays
                                                             : specialization_mode::off;
  }();
  return mode;
}

bool is_hot(double microseconds_each, std::uint64_t times) {
  return microseconds_each >= shortest_kernel &&
         microseconds_each * static_cast<double>(times) >= least_total;
}

std::shared_ptr<specializer> specializer::make(device& gpu, std::shared_ptr<const program_source> source,
                                               entry_points entries, std::uint32_t argument_size) {
  auto made = std::make_shared<specializer>(gpu, std::move(source), std::move(entries));
  try {
    if (usual_specialization_mode() != specialization_mode::always) made->recall_variants(argument_size);
  } catch (const failure& error) {
    log("{} stays as it is: {}", made->entries_.front().symbol, error.what());
  }
  return made;
}

specializer::specializer(device& gpu, std::shared_ptr<const program_source> source, entry_points entries)
    : gpu_{gpu}, source_{std::move(source)}, entries_{std::move(entries)} {}

void specializer::forget_functions() {
  const std::lock_guard lock{mutex_};
  for (entry_point& each : entries_) each.function = nullptr;
}

const variant* specializer::find(const kernel_operation& launch, bool may_have_read_only_loads) const {
  for (std::size_t index = variant_count_.load(std::memory_order_acquire); index-- > 0;)
    if (const launch_facts& facts = variants_[index]->facts();
        (may_have_read_only_loads || facts.read_only.empty()) && hold_for(facts, launch))
      return variants_[index].get();
  return nullptr;
}

std::optional<race::lap> specializer::choose(kernel_operation& launch, CUstream stream) {
  const variant* found = find(launch);
  if (found == nullptr && usual_specialization_mode() == specialization_mode::always) {
    request(observation{launch}, {0, 1, true});
    found = find(launch);
  }
  if (found == nullptr) return watch(launch, stream);
  return found->is_loaded() ? found->choose(launch, stream) : std::nullopt;
}

// Threads that race may lose a count, which only moves a checkpoint.
std::optional<race::lap> specializer::watch(const kernel_operation& launch, CUstream stream) {
  const std::uint64_t misses = misses_.load(std::memory_order_relaxed) + 1;
  misses_.store(misses, std::memory_order_relaxed);
  if (misses + first_checkpoint <= checkpoint_.load(std::memory_order_relaxed)) [[likely]]
    return std::nullopt;
  const std::unique_lock lock{mutex_, std::try_to_lock};
  if (!lock || variant_count_ == most_variants) return std::nullopt;
  if (window_)
    window_->add(launch);
  else
    window_.emplace(launch);
  if (misses < checkpoint_) return std::nullopt;

  checkpoint_ = misses * checkpoint_factor;
  auto on_time = [weak = weak_from_this(), seen = *std::exchange(window_, std::nullopt), misses,
                  starts_early = launch.may_start_early](std::size_t /*winner*/,
                                                         std::span<const double> times) {
    const std::shared_ptr<specializer> self = weak.lock();
    if (self == nullptr) return;
    const std::uint64_t launches = std::max(misses, self->misses_.load());
    if (is_hot(times[0], launches))
      self->request(seen, {times[0], launches, !starts_early || times[0] >= shortest_with_read_only_loads});
  };
  return std::make_shared<race>(gpu_, 1, std::move(on_time))->start(stream);
}

std::optional<recipe> specializer::plan_for(const observation& seen, const demand& wanted,
                                            const ptx_entry& entry, const entry_survey& survey) {
  const std::lock_guard lock{mutex_};
  // Values that keep changing would use up the variants.
  observation all = seen;
  if (earlier_) all.allow_for(*earlier_);
  std::optional<launch_facts> facts = (requests_ < requests_with_all_values ? seen : all).steady_bits();
  if (!facts) return std::nullopt;
  facts->bits = useful_bits(entry, survey, *facts);
  if (wanted.may_have_read_only_loads) seen.find_read_only(survey, *facts);
  CUfunction function = entries_[static_cast<std::size_t>(facts->form)].function;
  const auto is_same = [&](const std::shared_ptr<variant>& each) {
    return each != nullptr && each->facts() == *facts;
  };
  if (function == nullptr || std::ranges::any_of(variants_, is_same)) return std::nullopt;
  earlier_ = std::move(all);
  ++requests_;

  std::uint32_t group_size = 1;
  for (unsigned axis = 0; axis < abi::axes; ++axis)
    group_size *= static_cast<std::uint32_t>(facts->find(block_word + axis).value_or(1));
  int registers = 0;
  int resident = 0;
  const context_guard guard{gpu_};
  gpu_.check(driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function),
             "read a kernel's limits");
  gpu_.check(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                 &resident, function, static_cast<int>(group_size), seen.local_memory_size),
             "compute a kernel's occupancy");
  const launch_profile profile{seen.groups(),
                               group_size,
                               static_cast<std::uint32_t>(registers),
                               static_cast<std::uint32_t>(resident),
                               wanted.microseconds,
                               can_join_groups(survey, *facts)};
  return recipe{std::move(*facts), tunings_for(profile, *gpu_.describe()), false};
}

void specializer::request(const observation& seen, const demand& wanted) {
  const std::optional<launch_facts> steady = seen.steady_bits();
  if (!steady || variant_count_ == most_variants) return;
  const bool is_forced = usual_specialization_mode() == specialization_mode::always;
  const ptx_entry entry = read_ptx_entry(source_->ptx, symbol_of(steady->form));
  const double affordable =
      wanted.microseconds * static_cast<double>(wanted.launches) / least_total_for_each_statement;
  if (!is_forced && static_cast<double>(entry.body.size() + entry.called.size()) >
                        std::min<double>(most_statements, affordable))
    return;
  const entry_survey survey = survey_entry(entry);
  std::optional<recipe> plan = plan_for(seen, wanted, entry, survey);
  if (!plan) return;
  if (is_forced) {
    // Over many kernels, each kind of tuning gets its turn.
    if (can_join_groups(survey, plan->facts)) plan->fits.push_back({0, 3});
    plan->fits = {plan->fits[(entry.body.size() + seen.groups()) % plan->fits.size()]};
    plan->is_judged = true;
  }
  std::vector<std::string> sources = sources_of(*plan, entry, survey);
  const std::shared_ptr<variant> made = adopt(std::move(*plan));
  if (made == nullptr) return;
  save(); // so that the next run goes on where this one ends
  build(made, std::move(sources), is_forced);
}

std::shared_ptr<variant> specializer::adopt(recipe plan) {
  const std::lock_guard lock{mutex_};
  const std::size_t count = variant_count_;
  if (count == most_variants) return nullptr;
  const std::string& symbol = symbol_of(plan.facts.form);
  variants_[count] = std::make_shared<variant>(gpu_, symbol, std::move(plan));
  variant_count_.store(count + 1, std::memory_order_release);
  window_.reset();
  misses_ = 0;
  checkpoint_ = first_checkpoint;
  return variants_[count];
}

void specializer::build(const std::shared_ptr<variant>& made, std::vector<std::string> sources,
                        bool may_wait) {
  const auto load = [owner = weak_from_this(), weak = std::weak_ptr{made}] {
    if (const std::shared_ptr<variant> ready = weak.lock())
      ready->load(ready, [owner] {
        if (const std::shared_ptr<specializer> self = owner.lock()) self->save();
      });
    return true;
  };
  if (usual_specialization_mode() == specialization_mode::always ? made->compile_next(sources)
                                                                 : may_wait && made->recall_all(sources)) {
    load();
    return;
  }
  gpu_.chores.add(abi::background_chore,
                  [&gpu = gpu_, weak = std::weak_ptr{made}, sources = std::move(sources), load] {
                    const std::shared_ptr<variant> wanted = weak.lock();
                    if (wanted == nullptr) return true;
                    if (!wanted->compile_next(sources)) return false;
                    gpu.chores.add(abi::idle_chore, load);
                    return true;
                  });
}

// Cards of one architecture differ in what suits them.
std::string specializer::cache_key() const {
  return fmt::format("recipes 1 {} {:x} {}", gpu_.describe()->name, source_->hash, entries_.front().symbol);
}

void specializer::save() {
  if (usual_specialization_mode() == specialization_mode::always) return;
  const std::size_t count = variant_count_.load(std::memory_order_acquire);
  std::vector<recipe> recipes;
  for (std::size_t index = count - std::min(count, most_remembered); index < count; ++index)
    recipes.push_back(variants_[index]->current_recipe());
  remember(gpu_, cache_key(), write_recipes(recipes));
}

void specializer::recall_variants(std::uint32_t argument_size) {
  const std::optional<std::string> text = recall(gpu_, cache_key());
  if (!text) return;
  for (recipe& plan : read_recipes(*text, word_count(argument_size))) {
    std::vector<std::string> sources;
    if (!plan.fits.empty()) {
      const ptx_entry entry = read_ptx_entry(source_->ptx, symbol_of(plan.facts.form));
      sources = sources_of(plan, entry, survey_entry(entry));
    }
    if (const std::shared_ptr<variant> made = adopt(std::move(plan))) build(made, std::move(sources), true);
  }
}

} // namespace sheaf::plugin::cuda
