// Release 0.1 documented two things that have changed since: a queue's destructor waited for its work, and
// all contexts shared a device_global. What it compiled keeps both. Its objects are known by their
// container's version.
#pragma once

namespace sheaf::program {

bool has_first_release_code();
// Whether such code uses the device_global that is at this address on the host.
bool is_used_by_first_release(const void* host_object);

} // namespace sheaf::program
