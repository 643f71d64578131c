#include "cuda/variants/race.hpp"

#include "cuda/event.hpp"

#include <algorithm>

namespace sheaf::plugin::cuda {
namespace {

// The first round warms the caches, and does not count.
constexpr std::size_t rounds = 5;
constexpr double clear_lead = 0.985;

// Whatever else the card does only makes a lap longer, so the two quickest count.
double typical_of(std::vector<double> times) {
  std::ranges::sort(times);
  return (times[0] + times[std::min<std::size_t>(1, times.size() - 1)]) / 2;
}

} // namespace

race::race(device& gpu, std::size_t runners, verdict_handler on_verdict)
    : gpu_{gpu}, runners_{runners}, on_verdict_{std::move(on_verdict)},
      laps_(runners == 1 ? 1 : runners * rounds) {}

// Every other round is in reverse, so that work which grows or shrinks favours no runner.
std::size_t race::runner_of(std::size_t lap_number) const {
  const std::size_t place = lap_number % runners_;
  return lap_number / runners_ % 2 == 0 ? place : runners_ - 1 - place;
}

std::optional<race::lap> race::start(CUstream stream) {
  if (started_.load(std::memory_order_relaxed) >= laps_.size()) return std::nullopt;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (driver.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE)
    return std::nullopt;
  const std::size_t number = started_++;
  if (number >= laps_.size()) return std::nullopt;
  laps_[number] = {make_event(gpu_, true), make_event(gpu_, true)};
  gpu_.check(driver.cuEventRecord(laps_[number].start.get(), stream), "time a kernel");
  return lap{shared_from_this(), number};
}

// The work has been issued, so a failure here must not be taken for its own. The race then never ends.
void race::end_lap(std::size_t number, CUstream stream) {
  if (driver.cuEventRecord(laps_[number].end.get(), stream) == CUDA_SUCCESS && ++ended_ == laps_.size())
    gpu_.chores.add(abi::background_chore, [self = shared_from_this()] { return self->judge(); });
}

bool race::judge() {
  std::vector<std::vector<double>> times(runners_);
  const context_guard guard{gpu_};
  for (std::size_t number = runners_ == 1 ? 0 : runners_; number < laps_.size(); ++number) {
    float milliseconds = 0;
    if (gpu_.progress(driver.cuEventElapsedTime(&milliseconds, laps_[number].start.get(),
                                                laps_[number].end.get())) != abi::status::ok)
      return false;
    times[runner_of(number)].push_back(1e3 * milliseconds);
  }
  for (stopwatch& each : laps_) each = {};
  std::vector<double> typical(runners_);
  std::ranges::transform(times, typical.begin(), typical_of);
  const auto best = std::ranges::min_element(typical);
  on_verdict_(*best < clear_lead * typical.front() ? static_cast<std::size_t>(best - typical.begin()) : 0,
              typical);
  return true;
}

} // namespace sheaf::plugin::cuda
