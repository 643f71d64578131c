// Boxes of bytes, as copies and fills have them. Header-only, so that plugins can use it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <utility>

namespace sheaf {

// Of one place where a box lies, in bytes.
struct box_pitches {
  std::uint64_t& row;
  std::uint64_t& slice;
};

// Describes the same bytes, in the same order, in as few dimensions as all of `places` allow. `box` has a
// width, a height and a depth, none of them zero. A pitch that is no longer used becomes the packed one.
template <class Box> void flatten(Box& box, std::initializer_list<box_pitches> places) {
  const auto make_slices_rows = [&] {
    box.height = std::exchange(box.depth, 1);
    for (const box_pitches& each : places) each.row = each.slice;
  };
  if (box.height == 1) make_slices_rows();
  if (std::ranges::all_of(places,
                          [&](const box_pitches& each) { return each.slice == each.row * box.height; }))
    box.height *= std::exchange(box.depth, 1);
  if (std::ranges::all_of(places, [&](const box_pitches& each) { return each.row == box.width; })) {
    box.width *= box.height;
    make_slices_rows();
  }
  for (const box_pitches& each : places) {
    if (box.height == 1) each.row = box.width;
    if (box.depth == 1) each.slice = each.row * box.height;
  }
}

} // namespace sheaf
