// Commands that the runtime has proved can run item by item, as one launch. See doc/fusion.md.
#pragma once

#include <sheaf/command.hpp>

namespace sheaf::abi {

struct fused_object;

// A stage's items are numbered from zero, with x fastest. A cell is the few bytes that each item touches at
// some access. Within a phase, a cell that is written shares no byte with another cell or another item.
struct fused_cell {
  std::uint64_t base;
  // If `width` is zero, the item's number times stride[0] is added to the base. Otherwise the number is
  // taken apart by `width` and `height`, and each coordinate has its stride.
  std::int64_t stride[axes];
  std::uint64_t width, height;
  std::uint32_t size; // 1, 2, 4 or 8, to which it is aligned
  bool is_dead;       // nothing reads it after this launch
};

struct fused_access {
  std::uint32_t cell;
  bool writes;
  bool is_certain; // every item of the stage makes it
};

struct fused_stage {
  // A launch; or a fill or a copy of one row, whose accesses are its destination, or its source and
  // destination.
  abi::command command;
  std::uint64_t extent[axes];   // the items beyond it, if the launch has any, do nothing
  const char* code;             // of a launch: its image's fragment, if the target has such
  const fused_access* accesses; // in the order of the kernel's summary
  std::uint32_t access_count;
  // All earlier stages must have ended for all items. Only where no stage has over max_group_size items.
  bool starts_phase;
  // Only the last stage can be, and no other then has more items. Its launch has the reduction's own groups,
  // and `extent` is the range that they share.
  bool is_reduction;
};

struct fused_description {
  const fused_stage* stages;
  std::uint32_t stage_count;
  const fused_cell* cells;
  std::uint32_t cell_count;
  std::uint32_t size = sizeof(fused_description);
};

} // namespace sheaf::abi
