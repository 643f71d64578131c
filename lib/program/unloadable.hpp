#pragma once

namespace sheaf::program {

// Code or memory that goes with its library, while parked work or a graph may still refer to it.
class unloadable {
public:
  // Throws errc::invalid once the library has been closed.
  virtual void check_loaded() const = 0;

protected:
  ~unloadable() = default;
};

} // namespace sheaf::program
