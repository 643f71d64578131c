#include "extensions/callables.hpp"

triangle::~triangle() { *destroyed += side; }

strip::strip(int* counter) : destroyed(counter) {}

strip::~strip() { *destroyed += 100; }

int triangle::area() const { return side * side / 2; }

bounds triangle::frame(bounds around) const {
  around.sides[4] += side + margin;
  return around;
}

void build_elsewhere(sycl::queue& queue, object_room* rooms, int* destroyed) {
  queue.single_task([=] {
    new (&rooms[0]) square(3);
    new (&rooms[1]) triangle(4, destroyed);
  });
}

void reverse_groups(int* values, experimental::work_group_memory<int[8]> tile, short added) {
  const auto item = sycl::ext::oneapi::this_work_item::get_nd_item<2>();
  int* const own = values + 8 * item.get_group_linear_id() + item.get_local_linear_id();
  tile[item.get_local_linear_id()] = *own;
  sycl::group_barrier(item.get_group());
  *own = tile[7 - item.get_local_linear_id()] + added;
}
