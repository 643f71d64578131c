#include "cuda/fused.hpp"

#include "cuda/code_cache.hpp"

#include <map>
#include <utility>

namespace sheaf::plugin::cuda {

struct fused::shared_code {
  shared_code(device& gpu, std::string ptx) : gpu{gpu}, ptx{std::move(ptx)} {}

  device& gpu;
  const std::string ptx;
  std::uint64_t last_use = 0; // the register's mutex guards it
  std::atomic<bool> is_compiled = false, is_loaded = false;

  std::mutex mutex; // guards all below
  std::string cubin, error;
  std::unique_ptr<linked_code> module;
  std::unique_ptr<kernel> entry;
};

namespace {

// Code that no graph uses is kept for a while, as graphs are often made again.
class code_register {
public:
  static code_register& get() {
    static auto& only = *new code_register;
    return only;
  }

  std::shared_ptr<fused::shared_code> share(device& gpu, std::string ptx) {
    const std::lock_guard lock{mutex_};
    auto known = all_.find({&gpu, ptx});
    if (known == all_.end()) {
      auto made = std::make_shared<fused::shared_code>(gpu, std::move(ptx));
      known = all_.emplace(key{&gpu, made->ptx}, made).first;
    }
    known->second->last_use = ++uses_;
    return known->second;
  }

  // Unloading waits for the device, so code that was loaded goes only `with_loaded`.
  void trim(bool with_loaded) {
    constexpr std::size_t most_unused = 32;
    std::vector<std::shared_ptr<fused::shared_code>> unused; // destroyed after the lock
    const std::lock_guard lock{mutex_};
    std::size_t& next_size = next_trim_[with_loaded ? 1 : 0];
    if (all_.size() < next_size) return;
    for (const auto& [name, code] : all_)
      if (code.use_count() == 1 && (with_loaded || !code->is_loaded)) unused.push_back(code);
    std::ranges::sort(unused, std::greater{}, &fused::shared_code::last_use);
    for (std::size_t index = most_unused; index < unused.size(); ++index)
      all_.erase({&unused[index]->gpu, unused[index]->ptx});
    next_size = all_.size() + all_.size() / 4 + most_unused; // so that the searches take linear time in all
  }

private:
  using key = std::pair<const device*, std::string_view>;

  std::mutex mutex_;
  std::map<key, std::shared_ptr<fused::shared_code>> all_;
  std::uint64_t uses_ = 0;
  std::array<std::size_t, 2> next_trim_{};
};

} // namespace

void fused::create(abi::device_object* owner, const abi::fused_description* description,
                   abi::fused_object** result) {
  device& gpu = *static_cast<device*>(owner);
  auto made = std::make_unique<fused>();
  made->source_ = write_fused_source(*description, *gpu.describe());
  made->code_ = code_register::get().share(gpu, std::exchange(made->source_.ptx, {}));
  code_register::get().trim(false);
  *result = made.release();
}

void fused::compile() {
  shared_code& code = *code_;
  const std::lock_guard lock{code.mutex};
  if (code.is_compiled) return;
  try {
    code.cubin = compile_or_recall(code.gpu, code.ptx, "a fused kernel");
  } catch (const std::exception& failed) {
    code.error = failed.what();
  }
  code.is_compiled = true;
}

abi::status fused::load(bool may_wait, abi::launch_command* launch) {
  shared_code& code = *code_;
  if (!code.is_compiled || (!code.is_loaded && !may_wait)) return abi::status::not_ready;
  const std::lock_guard lock{code.mutex};
  if (!code.error.empty()) fail(abi::status::build_failed, "{}", code.error);
  const auto argument_size = static_cast<std::uint32_t>(source_.arguments.size());
  if (!code.is_loaded) {
    code_register::get().trim(true);
    const stored_image image{abi::image_format::cubin, false, code.cubin};
    code.module = std::make_unique<linked_code>(&code.gpu, std::array{&image});
    const abi::entry_resources resources{
        source_.waits_for_predecessor ? abi::entry_waits_for_predecessor : 0U, 0, 0, 0, 0};
    code.entry = code.module->make_kernel(
        {abi::kernel_kind::nd_range, 1, fused_symbol, nullptr, argument_size, 16, resources});
    code.cubin = std::string();
    code.is_loaded = true;
  }
  *launch = source_.shape;
  launch->kernel = code.entry.get();
  launch->arguments = source_.arguments.data();
  launch->argument_size = argument_size;
  return abi::status::ok;
}

} // namespace sheaf::plugin::cuda
