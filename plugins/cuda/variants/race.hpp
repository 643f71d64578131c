// Times several ways to do the same work, on launches that the program makes anyway. Nothing here waits.
#pragma once

#include "cuda/device.hpp"

#include <optional>
#include <span>
#include <vector>

namespace sheaf::plugin::cuda {

// Thread-safe, and the context is current.
class race : public std::enable_shared_from_this<race> {
public:
  using verdict_handler = std::function<void(std::size_t winner, std::span<const double> microseconds)>;

  // Runner 0 is the way that works already, and wins unless another is clearly quicker. A single runner has
  // one lap. The handler is called by a background chore.
  race(device& gpu, std::size_t runners, verdict_handler on_verdict);

  // The time of what a stream is given between start() and the lap's end.
  class lap {
  public:
    std::size_t runner() const { return owner_->runner_of(number_); }
    void end(CUstream stream) const { owner_->end_lap(number_, stream); }

  private:
    friend class race;
    lap(std::shared_ptr<race> owner, std::size_t number) : owner_{std::move(owner)}, number_{number} {}

    std::shared_ptr<race> owner_;
    std::size_t number_;
  };

  // The one whose lap would start now, or the first new way once all have.
  std::size_t next_runner() const { return started_ < laps_.size() ? runner_of(started_) : 1; }
  // Nothing once all laps have started, or while the user captures the stream.
  std::optional<lap> start(CUstream stream);

private:
  struct stopwatch {
    owned_event start, end;
  };

  std::size_t runner_of(std::size_t lap_number) const;
  void end_lap(std::size_t number, CUstream stream);
  bool judge();

  device& gpu_;
  const std::size_t runners_;
  const verdict_handler on_verdict_;
  std::vector<stopwatch> laps_; // each belongs to the thread that started it, until it has ended
  std::atomic<std::size_t> started_ = 0, ended_ = 0;
};

} // namespace sheaf::plugin::cuda
