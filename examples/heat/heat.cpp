// A torch circles over a square plate with cold edges, which conducts its heat and radiates it away.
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

constexpr int steps_per_graph = 50;  // even, so that each replay starts from the same array
constexpr float diffusivity = 0.22F; // the scheme is stable below 0.25
constexpr float tolerance = 1e-4F;   // of a temperature; the hottest is near 1

// A field has `size` cells a side and, around them, one ring of cells that stay cold.
struct grid {
  int size;

  std::size_t pitch() const { return size + 2; }
  std::size_t cells() const { return pitch() * pitch(); }
  std::size_t at(sycl::id<2> cell) const { return (cell[0] + 1) * pitch() + cell[1] + 1; }
};

// The physics, a process at a time. These are ordinary functions, which the kernels and the host both call.

struct torch {
  int step;
  float row, column, sharpness;
};

// It goes round once in 2,000 steps.
torch moved(grid plate, torch before) {
  const double angle = 2 * M_PI * (before.step % 2000) / 2000;
  return {before.step + 1, static_cast<float>(plate.size * (0.5 + 0.25 * std::sin(angle))),
          static_cast<float>(plate.size * (0.5 + 0.25 * std::cos(angle))),
          150.0F / static_cast<float>(plate.size) / static_cast<float>(plate.size)};
}

float heating(torch flame, sycl::id<2> cell) {
  const float down = static_cast<float>(static_cast<int>(cell[0])) - flame.row;
  const float along = static_cast<float>(static_cast<int>(cell[1])) - flame.column;
  const float strength = 1 - flame.sharpness * (down * down + along * along);
  return strength > 0 ? 0.01F * strength : 0;
}

float conduction(const float* cell, std::size_t pitch) {
  return diffusivity * (*(cell - pitch) + cell[pitch] + cell[-1] + cell[1] - 4 * *cell);
}

float radiation(float temperature) { return 0.004F * temperature * temperature * temperature * temperature; }

// The highest temperature that each cell has had.
field solve_on_host(grid plate, int steps) {
  field now(plate.cells()), next(plate.cells()), peak(plate.cells());
  torch flame{};
  for (int step = 0; step < steps; ++step) {
    flame = moved(plate, flame);
    for (int row = 0; row < plate.size; ++row)
      for (int column = 0; column < plate.size; ++column) {
        const sycl::id<2> cell(row, column);
        const std::size_t i = plate.at(cell);
        next[i] = now[i] + (heating(flame, cell) + conduction(&now[i], plate.pitch()) - radiation(now[i]));
        peak[i] = std::max(peak[i], next[i]);
      }
    now.swap(next);
  }
  return peak;
}

template <typename T> std::shared_ptr<T> allocate(const sycl::queue& queue, std::size_t count) {
  T* const memory = sycl::malloc_device<T>(count, queue);
  if (memory == nullptr) throw std::runtime_error{"the plate does not fit on the device"};
  return {memory, [queue](T* allocation) { sycl::free(allocation, queue); }};
}

class solver {
public:
  solver(const sycl::queue& queue, grid plate) : queue_{queue}, plate_{plate} {}

  void reset() {
    for (const auto& cells : {now_, next_, peak_}) queue_.fill(cells.get(), 0.0F, plate_.cells());
    queue_.fill(torch_.get(), torch{}, 1);
    queue_.wait_and_throw();
  }

  void submit_steps(int count) {
    for (int step = 0; step < count; ++step) {
      submit_step(plate_, torch_.get(), now_.get(), change_.get(), next_.get(), peak_.get());
      now_.swap(next_);
    }
  }

  field read() {
    field cells(plate_.cells());
    queue_.copy(peak_.get(), cells.data(), cells.size()).wait_and_throw();
    return cells;
  }

private:
  // A graph makes one kernel of the last five. The torch lives on the device, because a graph replays its
  // kernels with the same arguments.
  void submit_step(grid plate, torch* flame, const float* now, float* change, float* next, float* peak) {
    queue_.single_task([=] { *flame = moved(plate, *flame); });
    for_each_cell([=](std::size_t i, sycl::id<2> cell) { change[i] = heating(*flame, cell); });
    for_each_cell([=](std::size_t i, sycl::id<2>) { change[i] += conduction(&now[i], plate.pitch()); });
    for_each_cell([=](std::size_t i, sycl::id<2>) { change[i] -= radiation(now[i]); });
    for_each_cell([=](std::size_t i, sycl::id<2>) { next[i] = now[i] + change[i]; });
    for_each_cell([=](std::size_t i, sycl::id<2>) { peak[i] = sycl::fmax(peak[i], next[i]); });
  }

  template <typename Function> void for_each_cell(Function function) {
    queue_.parallel_for(sycl::range<2>(plate_.size, plate_.size),
                        [function, plate = plate_](sycl::id<2> cell) { function(plate.at(cell), cell); });
  }

  std::shared_ptr<float> make_field() const { return allocate<float>(queue_, plate_.cells()); }

  sycl::queue queue_;
  grid plate_;
  std::shared_ptr<float> now_ = make_field(), change_ = make_field(), next_ = make_field(),
                         peak_ = make_field();
  std::shared_ptr<torch> torch_ = allocate<torch>(queue_, 1);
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
  for (int row = 0; row < plate.size; ++row)
    for (int column = 0; column < plate.size; ++column)
      for (const float threshold : {0.0F, 1.0F, 2.0F}) {
        const float level = std::clamp(3 * cells[plate.at(sycl::id<2>(row, column))] - threshold, 0.0F, 1.0F);
        file.put(static_cast<char>(std::lround(255 * level)));
      }
  if (!file.flush()) throw std::runtime_error{"cannot write " + path};
}

// A NaN anywhere gives a NaN, which passes no comparison.
float largest_difference(const field& a, const field& b) {
  float largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const float difference = std::abs(a[i] - b[i]);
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
            << " steps of 6 kernels\n";
  const field expected = solve_on_host(plate, chosen.steps);
  solver heat{queue, plate};

  bool correct = true;
  const auto measure = [&](const char* label, const auto& submit) {
    heat.reset();
    const auto start = std::chrono::steady_clock::now();
    submit();
    queue.wait_and_throw();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    const float error = largest_difference(heat.read(), expected);
    correct = correct && error <= tolerance;
    std::cout << label << std::fixed << std::setprecision(2) << time.count() << " ms, largest error "
              << std::scientific << std::setprecision(1) << error << '\n';
    return time.count();
  };

  // Each way runs once before it is timed, because the first launch loads code.
  heat.reset();
  heat.submit_steps(steps_per_graph);
  const double eager_time = measure("eager:    ", [&] { heat.submit_steps(chosen.steps); });

  namespace graphs = sycl::ext::oneapi::experimental;
  graphs::command_graph graph{queue.get_context(), queue.get_device()};
  graph.begin_recording(queue);
  heat.submit_steps(steps_per_graph);
  graph.end_recording();
  // Any graph is fused in the background. This one is timed at once, so it waits for that.
  const auto executable = graph.finalize(graphs::property::graph::enable_fusion{});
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
