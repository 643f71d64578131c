// ccache takes two compiles for the same when their preprocessed text is. That text lacks code that only
// the device parse sees, attached binaries and the choice of images, so for ccache we add them.
#pragma once

#include "tools/driver/targets.hpp"

namespace sheaf::driver {

bool is_called_by_ccache();

// Writes what `command` preprocesses, and the rest, to the output that `given` names.
void preprocess_for_ccache(words command, const options& given, const targets& chosen);

} // namespace sheaf::driver
