#include "fuzz/compare.hpp"

#include "fuzz/generator/dice.hpp"

#include <sycl/sycl.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace fuzz {
namespace {

constexpr std::size_t alignment = 256;
// A kernel reads a few elements past an item's own.
constexpr std::size_t spare_elements = 16;
// The second launch reads what the first wrote, and on a GPU may start before that one has ended.
constexpr int launches = 2;

enum array { in0, in1, out0, out1, digests, board, total };
constexpr std::array array_names{"in0", "in1", "out0", "out1", "digests", "board", "total"};

// All of a kernel's arrays in one block, with margins, most of them starting a few elements past a round
// address.
class layout {
public:
  layout(const kernel_case& kernel, std::size_t items, dice& roll) {
    const auto add = [&](std::size_t element_size, std::size_t count) {
      arrays_.push_back(
          {size + alignment + (roll.one_in(3) ? 0 : roll.below(4)) * element_size, element_size});
      size = (arrays_.back().start + count * element_size + 2 * alignment) / alignment * alignment;
    };
    for (const array which : {in0, in1, out0, out1})
      add(kernel.element_sizes[which % 2], items * kernel.form.stride + spare_elements);
    add(sizeof(u32), items);
    add(sizeof(u32), items);
    add(sizeof(totals), 1);
  }

  [[nodiscard]] std::size_t start_of(array which) const { return arrays_[which].start; }

  [[nodiscard]] arguments point_into(std::byte* block, arguments given, std::byte* inputs = nullptr) const {
    for (const array which : {in0, in1})
      given.in[which] = (inputs != nullptr ? inputs : block) + start_of(which);
    for (const array which : {out0, out1}) given.out[which - out0] = block + start_of(which);
    given.alias = block + start_of(out0) + arrays_[out0].element_size;
    given.digests = reinterpret_cast<u32*>(block + start_of(digests));
    given.board = reinterpret_cast<u32*>(block + start_of(board));
    given.total = reinterpret_cast<totals*>(block + start_of(total));
    return given;
  }

  [[nodiscard]] std::string name_of(std::size_t byte) const {
    for (std::size_t which = arrays_.size(); which-- > 0;)
      if (const auto [start, element_size] = arrays_[which]; byte >= start)
        return fmt::format("byte {} of {}[{}]", (byte - start) % element_size, array_names[which],
                           (byte - start) / element_size);
    return "the margin before in0";
  }

  std::size_t size = 0;

private:
  struct place {
    std::size_t start, element_size;
  };
  std::vector<place> arrays_;
};

struct alignas(alignment) line {
  std::byte bytes[alignment];
};
std::byte* bytes_of(std::vector<line>& block) { return reinterpret_cast<std::byte*>(block.data()); }

std::vector<line> random_block(const layout& arrays, dice& roll) {
  std::vector<line> block(arrays.size / alignment);
  u64 noise = roll.bits();
  for (std::size_t byte = 0; byte < arrays.size; byte += sizeof noise) {
    noise = (noise ^ noise >> 29) * 0xbf58476d1ce4e5b9 + 1;
    std::memcpy(bytes_of(block) + byte, &noise, sizeof noise);
  }
  std::memset(bytes_of(block) + arrays.start_of(total), 0, sizeof(totals));
  return block;
}

enum way { eager, recorded, fused };
constexpr std::array way_names{"eagerly", "in a graph", "in a fused graph"};

void launch_all(sycl::queue& queue, const kernel_case& kernel, const arguments& given, way how) {
  namespace graphs = sycl::ext::oneapi::experimental;
  std::optional<graphs::command_graph<>> graph;
  if (how != eager) graph.emplace(queue.get_context(), queue.get_device()).begin_recording(queue);
  for (int launch = 0; launch < launches; ++launch)
    queue.submit([&](sycl::handler& handler) { kernel.launch_on_device(handler, given); });
  if (how != eager) {
    graph->end_recording();
    auto executable =
        how == fused ? graph->finalize(graphs::property::graph::enable_fusion{}) : graph->finalize();
    queue.ext_oneapi_graph(executable);
  }
  queue.wait_and_throw();
}

void compare_over(sycl::queue& queue, const kernel_case& kernel, const extent& size, dice& roll) {
  arguments given{};
  given.size = size;
  given.count = size[0] * size[1] * size[2];
  given.any = u32(roll.bits());
  given.phase = u32(roll.bits());
  given.small = roll.below(9);
  given.divisor = 1 + roll.below(4);
  for (u32& entry : given.table.at) entry = u32(roll.bits());

  const layout arrays(kernel, given.count, roll);
  const std::vector<line> before = random_block(arrays, roll);
  std::vector<line> expected = before;
  for (int launch = 0; launch < launches; ++launch)
    kernel.run_on_host(arrays.point_into(bytes_of(expected), given));

  const auto release = [&](std::byte* block) { sycl::free(block, queue); };
  const auto allocate = [&] {
    return std::unique_ptr<std::byte, decltype(release)>(
        sycl::aligned_alloc_device<std::byte>(alignment, arrays.size, queue), release);
  };
  const auto on_device = allocate();
  // Only inputs in an allocation of their own get a variant's read-only loads.
  const auto inputs = allocate();
  queue.memcpy(inputs.get(), before.data(), arrays.size);
  std::vector<line> found(before.size());
  for (const way how : {eager, recorded, fused}) {
    queue.memcpy(on_device.get(), before.data(), arrays.size);
    launch_all(queue, kernel,
               arrays.point_into(on_device.get(), given, roll.one_in(4) ? nullptr : inputs.get()), how);
    queue.memcpy(found.data(), on_device.get(), arrays.size).wait_and_throw();
    if (std::memcmp(found.data(), expected.data(), arrays.size) == 0) continue;
    const auto [wrong, right] =
        std::mismatch(bytes_of(found), bytes_of(found) + arrays.size, bytes_of(expected));
    throw std::runtime_error(fmt::format("over {} items, {}, {} is {:#04x} and not {:#04x}", given.count,
                                         way_names[how], arrays.name_of(wrong - bytes_of(found)), u8(*wrong),
                                         u8(*right)));
  }
}

// More than four items for each thread that the card can hold.
extent wide_extent(const sycl::device& gpu, const shape& form, dice& roll) {
  const int dimensions = form.dimensions;
  constexpr std::size_t most_threads_in_compute_unit = 2048;
  const std::size_t items =
      4 * most_threads_in_compute_unit * gpu.get_info<sycl::info::device::max_compute_units>();
  if (dimensions == 1) return {items + roll.below(3000), 1, 1};
  const std::size_t width =
      form.is_padded() ? 256 + roll.below(1500) : 1 + roll.below(roll.pick({4, 255, 1750, 1750}));
  const std::size_t depth = dimensions == 3 ? 2 + roll.below(9) : 1;
  const std::size_t rest = items / width / depth + 1;
  return dimensions == 3 && roll.one_in(2) ? extent{width, depth - 1, rest * 2} : extent{width, rest, depth};
}

} // namespace

void compare_with_host(sycl::queue& queue, const kernel_case& kernel, u64 seed) {
  dice roll(~seed, kernel.number);
  extent size{};
  for (int axis = 0; axis < 3; ++axis)
    size[axis] = kernel.form.group_size[axis] * kernel.form.group_count[axis];
  compare_over(queue, kernel, size, roll);
  if (kernel.form.is_short && queue.get_device().is_gpu())
    compare_over(queue, kernel, wide_extent(queue.get_device(), kernel.form, roll), roll);
}

} // namespace fuzz
