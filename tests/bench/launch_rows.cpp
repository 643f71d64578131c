// What the host pays for a submission.
#include "rows.hpp"

namespace bench {
namespace {

constexpr int launches_in_batch = 2000;
constexpr sycl::range<1> tiny{tiny_kernel_items};

class launch_rows {
public:
  launch_rows(report& table, sycl::queue& queue, const std::vector<native_launcher>& natives)
      : table_{table}, natives_{natives}, ours_{queue, tiny_kernel_items}, theirs_{queue, tiny_kernel_items} {
  }

  with_sycl::bump kernel() const { return {ours_.data()}; }
  unsigned last_count() const { return ours_.read().back(); }

  // `count` gives how often our kernel has run in this row.
  template <class Step, class Finish, class Count>
  void add(const std::string& name, double target, int batch, Step step, Finish finish, Count count) {
    unsigned submitted = 0;
    ours_.set_bytes(0);
    theirs_.set_bytes(0);
    const auto counted_step = [&] {
      step();
      ++submitted;
    };
    const sample ours = batch_of(batch, counted_step, finish);
    if (natives_.empty()) table_.compare(name, no_target, ours, {}, [&] { return count() == submitted; });
    for (const native_launcher& native : natives_)
      table_.compare(name + (native.starts_early ? ", early" : ""), native.starts_early ? no_target : target,
                     ours,
                     {{native.name, batch_of(
                                        batch, [&] { native.launch(theirs_.data()); }, native.wait)}},
                     [&] { return count() == submitted && theirs_.read().back() == submitted; });
  }

private:
  report& table_;
  const std::vector<native_launcher>& natives_;
  device_array<unsigned> ours_, theirs_;
};

} // namespace

void add_launch_rows(report& table, sycl::queue& queue, const std::vector<native_launcher>& natives) {
  launch_rows rows{table, queue, natives};
  const with_sycl::bump bump = rows.kernel();
  const auto count = [&] { return rows.last_count(); };
  sycl::queue unordered{queue.get_context(), queue.get_device()};

  rows.add(
      "launch/in order", 1.05, launches_in_batch, [&] { queue.parallel_for(tiny, bump); },
      [&] { queue.wait(); }, count);
  rows.add("launch/and wait", 1.05, 1, [&] { queue.parallel_for(tiny, bump).wait(); }, [] {}, count);

  sycl::event last;
  rows.add(
      "launch/event chain", 1.05, launches_in_batch, [&] { last = unordered.parallel_for(tiny, last, bump); },
      [&] { last.wait(); }, count);

  const std::vector<unsigned> zeros(tiny_kernel_items);
  sycl::buffer<unsigned> buffer{zeros.begin(), zeros.end()};
  const auto bump_buffer = [&](sycl::handler& handler) {
    const sycl::accessor counts{buffer, handler};
    handler.parallel_for(tiny, [=](sycl::id<1> i) { ++counts[i]; });
  };
  rows.add(
      "launch/buffer chain", 1.10, launches_in_batch, [&] { unordered.submit(bump_buffer); },
      [&] { unordered.wait(); },
      [&] { return unsigned{sycl::host_accessor{buffer}[tiny_kernel_items - 1]}; });
}

} // namespace bench
