// Memory that users see as USM, but that a pool or a graph owns.
#pragma once

#include "memory/usm.hpp"

namespace sheaf::sched {

class usm_block {
public:
  // Throws errc::memory_allocation if the device has no room.
  usm_block(const memory::block_shape& shape, const std::shared_ptr<backend::context>& context);

  void* address() const noexcept { return address_.get(); }

private:
  struct withdrawer {
    void operator()(void* address) const noexcept;
  };

  std::unique_ptr<void, withdrawer> address_;
};

// Returns when the bytes are zero.
void clear_memory(backend::device& device, void* address, std::size_t size);

} // namespace sheaf::sched
