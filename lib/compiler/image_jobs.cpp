#include "compiler/image_jobs.hpp"

#include "compiler/guard.hpp"
#include "compiler/jobs.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>

#include <atomic>

namespace sheaf::compiler {

using namespace llvm;

std::shared_ptr<const std::string> bitcode_of(const Module& module) {
  std::string bytes;
  raw_string_ostream stream(bytes);
  WriteBitcodeToFile(module, stream);
  return std::make_shared<const std::string>(std::move(bytes));
}

Error make_images(ArrayRef<image_job> jobs, MutableArrayRef<container::part> parts, const options& settings,
                  std::set<remark>& remarks) {
  struct outcome {
    container::part part;
    std::string error;
    std::vector<remark> remarks;
  };
  std::vector<outcome> outcomes(jobs.size());
  std::atomic<std::size_t> failed = jobs.size(); // any job that has; later ones need not start
  {
    const crash_guard guard;
    run_jobs(jobs.size(), settings.most_threads, [&](std::size_t index) {
      if (index > failed) return;
      auto& [part, error, made] = outcomes[index];
      part = parts[jobs[index].part];
      error = toString(guard.compile(*jobs[index].bitcode, part, *jobs[index].device, made));
      if (!error.empty()) failed = index;
    });
  }

  for (const auto& [job, result] : zip(jobs, outcomes)) {
    if (!result.error.empty()) return failure(result.error);
    remarks.insert(result.remarks.begin(), result.remarks.end());
    container::part& part = parts[job.part];
    std::ranges::move(result.part.images, std::back_inserter(part.images));
    for (const auto& [kernel, compiled] : zip(part.kernels, result.part.kernels))
      if (!compiled.wide_symbol.empty()) kernel.wide_symbol = compiled.wide_symbol;
  }
  return Error::success();
}

} // namespace sheaf::compiler
