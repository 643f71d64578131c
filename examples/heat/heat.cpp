// Heat spreading over a square plate with insulated edges, from a heater that circles its centre.
// The same steps run eagerly and as a recorded graph, and both are checked against plain C++.
//
//   heat [--size CELLS] [--steps COUNT] [--picture FILE.ppm]

#include <sycl/sycl.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

namespace {

using field = std::vector<float>;

constexpr int tile = 16;             // the side of a work-group
constexpr int steps_per_graph = 50;  // even, so that each replay starts from the same array
constexpr float diffusivity = 0.24F; // the scheme is stable below 0.25
constexpr float tolerance = 1e-4F;   // of the heater's temperature, which is 1

// A field has `size` cells a side and, around them, one ring of ghost cells.
struct grid {
  int size;

  std::size_t cells() const { return at(size + 1, size + 1) + 1; }
  std::size_t at(int row, int column) const { return static_cast<std::size_t>(row) * (size + 2) + column; }
  int heater_side() const { return std::max(1, size / 16); }
};

// The physics. These are ordinary functions, which the kernels and the host reference both call.

// Holds one cell of the heater at temperature 1. The heater goes round once in 2,000 steps.
void heat_cell(grid plate, float* cells, int step, int row, int column) {
  constexpr int stops = 100, steps_per_stop = 20;
  const int stop = step / steps_per_stop % stops;
  const double angle = 2 * M_PI * (stop + 0.3) / stops;
  const int centre = 1 + (plate.size - plate.heater_side()) / 2;
  const int radius = plate.size / 4;
  cells[plate.at(centre + static_cast<int>(radius * std::sin(angle)) + row,
                 centre + static_cast<int>(radius * std::cos(angle)) + column)] = 1;
}

// No heat crosses an edge when the ghost cell beyond it is as warm as the cell inside.
void insulate(grid plate, float* cells, int i) {
  cells[plate.at(0, i)] = cells[plate.at(1, i)];
  cells[plate.at(i, 0)] = cells[plate.at(i, 1)];
  cells[plate.at(plate.size + 1, i)] = cells[plate.at(plate.size, i)];
  cells[plate.at(i, plate.size + 1)] = cells[plate.at(i, plate.size)];
}

float diffuse(const float* cell, std::ptrdiff_t pitch) {
  return *cell + diffusivity * (cell[-pitch] + cell[pitch] + cell[-1] + cell[1] - 4 * *cell);
}

field solve_on_host(grid plate, int steps) {
  field now(plate.cells()), next(plate.cells());
  for (int step = 0; step < steps; ++step) {
    for (int row = 0; row < plate.heater_side(); ++row)
      for (int column = 0; column < plate.heater_side(); ++column)
        heat_cell(plate, now.data(), step, row, column);
    for (int i = 1; i <= plate.size; ++i) insulate(plate, now.data(), i);
    for (int row = 1; row <= plate.size; ++row)
      for (int column = 1; column <= plate.size; ++column)
        next[plate.at(row, column)] = diffuse(&now[plate.at(row, column)], plate.size + 2);
    now.swap(next);
  }
  return now;
}

template <typename T> std::shared_ptr<T> allocate(const sycl::queue& queue, std::size_t count) {
  T* const memory = sycl::malloc_device<T>(count, queue);
  if (memory == nullptr) throw std::runtime_error{"the plate does not fit on the device"};
  return {memory, [queue](T* allocation) { sycl::free(allocation, queue); }};
}

class solver {
public:
  solver(const sycl::queue& queue, grid plate)
      : queue_{queue}, plate_{plate}, now_{allocate<float>(queue, plate.cells())},
        next_{allocate<float>(queue, plate.cells())}, clock_{allocate<int>(queue, 1)} {}

  void reset() {
    queue_.fill(now_.get(), 0.0F, plate_.cells());
    queue_.fill(next_.get(), 0.0F, plate_.cells());
    queue_.fill(clock_.get(), 0, 1);
    queue_.wait_and_throw();
  }

  void submit_steps(int count) {
    for (int step = 0; step < count; ++step) {
      submit_heater();
      submit_edges();
      submit_diffusion();
      now_.swap(next_);
    }
  }

  field read() {
    field cells(plate_.cells());
    queue_.copy(now_.get(), cells.data(), cells.size()).wait_and_throw();
    return cells;
  }

private:
  // The step number lives on the device, because a graph replays its kernels with the same arguments.
  void submit_heater() {
    const std::size_t side = plate_.heater_side();
    queue_.parallel_for(sycl::range{side, side},
                        [plate = plate_, cells = now_.get(), clock = clock_.get()](sycl::id<2> i) {
                          heat_cell(plate, cells, *clock, static_cast<int>(i[0]), static_cast<int>(i[1]));
                        });
  }

  void submit_edges() {
    queue_.parallel_for(sycl::range<1>(plate_.size),
                        [plate = plate_, cells = now_.get(), clock = clock_.get()](sycl::id<1> i) {
                          insulate(plate, cells, static_cast<int>(i[0]) + 1);
                          if (i[0] == 0) ++*clock;
                        });
  }

  // Each work-group copies its tile, and the ring around it, to local memory before it computes.
  void submit_diffusion() {
    constexpr int pitch = tile + 2;
    const std::size_t side = static_cast<std::size_t>((plate_.size + tile - 1) / tile) * tile;
    queue_.submit([&, plate = plate_, now = now_.get(), next = next_.get()](sycl::handler& handler) {
      const sycl::local_accessor<float> local{sycl::range<1>{pitch * pitch}, handler};
      handler.parallel_for(sycl::nd_range<2>{{side, side}, {tile, tile}}, [=](sycl::nd_item<2> item) {
        const int row = static_cast<int>(item.get_global_id(0)) + 1;
        const int column = static_cast<int>(item.get_global_id(1)) + 1;
        const int y = static_cast<int>(item.get_local_id(0)) + 1;
        const int x = static_cast<int>(item.get_local_id(1)) + 1;
        const bool on_plate = row <= plate.size && column <= plate.size;
        const int here = y * pitch + x;
        if (on_plate) {
          local[here] = now[plate.at(row, column)];
          if (y == 1) local[here - pitch] = now[plate.at(row - 1, column)];
          if (x == 1) local[here - 1] = now[plate.at(row, column - 1)];
          if (y == tile || row == plate.size) local[here + pitch] = now[plate.at(row + 1, column)];
          if (x == tile || column == plate.size) local[here + 1] = now[plate.at(row, column + 1)];
        }
        sycl::group_barrier(item.get_group());
        if (on_plate) next[plate.at(row, column)] = diffuse(&local[here], pitch);
      });
    });
  }

  sycl::queue queue_;
  grid plate_;
  std::shared_ptr<float> now_, next_;
  std::shared_ptr<int> clock_;
};

struct settings {
  int size = 256;
  int steps = 2000;
  std::string picture;
};

int parse_number(const std::string& option, const std::string& text, int limit) {
  int value = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr != end || value < 1 || value > limit)
    throw std::runtime_error{option + " takes a number from 1 to " + std::to_string(limit) + ", not '" +
                             text + "'"};
  return value;
}

settings parse_settings(const std::vector<std::string>& arguments) {
  settings result;
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    const std::string option = i + 1 < arguments.size() ? arguments[i] : "";
    if (option == "--size")
      result.size = parse_number(option, arguments[i + 1], 32'768);
    else if (option == "--steps")
      result.steps = parse_number(option, arguments[i + 1], 1'000'000'000);
    else if (option == "--picture")
      result.picture = arguments[i + 1];
    else
      throw std::runtime_error{"usage: heat [--size CELLS] [--steps COUNT] [--picture FILE.ppm]"};
  }
  return result;
}

// Black through red and yellow to white.
void write_picture(const std::string& path, grid plate, const field& cells) {
  std::ofstream file{path, std::ios::binary};
  file << "P6\n" << plate.size << ' ' << plate.size << "\n255\n";
  for (int row = 1; row <= plate.size; ++row)
    for (int column = 1; column <= plate.size; ++column)
      for (const float threshold : {0.0F, 1.0F, 2.0F}) {
        const float level = std::clamp(3 * cells[plate.at(row, column)] - threshold, 0.0F, 1.0F);
        file.put(static_cast<char>(std::lround(255 * level)));
      }
  if (!file.flush()) throw std::runtime_error{"cannot write " + path};
}

// A NaN anywhere gives a NaN, which passes no comparison.
float largest_difference(grid plate, const field& a, const field& b) {
  float largest = 0;
  for (int row = 1; row <= plate.size; ++row)
    for (int column = 1; column <= plate.size; ++column) {
      const float difference = std::abs(a[plate.at(row, column)] - b[plate.at(row, column)]);
      if (std::isnan(difference)) return difference;
      largest = std::max(largest, difference);
    }
  return largest;
}

bool run(const settings& chosen) {
  const grid plate{chosen.size};
  sycl::queue queue{sycl::property::queue::in_order{}};
  std::cout << "device:   " << queue.get_device().get_info<sycl::info::device::name>() << '\n'
            << "plate:    " << plate.size << " x " << plate.size << " cells, " << chosen.steps
            << " steps of 3 kernels\n";
  const field expected = solve_on_host(plate, chosen.steps);
  solver heat{queue, plate};

  bool correct = true;
  const auto measure = [&](const char* label, const auto& submit) {
    heat.reset();
    const auto start = std::chrono::steady_clock::now();
    submit();
    queue.wait_and_throw();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    const float error = largest_difference(plate, heat.read(), expected);
    correct = correct && error <= tolerance;
    std::cout << label << std::fixed << std::setprecision(2) << time.count() << " ms, largest error "
              << std::scientific << std::setprecision(1) << error << '\n';
    return time.count();
  };

  // Each way runs once before it is timed, because the first launch loads code.
  heat.reset();
  heat.submit_steps(steps_per_graph);
  const double eager_time = measure("eager:    ", [&] { heat.submit_steps(chosen.steps); });

  sycl::ext::oneapi::experimental::command_graph graph{queue.get_context(), queue.get_device()};
  graph.begin_recording(queue);
  heat.submit_steps(steps_per_graph);
  graph.end_recording();
  const auto executable = graph.finalize();
  queue.ext_oneapi_graph(executable);
  const double graph_time = measure("graph:    ", [&] {
    for (int replay = 0; replay < chosen.steps / steps_per_graph; ++replay)
      queue.ext_oneapi_graph(executable);
    heat.submit_steps(chosen.steps % steps_per_graph);
  });

  std::cout << "speed-up: " << std::fixed << std::setprecision(2) << eager_time / graph_time << "x\n"
            << (correct ? "PASS" : "FAIL") << '\n';
  if (!chosen.picture.empty()) write_picture(chosen.picture, plate, heat.read());
  return correct;
}

} // namespace

int main(int count, char** arguments) try {
  return run(parse_settings({arguments + 1, arguments + count})) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "heat: " << error.what() << '\n';
  return 1;
}
