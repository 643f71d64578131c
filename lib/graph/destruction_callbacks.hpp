// What set_destruction_callback has registered. A graph shares this with all that can still run its commands:
// executables, parent graphs, and runs in flight.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

namespace sheaf::graph {

class destruction_callbacks {
public:
  destruction_callbacks() = default;
  destruction_callbacks(const destruction_callbacks&) = delete;
  destruction_callbacks& operator=(const destruction_callbacks&) = delete;
  // Calls them, in the order in which they were added.
  ~destruction_callbacks();

  void add(std::function<void()> callback);

private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

} // namespace sheaf::graph
