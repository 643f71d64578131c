// Loads and stores of tiles. On a GPU a lane moves a run at a time, and local memory gives whole blocks.
#pragma once

#include <sycl/detail/kernel_failure.hpp>
#include <sycl/detail/matrix_builtins.hpp>
#include <sycl/detail/matrix_tile.hpp>
#include <sycl/half.hpp>

namespace sycl::detail {

// Programs count on a load to see what other lanes have just stored, and on all lanes to see a store.
template <class T, class Shape> class tile_memory {
  using share = tile<T, Shape>;
  static constexpr unsigned run_size = Shape::run * sizeof(T);
  static constexpr unsigned run_words = Shape::run / share::packed; // one or two
  // NOLINTNEXTLINE(modernize-use-using): g++ needs this form
  typedef typename share::word whole_run __attribute__((vector_size(run_size), may_alias));

public:
  tile_memory(std::size_t stride, bool by_columns) noexcept
      : stride_(stride), has_same_lines_(by_columns == Shape::by_columns) {}

  void load(share& to, const T* from, bool is_local) const noexcept {
    const unsigned lane = __sheaf_lane_id();
    if constexpr (run_size == 4) {
      if (__sheaf_has(device_feature::matrix_units) && (has_same_lines_ || sizeof(T) == 2)) {
        if (is_local && keeps_alignment(16)) return load_blocks(to, from, lane);
        if (!has_same_lines_ && keeps_alignment(run_size)) return load_transposed(to, from, lane);
      }
    }
    if (is_local || !__sheaf_has(device_feature::hardware_lanes)) meet_whole_row();
    if (moves_runs()) {
      from += offset_of(lane, 0);
#pragma GCC unroll 16
      for (unsigned block = 0; block < Shape::blocks; ++block) {
        const whole_run run = *reinterpret_cast<const whole_run*>(from + offset_of(0, block * Shape::run));
        to.words[block * run_words] = run[0];
        to.words[(block + 1) * run_words - 1] = run[run_words - 1];
      }
      return;
    }
    from += offset_of(lane, 0);
    to.generate([&](unsigned element) { return from[offset_of(0, element)]; });
  }

  void store(const share& from, T* to) const noexcept {
    if (!__sheaf_has(device_feature::hardware_lanes)) meet_whole_row();
    to += offset_of(__sheaf_lane_id(), 0);
    if (moves_runs()) {
#pragma GCC unroll 16
      for (unsigned block = 0; block < Shape::blocks; ++block) {
        whole_run run{from.words[block * run_words]};
        run[run_words - 1] = from.words[(block + 1) * run_words - 1];
        *reinterpret_cast<whole_run*>(to + offset_of(0, block * Shape::run)) = run;
      }
    } else {
#pragma GCC unroll 16
      for (unsigned element = 0; element < Shape::elements; ++element)
        to[offset_of(0, element)] = from.get(element);
    }
    meet_whole_row();
  }

private:
  std::size_t offset_at(unsigned line, unsigned place) const noexcept {
    return has_same_lines_ ? line * stride_ + place : place * stride_ + line;
  }
  std::size_t offset_of(unsigned lane, unsigned element) const noexcept {
    return offset_at(Shape::line_of(lane, element), Shape::place_of(lane, element));
  }

  // The extension restricts the strides of half and float. A test that only fails can leave a loop.
  bool keeps_alignment(std::size_t bytes) const noexcept {
    const bool keeps = stride_ * sizeof(T) % bytes == 0;
    if constexpr (std::is_same_v<T, half> || std::is_same_v<T, float>)
      if (!keeps) fail_kernel("joint_matrix", "the stride is a multiple of 8 for half, and of 4 for float");
    return keeps;
  }

  bool moves_runs() const noexcept {
    return __sheaf_has(device_feature::hardware_lanes) && has_same_lines_ && keeps_alignment(run_size);
  }

  void load_blocks(share& to, const T* from, unsigned lane) const noexcept {
    constexpr unsigned at_once = Shape::blocks < 4 ? Shape::blocks : 4;
    const unsigned own = lane / 8 % at_once;
    from += offset_at(Shape::first_line(own), Shape::first_place(own)) + lane % 8 * stride_;
#pragma GCC unroll 2
    for (unsigned first = 0; first < Shape::blocks; first += at_once) {
      const T* line = from + offset_at(Shape::first_line(first), Shape::first_place(first));
      const matrix_words loaded = __sheaf_matrix_load(line, at_once, !has_same_lines_);
#pragma GCC unroll 4
      for (unsigned block = 0; block < at_once; ++block)
        to.words[first + block] = __builtin_bit_cast(typename share::word, std::uint32_t{loaded[block]});
    }
  }

  void load_transposed(share& to, const T* from, unsigned lane) const noexcept {
    if constexpr (sizeof(T) == 2) {
      from += lane / 4 * stride_ + lane % 4 * Shape::run;
#pragma GCC unroll 8
      for (unsigned block = 0; block < Shape::blocks; ++block)
        to.words[block] = __sheaf_matrix_transpose(
            (*reinterpret_cast<const whole_run*>(from + offset_of(0, block * Shape::run)))[0]);
    }
  }

  std::size_t stride_;
  bool has_same_lines_; // the tile's lines are contiguous in memory
};

} // namespace sycl::detail
