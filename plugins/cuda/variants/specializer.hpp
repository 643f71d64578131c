// Finds, makes and keeps the variants of one kernel. See doc/specialization.md.
#pragma once

#include "cuda/variants/observation.hpp"
#include "cuda/variants/variant.hpp"

namespace sheaf::plugin::cuda {

// The PTX of a program, which its kernels share.
struct program_source {
  explicit program_source(std::string text) : ptx{std::move(text)}, hash{std::hash<std::string>{}(ptx)} {}

  const std::string ptx;
  const std::size_t hash;
};

enum class specialization_mode : std::uint8_t { off, where_it_pays, always };
specialization_mode usual_specialization_mode();

// Work is timed when it has run so often, and again at each fourfold of that.
inline constexpr std::uint64_t first_checkpoint = 8;
inline constexpr std::uint64_t checkpoint_factor = 4;

// Whether work that took so long is worth a compile.
bool is_hot(double microseconds_each, std::uint64_t times);

// Thread-safe, and the context is current. Chores keep it only while they run, so its kernel's end ends them.
class specializer : public std::enable_shared_from_this<specializer> {
public:
  struct entry_point {
    std::string symbol; // empty if the kernel lacks this form
    CUfunction function = nullptr;
  };
  using entry_points = std::array<entry_point, 3>; // by form

  static constexpr std::uint32_t most_argument_bytes = 2048;

  // Loads the variants of earlier runs.
  static std::shared_ptr<specializer> make(device& gpu, std::shared_ptr<const program_source> source,
                                           entry_points entries, std::uint32_t argument_size);
  specializer(device& gpu, std::shared_ptr<const program_source> source, entry_points entries);

  // Gives the launch its best code. If that returns a lap, it is to be ended behind the launch.
  std::optional<race::lap> choose(kernel_operation& launch, CUstream stream);
  // Null if there is none, loaded or not.
  const variant* find(const kernel_operation& launch, bool may_have_read_only_loads = true) const;

  // What a variant is asked for with.
  struct demand {
    double microseconds;    // of one launch
    std::uint64_t launches; // so far
    bool may_have_read_only_loads;
  };
  // Slow, so for a background chore. Does nothing where no variant would pay.
  void request(const observation& seen, const demand& wanted);
  // Stores what is known of the variants for later runs.
  void save();

  // Call it before the kernel's module is unloaded: a chore may be running.
  void forget_functions();

private:
  static constexpr std::size_t most_variants = 12;

  std::optional<race::lap> watch(const kernel_operation& launch, CUstream stream);
  std::optional<recipe> plan_for(const observation& seen, const demand& wanted, const ptx_entry& entry,
                                 const entry_survey& survey);
  std::shared_ptr<variant> adopt(recipe plan);
  void build(const std::shared_ptr<variant>& made, std::vector<std::string> sources, bool may_wait);
  void recall_variants(std::uint32_t argument_size);
  const std::string& symbol_of(kernel_operation::entry_form form) const {
    return entries_[static_cast<std::size_t>(form)].symbol;
  }
  std::string cache_key() const;

  device& gpu_;
  const std::shared_ptr<const program_source> source_;
  entry_points entries_;

  std::array<std::shared_ptr<variant>, most_variants> variants_; // each is set once, before it is counted
  std::atomic<std::size_t> variant_count_ = 0;
  std::atomic<std::uint64_t> misses_ = 0; // launches without a variant, since the latest was made
  std::atomic<std::uint64_t> checkpoint_ = first_checkpoint;

  std::mutex mutex_;                   // guards adding a variant, the functions, and all below
  std::optional<observation> window_;  // the launches just before the checkpoint
  std::optional<observation> earlier_; // all that have led to variants in this run
  std::size_t requests_ = 0;
};

} // namespace sheaf::plugin::cuda
