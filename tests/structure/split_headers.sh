#!/usr/bin/env bash
# Each header of sycl_khr_split_headers has its topic's names, and some of them make a whole program.
source "$SHEAF_TEST_SUPPORT"
folder=sycl/khr/split_headers

# A name with a star must be a complete type.
while read -r header names; do
  echo "$header.hpp" >>listed
  {
    echo "#include <$folder/$header.hpp>"
    echo 'static_assert(SYCL_KHR_SPLIT_HEADERS == 1 && SYCL_EXT_ONEAPI_GRAPH && SYCL_DEVICE_COPYABLE);'
    echo 'SYCL_EXTERNAL void exported();'
    tr ' ' '\n' <<<"$names" | sed -E '/^$/d; s/^\*(.*)/static_assert(sizeof(sycl::\1));/; t; s/.*/using sycl::&;/'
  } | "$SHEAF_CLANG" -std=c++17 -Wall -Wextra -Wno-deprecated-declarations -Werror -fsyntax-only \
    -I"$SHEAF_SOURCE_DIR/include" -x c++ - || fail "$header.hpp lacks a name"
done <<'TOPICS'
accessor *accessor<int> *host_accessor<int> *local_accessor<int> no_init target access_mode read_only
atomic atomic_fence memory_order memory_scope atomic_ref atomic atomic_fetch_and
backend backend backend_traits backend_input_t backend_return_t get_native make_device
bit bit_cast
buffer *buffer<int> buffer_allocator property::buffer::use_host_ptr
builtins_common clamp mix smoothstep
builtins_geometric dot cross normalize
builtins_integer clz mad24 upsample
builtins_math sin native::exp half_precision::rsqrt
builtins_relational isnan select any
byte byte
context *context info::context::devices
device *device gpu_selector_v aspect_selector aspect info::device::name info::device_type
event *event info::event_command_status info::event_profiling::command_end
exception *exception *exception_list async_handler errc make_error_code sycl_category
functional *plus<> logical_or maximum
group_algorithms group_broadcast joint_any_of reduce_over_group shift_group_left joint_inclusive_scan
groups *group<1> *sub_group *device_event group_barrier
half *half
handler *handler
hierarchical_parallelism *private_memory<int> *h_item<1>
image *unsampled_image<1> sampled_image_accessor image_allocator *image_sampler no_init filtering_mode
index_space *id<1> *item<1> *nd_item<1> *range<1> *nd_range<1>
interop_handle *interop_handle
kernel_bundle *kernel *kernel_id device_image get_kernel_bundle join is_compatible *specialization_id<int>
kernel_handler *kernel_handler
marray *marray<int,2> *mfloat4
math sin clz clamp dot isnan
multi_ptr multi_ptr access::address_space *raw_private_ptr<int>
platform *platform info::platform::name
property_list *property_list
queue *queue info::queue::context property::queue::in_order
reduction reduction reducer property::reduction::initialize_to_identity *plus<>
span *span<int> dynamic_extent
stream *stream stream_manipulator endl setw
type_traits is_property_v is_group_v *is_device_copyable<int> any_device_has remove_decoration known_identity
usm usm::alloc usm_allocator malloc_device aligned_alloc_host get_pointer_type
vec *vec<int,2> *float4 *elem rounding_mode
version
TOPICS
diff listed <(LC_ALL=C ls "$SHEAF_SOURCE_DIR/include/$folder") || fail "the headers are not those of the extension"

{
  printf "#include <$folder/%s.hpp>\n" queue usm index_space groups reduction builtins_math
  cat <<'SOURCE'
int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  float* sum = sycl::malloc_shared<float>(1, queue);
  queue.submit([&](sycl::handler& handler) {
    handler.parallel_for_work_group(sycl::range{1}, [=](sycl::group<1>) { *sum = 1; });
  });
  queue.parallel_for(sycl::range{10}, sycl::reduction(sum, sycl::plus<>()),
                     [](sycl::id<1> i, auto& total) { total += sycl::sqrt(float(i * i)); }).wait();
  return *sum == 46 ? 0 : 1;
}
SOURCE
} >program.cpp
sheaf++ --offload-arch=x86-64 program.cpp -o program
ONEAPI_DEVICE_SELECTOR='cpu:*' ./program
