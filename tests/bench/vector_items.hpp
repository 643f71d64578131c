// The arithmetic that the CPU's vector rows share with their OpenMP twins.
#pragma once

#include <cstddef>

namespace bench {

inline constexpr int most_escape_steps = 256;

template <class T> T plane_coordinate(int index, int side) { return T(3) * T(index) / T(side) - T(2); }

// The physics of examples/heat, with the torch at rest. A field has a ring of cold cells around it.
template <class T> struct plate {
  static constexpr int size = 256, steps = 50, torch_row = size / 2, torch_column = size / 4;
  static constexpr std::size_t pitch = size + 2, cells = pitch * pitch;

  static T heating(int row, int column) {
    const T down = T(row - torch_row), along = T(column - torch_column);
    const T strength = 1 - T(150.0 / size / size) * (down * down + along * along);
    return strength > 0 ? T(0.01) * strength : 0;
  }
  static T conduction(const T* cell) {
    return T(0.22) * (*(cell - pitch) + cell[pitch] + cell[-1] + cell[1] - 4 * *cell);
  }
  static T radiation(T heat) { return T(0.004) * heat * heat * heat * heat; }
};

} // namespace bench
