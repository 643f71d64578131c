#include "graph/destruction_callbacks.hpp"

#include "backend/runtime.hpp"

#include <cstdio>

namespace sheaf::graph {

// A graph has no queue whose handler could take an error.
destruction_callbacks::~destruction_callbacks() {
  if (backend::is_forked_child()) return;
  for (const std::function<void()>& callback : callbacks_) {
    try {
      callback();
    } catch (const std::exception& error) {
      (void)std::fprintf(stderr, "sheaf: a graph's destruction callback threw: %s\n", error.what());
    } catch (...) {
      (void)std::fputs("sheaf: a graph's destruction callback threw\n", stderr);
    }
  }
}

void destruction_callbacks::add(std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  callbacks_.push_back(std::move(callback));
}

} // namespace sheaf::graph
