// The same work written in two ways, which should cost the same: thin ranges and a flat one, and hierarchical
// kernels and their nd_range forms.
#include "rows.hpp"

#include <algorithm>

namespace bench {
namespace {

constexpr std::size_t items_in_group = 256;

// Takes the output.
using kernel = std::function<void(float*)>;

class form_rows {
public:
  form_rows(report& table, sycl::queue& queue, std::size_t count)
      : table_{table}, queue_{queue}, input_{queue, 2 * count}, output_{queue, count} {
    queue.parallel_for(2 * count, [data = input_.data()](std::size_t i) {
      data[i] = static_cast<float>(i * 2654435761U % 61) / 64;
    });
  }

  const float* left() const { return input_.data(); }
  const float* right() const { return input_.data() + output_.size(); }

  // Both forms round alike, so their first `outputs` results must be equal.
  void add(const std::string& name, double target, std::size_t outputs, const kernel& ours,
           const std::string& usual_name, const kernel& usual) {
    const auto timed = [&](const kernel& form) {
      return batch_of(4, [&] { form(output_.data()); }, [&] { queue_.wait(); });
    };
    const auto result_of = [&](const kernel& form, int filler) {
      output_.set_bytes(filler);
      form(output_.data());
      std::vector<float> result = output_.read();
      result.resize(outputs);
      return result;
    };
    table_.compare("form/" + name, target, timed(ours), {{usual_name, timed(usual)}},
                   [&] { return result_of(ours, 0xff) == result_of(usual, 0xfe); });
  }

private:
  report& table_;
  sycl::queue& queue_;
  device_array<float> input_, output_;
};

template <int Dimensions>
void add_thin_row(form_rows& rows, sycl::queue& queue, const std::string& name,
                  sycl::range<Dimensions> shape) {
  const float* a = rows.left();
  const float* b = rows.right();
  rows.add(
      "triad over " + name, 1.10, shape.size(),
      [&](float* out) {
        queue.parallel_for(shape, [=](sycl::item<Dimensions> item) {
          const std::size_t i = item.get_linear_id();
          out[i] = a[i] + 0.5F * b[i];
        });
      },
      "a flat range",
      [&](float* out) {
        queue.parallel_for(shape.size(), [=](std::size_t i) { out[i] = a[i] + 0.5F * b[i]; });
      });
}

// As with an accessor, the length of a row is an argument of its own.
void add_pitched_row(form_rows& rows, sycl::queue& queue, std::size_t height, std::size_t width) {
  const float* a = rows.left();
  const float* b = rows.right();
  rows.add(
      "triad over (n, " + std::to_string(width) + ") with a pitch", 1.10, height * width,
      [&](float* out) {
        queue.parallel_for(sycl::range(height, width), [=](sycl::id<2> at) {
          const std::size_t i = at[0] * width + at[1];
          out[i] = a[i] + 0.5F * b[i];
        });
      },
      "a flat range",
      [&](float* out) {
        queue.parallel_for(height * width, [=](std::size_t i) { out[i] = a[i] + 0.5F * b[i]; });
      });
}

// Each group adds up `term(i)` over its items, in a tree.
template <class Term>
void add_tree_row(form_rows& rows, sycl::queue& queue, const std::string& name, std::size_t count,
                  Term term) {
  const std::size_t groups = count / items_in_group;
  const auto hierarchical = [&](float* out) {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<float> sums(items_in_group, handler);
      handler.parallel_for_work_group(
          sycl::range(groups), sycl::range(items_in_group), [=](sycl::group<1> group) {
            group.parallel_for_work_item(
                [&](sycl::h_item<1> item) { sums[item.get_local_id(0)] = term(item.get_global_id(0)); });
            for (std::size_t step = group.get_local_range(0) / 2; step > 0; step /= 2)
              group.parallel_for_work_item([&](sycl::h_item<1> item) {
                if (const std::size_t own = item.get_local_id(0); own < step) sums[own] += sums[own + step];
              });
            out[group[0]] = sums[0];
          });
    });
  };
  rows.add(name, 1.15, groups, hierarchical, "its nd_range form", [&](float* out) {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<float> sums(items_in_group, handler);
      handler.parallel_for(sycl::nd_range<1>(count, items_in_group), [=](sycl::nd_item<1> item) {
        const std::size_t own = item.get_local_id(0);
        sums[own] = term(item.get_global_id(0));
        sycl::group_barrier(item.get_group());
        for (std::size_t step = item.get_local_range(0) / 2; step > 0; step /= 2) {
          if (own < step) sums[own] += sums[own + step];
          sycl::group_barrier(item.get_group());
        }
        if (own == 0) out[item.get_group(0)] = sums[0];
      });
    });
  });
}

float pull_of_tile(float sum, sycl::float4 own, const sycl::local_accessor<sycl::float4>& tile) {
  for (std::size_t other = 0; other < items_in_group; ++other) {
    const sycl::float4 gap = tile[other] - own;
    const float closeness = sycl::rsqrt(
        sycl::fma(gap.x(), gap.x(), sycl::fma(gap.y(), gap.y(), sycl::fma(gap.z(), gap.z(), 1.0F))));
    sum = sycl::fma(gap.x() * closeness, closeness * closeness, sum);
  }
  return sum;
}

void add_n_body_row(form_rows& rows, sycl::queue& queue, std::size_t count) {
  const auto* bodies = reinterpret_cast<const sycl::float4*>(rows.left());
  const auto hierarchical = [&](float* out) {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<sycl::float4> tile(items_in_group, handler);
      handler.parallel_for_work_group(sycl::range(count / items_in_group), sycl::range(items_in_group),
                                      [=](sycl::group<1> group) {
                                        sycl::private_memory<sycl::float4> own(group);
                                        sycl::private_memory<float> sum(group);
                                        group.parallel_for_work_item([&](sycl::h_item<1> item) {
                                          own(item) = bodies[item.get_global_id(0)];
                                          sum(item) = 0;
                                        });
                                        for (std::size_t first = 0; first < count; first += items_in_group) {
                                          group.parallel_for_work_item([&](sycl::h_item<1> item) {
                                            tile[item.get_local_id(0)] = bodies[first + item.get_local_id(0)];
                                          });
                                          group.parallel_for_work_item([&](sycl::h_item<1> item) {
                                            sum(item) = pull_of_tile(sum(item), own(item), tile);
                                          });
                                        }
                                        group.parallel_for_work_item([&](sycl::h_item<1> item) {
                                          out[item.get_global_id(0)] = sum(item);
                                        });
                                      });
    });
  };
  rows.add("hierarchical n-body", 1.15, count, hierarchical, "its nd_range form", [&](float* out) {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<sycl::float4> tile(items_in_group, handler);
      handler.parallel_for(sycl::nd_range<1>(count, items_in_group), [=](sycl::nd_item<1> item) {
        const sycl::float4 own = bodies[item.get_global_id(0)];
        float sum = 0;
        for (std::size_t first = 0; first < count; first += items_in_group) {
          tile[item.get_local_id(0)] = bodies[first + item.get_local_id(0)];
          sycl::group_barrier(item.get_group());
          sum = pull_of_tile(sum, own, tile);
          sycl::group_barrier(item.get_group());
        }
        out[item.get_global_id(0)] = sum;
      });
    });
  });
}

} // namespace

void add_form_rows(report& table, sycl::queue& queue) {
  const bool is_gpu = queue.get_device().is_gpu();
  const std::size_t count = std::size_t{3} << (is_gpu ? 24 : 22);
  form_rows rows{table, queue, count};
  add_thin_row(rows, queue, "(n, 1, 1)", sycl::range(count, 1, 1));
  add_thin_row(rows, queue, "(n, 3)", sycl::range(count / 3, 3));
  add_thin_row(rows, queue, "(n, 4, 96)", sycl::range(count / 384, 4, 96));
  add_pitched_row(rows, queue, count, 1);
  add_pitched_row(rows, queue, count / 3, 3);

  const float* a = rows.left();
  const float* b = rows.right();
  add_tree_row(rows, queue, "hierarchical reduction", count, [=](std::size_t i) { return a[i]; });
  add_tree_row(rows, queue, "hierarchical scalar product", count, [=](std::size_t i) { return a[i] * b[i]; });
  add_n_body_row(rows, queue, is_gpu ? 65536 : 2048);
}

} // namespace bench
