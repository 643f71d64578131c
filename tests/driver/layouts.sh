#!/usr/bin/env bash
# Flags that change the layout of standard types: what can work does, and the rest is refused by name.
source "$SHEAF_TEST_SUPPORT"

cat >lists.cpp <<'EOF'
#include <sycl/sycl.hpp>
int main() {
  std::size_t errors = 0;
  sycl::queue queue(sycl::aspect_selector({sycl::aspect::fp64}, {sycl::aspect::emulated}),
                    [&](sycl::exception_list list) { errors += list.size(); });
  const std::vector<sycl::device> devices(queue.get_context().get_platform().get_devices());
  const std::vector<sycl::event> before{queue.submit([](sycl::handler& h) { h.host_task([] { throw 1; }); })};
  int* value = sycl::malloc_shared<int>(1, queue);
  queue.single_task(before, [=] { *value = 5; });
  queue.wait_and_throw();
  sycl::ext::oneapi::experimental::command_graph graph(queue);
  const auto first = graph.add();
  graph.add(sycl::ext::oneapi::experimental::property::node::depends_on(first));
  std::printf("%d %zu %zu %zu %d\n", *value, errors, first.get_successors().size(),
              queue.get_device().get_info<sycl::info::device::sub_group_sizes>().at(0),
              std::count(devices.begin(), devices.end(), queue.get_device()) == 1);
}
EOF
cat >refused.cpp <<'EOF'
#include <sycl/platform.hpp>
#include <sycl/context.hpp>
std::string name(const sycl::device& device) { return device.get_info<sycl::info::device::name>(); }
sycl::context all() { return sycl::context(sycl::device::get_devices()); }
EOF

sheaf++ --offload-arch=x86-64 -D_GLIBCXX_DEBUG -D_GLIBCXX_USE_CXX11_ABI=0 lists.cpp -o lists
expect_output '5 1 1 32 1' ./lists
for flag in -D_GLIBCXX_DEBUG -D_GLIBCXX_USE_CXX11_ABI=0 -fpack-struct -fexperimental-relative-c++-abi-vtables; do
  expect_error "without $flag" sheaf++ $flag -c refused.cpp
done
if sheaf++ -stdlib=libc++ -fsyntax-only -x c++ - <<<'#include <vector>' 2>/dev/null; then
  expect_error 'without -stdlib=libc++' sheaf++ -stdlib=libc++ -c refused.cpp
fi

# No export that takes a vector is left to the linker.
marked=$(sheaf++ -E -P -D_GLIBCXX_DEBUG -x c++ - <<<'#include <sycl/sycl.hpp>' | grep -o 'error("libsheaf' | wc -l)
exported=$(nm -DC --defined-only "$SHEAF_PREFIX/lib/libsheaf.so" | cut -c 20- | grep -E '^sycl::.*\(.*std::vector' | sort -u | wc -l)
((marked == exported)) || fail "$exported exports take a vector, but $marked have SHEAF_TAKES_VECTOR"
