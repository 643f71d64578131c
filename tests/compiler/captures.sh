#!/usr/bin/env bash
# Captures that do not survive a copy of their bytes: an error if they own memory, and else a warning.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"

cat >captures.cpp <<'SOURCE'
#include <sycl/sycl.hpp>
#include <map>
struct counted { counted() = default; counted(const counted&) {} int value = 0; };
struct labelled { std::string label; int value; };
struct vouched { vouched() = default; vouched(const vouched&) {} int value = 0; };
struct views { sycl::accessor<int> global; sycl::local_accessor<int> tiles[2]; };
struct owner { void operator()() const {} std::vector<int> member; };
struct launcher {
  void by_pointer(sycl::queue& q) { q.single_task([this] { *out = 1; }); }
  void by_copy(sycl::queue& q) { q.single_task([*this] { *out = 1; }); }
  int* out;
};
template <class T> void capture(sycl::queue& q, T value) { q.single_task([fine = value] { (void)fine; }); }
void launch(sycl::queue& q, int* p, int n, counted c, labelled l, sycl::buffer<int> b) {
  q.single_task([p, &n] { *p = n; });
  const auto helper = [&] { return n; };
  q.parallel_for(1, [=](sycl::id<1>) { *p = helper(); });
  q.single_task([=] { *p = c.value; });
  q.single_task([=] { *p = l.value; });
  q.single_task([b] {});
  capture(q, std::tuple<int, std::optional<sycl::half>, std::pair<float, vouched>, sycl::float4>());
  capture(q, std::array<views, 2>());
  capture(q, std::pair<sycl::accessor<int>, std::string_view>());
  capture(q, sycl::ext::oneapi::experimental::dynamic_local_accessor<int>(1));
  q.submit([&](sycl::handler& h) { h.single_task([out = sycl::stream(9, 9, h)] { out << 1; }); });
#ifdef OWNERS
  q.single_task([text = std::string()] {});
  q.parallel_for(sycl::nd_range<1>(1, 1), [table = std::map<int, int>()](sycl::nd_item<1>) {});
  q.single_task([shared = std::make_shared<int>()] {});
  q.single_task([held = std::optional<std::array<std::vector<int>, 2>>()] {});
  const auto inner = [call = std::function<void()>()] {};
  q.parallel_for(1, sycl::reduction(p, sycl::plus<>()), [=](sycl::id<1>, auto&) { inner(); });
  q.single_task(owner{});
#endif
}
template <> struct sycl::is_device_copyable<vouched> : std::true_type {};
SOURCE

check() { sheaf++ -fsyntax-only -fno-caret-diagnostics -ferror-limit=0 captures.cpp "$@"; }

if check -DOWNERS 2>messages; then fail "types that own memory were captured"; fi
sed -En 's/^captures.cpp:([0-9]+):[0-9]+: (warning|error): a kernel captures (.*)/\1 \2 \3/p' messages >found
[[ $(grep -cE ': (warning|error): ' messages) == 12 ]] || fail "unexpected messages: $(<messages)"
while IFS= read -r pattern; do
  grep -qE "^$pattern" found || fail "no line matches '$pattern' in: $(<messages)"
done <<'PATTERNS'
7 error the member 'member' of type 'std::vector<int>', which owns memory and so is not device copyable
9 warning 'this', .* \[-Wsheaf-capture\]$
15 warning 'n' by reference
16 warning 'n' by reference
18 warning 'c' of type 'counted', which is not device copyable
19 warning 'l' of type 'labelled'
20 warning 'b' of type 'sycl::buffer<int>'
27 error 'text'
28 error 'table'
29 error 'shared'
30 error 'held'
31 error 'call'
PATTERNS

expect_error "error: a kernel captures 'this'" check -Werror
expect_output "warning: a kernel captures 'this'" check -Werror -Wno-error=sheaf-capture
expect_no_output captures check -Werror -Wno-sheaf-capture
expect_error "unknown warning in '-Wno-sheaf-captures'" check -Wno-sheaf-captures
