// What the host pays for a submission.
#include "rows.hpp"

namespace bench {
namespace {

constexpr int launches_in_batch = 2000;
constexpr sycl::range<1> tiny{tiny_kernel_items};

class launch_rows {
public:
  launch_rows(report& table, sycl::queue& queue, const native_launcher* native)
      : table_{table}, native_{native}, ours_{queue, tiny_kernel_items}, theirs_{queue, tiny_kernel_items} {}

  with_sycl::bump kernel() const { return {ours_.data()}; }
  unsigned last_count() const { return ours_.read().back(); }

  // `count` gives how often our kernel has run in this row.
  template <class Step, class Finish, class Count>
  void add(const std::string& name, double target, int batch, Step step, Finish finish, Count count) {
    unsigned submitted = 0;
    ours_.set_bytes(0);
    theirs_.set_bytes(0);
    std::vector<baseline> baselines;
    if (native_ != nullptr)
      baselines.push_back(
          {native_->name, batch_of(batch, [&] { native_->launch(theirs_.data()); }, native_->wait)});
    const auto counted_step = [&] {
      step();
      ++submitted;
    };
    table_.compare(
        name, native_ != nullptr ? target : no_target, batch_of(batch, counted_step, finish), baselines,
        [&] { return count() == submitted && (native_ == nullptr || theirs_.read().back() == submitted); });
  }

private:
  report& table_;
  const native_launcher* native_;
  device_array<unsigned> ours_, theirs_;
};

} // namespace

void add_launch_rows(report& table, sycl::queue& queue, const native_launcher* native) {
  launch_rows rows{table, queue, native};
  const with_sycl::bump bump = rows.kernel();
  const auto count = [&] { return rows.last_count(); };
  sycl::queue unordered{queue.get_context(), queue.get_device()};

  rows.add(
      "launch/in order", 1.05, launches_in_batch, [&] { queue.parallel_for(tiny, bump); },
      [&] { queue.wait(); }, count);
  rows.add("launch/and wait", 1.05, 1, [&] { queue.parallel_for(tiny, bump).wait(); }, [] {}, count);

  sycl::event last;
  rows.add(
      "launch/event chain", 1.15, launches_in_batch, [&] { last = unordered.parallel_for(tiny, last, bump); },
      [&] { last.wait(); }, count);

  const std::vector<unsigned> zeros(tiny_kernel_items);
  sycl::buffer<unsigned> buffer{zeros.begin(), zeros.end()};
  const auto bump_buffer = [&](sycl::handler& handler) {
    const sycl::accessor counts{buffer, handler};
    handler.parallel_for(tiny, [=](sycl::id<1> i) { ++counts[i]; });
  };
  rows.add(
      "launch/buffer chain", 1.25, launches_in_batch, [&] { unordered.submit(bump_buffer); },
      [&] { unordered.wait(); },
      [&] { return unsigned{sycl::host_accessor{buffer}[tiny_kernel_items - 1]}; });
}

} // namespace bench
