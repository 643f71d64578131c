// Reads the kernels of a binary that another compiler made.
#pragma once

#include "container/result.hpp"
#include "container/unit.hpp"

#include <string_view>

namespace sheaf::container {

// Takes the bytes of a CUDA fat binary, cubin or PTX file. The part has an image for each architecture in
// it. A kernel's entry name, name and symbol are all the symbol in the file.
result<part> read_foreign_binary(std::string_view bytes);

} // namespace sheaf::container
