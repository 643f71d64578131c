// Heat spreading over a plate with cold edges, cut into one strip of rows for each MPI rank. While a
// recorded graph computes the inside of a strip, the ranks exchange the rows along their borders.
//
//   mpirun -n 2 mpi_heat [--stage-on-host]

#include <sycl/sycl.hpp>

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <string_view>
#include <vector>

namespace {

namespace graphs = sycl::ext::oneapi::experimental;
using executable_graph = graphs::command_graph<graphs::graph_state::executable>;
using field = std::vector<float>;

constexpr std::size_t rows = 250, columns = 256; // with a cold column at either end of each row
constexpr int steps = 200;

float initial(std::size_t row, std::size_t column) {
  return column == 0 || column == columns - 1 ? 0.0F : static_cast<float>((row / 20 + column / 20) % 2);
}

float diffuse(const float* cell) {
  return *cell + 0.2F * (*(cell - columns) + *(cell + columns) + cell[-1] + cell[1] - 4 * *cell);
}

// The rows from `first` on, between two cold rows.
field initial_rows(std::size_t first, std::size_t count) {
  field cells((count + 2) * columns);
  for (std::size_t row = 0; row < count; ++row)
    for (std::size_t column = 0; column < columns; ++column)
      cells[(row + 1) * columns + column] = initial(first + row, column);
  return cells;
}

field solve_on_host() {
  field now = initial_rows(0, rows), next = now;
  for (int step = 0; step < steps; ++step) {
    for (std::size_t row = 1; row <= rows; ++row)
      for (std::size_t i = row * columns + 1; i < (row + 1) * columns - 1; ++i) next[i] = diffuse(&now[i]);
    now.swap(next);
  }
  return {now.begin() + columns, now.end() - columns};
}

// The ranks of one machine take its GPUs in turn. Listing devices opens none of them.
sycl::device device_of_this_rank() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int local_rank = 0;
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
  const auto gpus = sycl::device::get_devices(sycl::info::device_type::gpu);
  return gpus.empty() ? sycl::device{} : gpus[local_rank % gpus.size()];
}

bool mpi_takes_pointers_of(const sycl::device& device) {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  if (MPIX_Query_cuda_support() == 1) return true;
#endif
  return device.is_cpu();
}

// One rank's rows, from 1 to height. Rows 0 and height + 1 mirror the neighbours' nearest rows.
class strip {
public:
  strip(const sycl::device& device, const field& start, bool stage_on_host)
      : height_{start.size() / columns - 2},
        compute_{sycl::context{device}, device, sycl::property::queue::in_order{}},
        transfer_{compute_.get_context(), device, sycl::property::queue::in_order{}},
        staging_{stage_on_host ? sycl::malloc_host<float>(2 * columns, compute_) : nullptr} {
    for (float*& array : arrays_) {
      array = sycl::malloc_device<float>(start.size(), compute_);
      compute_.copy(start.data(), array, start.size()).wait();
    }
    for (const int from : {0, 1}) {
      inside_.push_back(record(from, 2, height_ - 2, 1));
      borders_.push_back(record(from, 1, 2, height_ - 1));
    }
  }
  strip(const strip&) = delete;
  strip& operator=(const strip&) = delete;
  ~strip() {
    for (float* memory : {arrays_[0], arrays_[1], staging_}) sycl::free(memory, compute_);
  }

  void step(int above, int below) {
    compute_.ext_oneapi_graph(inside_[current_]);
    exchange(1, above, height_ + 1, below);
    exchange(height_, below, 0, above);
    compute_.ext_oneapi_graph(borders_[current_]);
    compute_.wait_and_throw();
    current_ = 1 - current_;
  }

  field read() {
    field cells(height_ * columns);
    compute_.copy(row(1), cells.data(), cells.size()).wait();
    return cells;
  }

private:
  float* row(std::size_t index) const { return arrays_[current_] + index * columns; }

  // A graph that computes `count` rows, `stride` apart, from one array into the other.
  executable_graph record(int from, std::size_t first, std::size_t count, std::size_t stride) {
    graphs::command_graph graph{compute_.get_context(), compute_.get_device()};
    graph.begin_recording(compute_);
    compute_.parallel_for(sycl::range{count, columns - 2},
                          [=, now = arrays_[from], next = arrays_[1 - from]](sycl::id<2> id) {
                            const std::size_t i = (first + id[0] * stride) * columns + id[1] + 1;
                            next[i] = diffuse(now + i);
                          });
    graph.end_recording();
    return graph.finalize();
  }

  void exchange(std::size_t sent_row, int receiver, std::size_t received_row, int sender) {
    const bool staged = staging_ != nullptr;
    float* const sent = staged ? staging_ : row(sent_row);
    float* const received = staged ? staging_ + columns : row(received_row);
    if (staged && receiver != MPI_PROC_NULL) transfer_.copy(row(sent_row), sent, columns).wait();
    MPI_Sendrecv(sent, columns, MPI_FLOAT, receiver, 0, received, columns, MPI_FLOAT, sender, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (staged && sender != MPI_PROC_NULL) transfer_.copy(received, row(received_row), columns).wait();
  }

  std::size_t height_;
  sycl::queue compute_, transfer_;
  float* staging_;
  std::array<float*, 2> arrays_{};
  int current_ = 0;
  std::vector<executable_graph> inside_, borders_; // by the array that they read
};

bool report(const field& plate) {
  const field expected = solve_on_host();
  const bool correct = std::equal(plate.begin(), plate.end(), expected.begin(),
                                  [](float a, float b) { return std::abs(a - b) <= 1e-5F; });
  const std::string_view bytes{reinterpret_cast<const char*>(plate.data()), plate.size() * sizeof(float)};
  std::cout << "checksum " << std::hex << std::hash<std::string_view>{}(bytes)
            << (correct ? " PASS\n" : " FAIL\n");
  return correct;
}

bool run(bool stage_on_host) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (rows / ranks < 2) throw std::runtime_error{"too many ranks: each needs two rows"};
  const auto first_row = [=](int of_rank) { return rows * of_rank / ranks; };

  const sycl::device device = device_of_this_rank();
  stage_on_host = stage_on_host || !mpi_takes_pointers_of(device);
  std::cout << "rank " << rank << ": " << device.get_info<sycl::info::device::name>()
            << (stage_on_host ? ", staging on the host" : ", device pointers") << std::endl;

  strip mine{device, initial_rows(first_row(rank), first_row(rank + 1) - first_row(rank)), stage_on_host};
  for (int step = 0; step < steps; ++step)
    mine.step(rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);

  std::vector<int> counts, offsets;
  for (int i = 0; i < ranks; ++i) {
    offsets.push_back(static_cast<int>(first_row(i) * columns));
    counts.push_back(static_cast<int>(first_row(i + 1) * columns) - offsets.back());
  }
  field plate(rows * columns);
  MPI_Gatherv(mine.read().data(), counts[rank], MPI_FLOAT, plate.data(), counts.data(), offsets.data(),
              MPI_FLOAT, 0, MPI_COMM_WORLD);
  return rank != 0 || report(plate);
}

} // namespace

int main(int count, char** arguments) try {
  // Sheaf has threads of its own, but only this one calls MPI.
  int provided = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
  const bool stage_on_host = count == 2 && arguments[1] == std::string_view{"--stage-on-host"};
  if (count > 1 && !stage_on_host)
    throw std::runtime_error{"usage: mpirun -n RANKS mpi_heat [--stage-on-host]"};
  const bool correct = run(stage_on_host);
  MPI_Finalize();
  return correct ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "mpi_heat: " << error.what() << '\n';
  MPI_Abort(MPI_COMM_WORLD, 1);
}
