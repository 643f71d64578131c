#include "cuda/capture.hpp"

#include "common/command_shape.hpp"

#include <utility>

namespace sheaf::plugin::cuda {
namespace {

// Relaxed, since the command may well create a library's handle, and other threads go on using CUDA.
constexpr CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;

class capture {
public:
  // Into `parent` behind `frontier`; without them, into a new graph. Kernels keep the stream's priority.
  capture(device& gpu, std::int32_t priority, CUgraph parent, std::vector<CUgraphNode>* frontier)
      : gpu_{gpu}, stream_{gpu.make_stream(priority)}, built_{make_graph(gpu)}, frontier_{frontier} {
    gpu.check(frontier != nullptr
                  ? driver.cuStreamBeginCaptureToGraph(stream_.get(), parent, frontier->data(), nullptr,
                                                       frontier->size(), capture_mode)
                  : driver.cuStreamBeginCapture(stream_.get(), capture_mode),
              "capture a native command");
  }

  native_graphs run(const abi::native_command& command) {
    capture* const outer = std::exchange(of_this_thread, this);
    const bool succeeded = command.enqueue(command.user, stream_.get(), built_.get());
    of_this_thread = outer;
    end();
    if (!succeeded) fail_native_command();
    gpu_.check(result_, "capture a native command");

    native_graphs graphs;
    for (owned_graph* work : {&captured_, &built_})
      if (*work && !is_empty(work->get())) graphs.push_back(std::move(*work));
    return graphs;
  }

  void end() {
    if (std::exchange(has_ended_, true)) return;
    if (frontier_ != nullptr) read_frontier();
    CUgraph graph = nullptr;
    const CUresult ended = driver.cuStreamEndCapture(stream_.get(), &graph);
    if (result_ == CUDA_SUCCESS) result_ = ended;
    if (frontier_ == nullptr) captured_.reset(graph);
  }

  static inline thread_local capture* of_this_thread = nullptr;

private:
  void read_frontier() {
    CUstreamCaptureStatus status{};
    const CUgraphNode* last = nullptr;
    std::size_t count = 0;
    result_ = driver.cuStreamGetCaptureInfo(stream_.get(), &status, nullptr, nullptr, &last, &count);
    if (result_ == CUDA_SUCCESS && status == CU_STREAM_CAPTURE_STATUS_ACTIVE)
      frontier_->assign(last, last + count);
  }

  bool is_empty(CUgraph graph) {
    std::size_t nodes = 0;
    gpu_.check(driver.cuGraphGetNodes(graph, nullptr, &nodes), "count a graph's nodes");
    return nodes == 0;
  }

  device& gpu_;
  owned_stream stream_;
  owned_graph captured_, built_;
  std::vector<CUgraphNode>* frontier_;
  bool has_ended_ = false;
  CUresult result_ = CUDA_SUCCESS;
};

} // namespace

owned_graph make_graph(device& gpu) {
  CUgraph made = nullptr;
  gpu.check(driver.cuGraphCreate(&made, 0), "create a graph");
  return owned_graph{made};
}

native_graphs capture_apart(device& gpu, const abi::command& command) {
  const relaxed_capture_mode relaxed;
  return capture{gpu, command.priority, nullptr, nullptr}.run(command.native);
}

native_graphs capture_into(device& gpu, const abi::command& command, CUgraph parent,
                           std::vector<CUgraphNode>& frontier) {
  return capture{gpu, command.priority, parent, &frontier}.run(command.native);
}

void end_capture_on_this_thread() {
  if (capture::of_this_thread != nullptr) capture::of_this_thread->end();
}

} // namespace sheaf::plugin::cuda
