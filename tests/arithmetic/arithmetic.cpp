// Complex numbers, native maths, prefetches, and annotated pointers and arguments.
#include "kernels/checked_kernel.hpp"

#include <sycl/ext/oneapi/experimental/annotated_arg/annotated_arg.hpp>
#include <sycl/ext/oneapi/experimental/annotated_usm/alloc_base.hpp>
#include <sycl/ext/oneapi/experimental/complex/complex.hpp>
#include <sycl/ext/oneapi/experimental/prefetch.hpp>

namespace {

namespace oneapi = sycl::ext::oneapi::experimental;
using oneapi::complex;
using oneapi::properties;
using sycl::half;
using test::outcome;

const sycl::nd_range<1> one_group{48, 48};

// The same expressions for Sheaf's numbers and the standard's. C gives special values for the first 18.
constexpr std::size_t expressions = 30, with_special_values = 18;
template <class Z> std::array<Z, expressions> functions_of(Z z, Z w) {
  const auto x = w.real();
  Z changed = z;
  changed *= w, changed += x, changed /= w, changed -= z;
  return {acos(z),    acosh(z),  asin(z),  asinh(z), atan(z), atanh(z), cos(z),  cosh(z), exp(z),
          log(z),     log10(z),  sin(z),   sinh(z),  sqrt(z), tan(z),   tanh(z), proj(z), Z(abs(z), arg(z)),
          Z(norm(z)), z + w,     z - w,    z * w,    z / w,   x / z,    x - z,   z * x,   changed,
          -conj(z),   pow(z, w), pow(z, x)};
}

// Beside a NaN, the sign of an infinity is open.
bool parts_agree(double found, double expected, double other, double tolerance) {
  if (std::isnan(expected)) return std::isnan(found);
  if (std::isinf(expected)) return found == expected || (std::isnan(other) && found == -expected);
  return std::fabs(found - expected) <= tolerance * std::hypot(expected, std::isfinite(other) ? other : 0);
}

// The functions of half are those of float.
TEMPLATE_TEST_CASE("complex functions agree with the standard's, also at infinities", "", half, double) {
  using number = complex<TestType>;
  STATIC_REQUIRE((std::is_trivially_copyable_v<number> && sizeof(number) == 2 * sizeof(TestType)));
  sycl::queue queue = test::queue();
  const std::array parts{0.75F, -1.25F, 0.0F, -0.0F, INFINITY, -INFINITY, NAN};
  const auto first = [=](std::size_t i) { return number(parts[i / parts.size()], parts[i % parts.size()]); };
  const number second(1.5F, -0.25F);
  const double tolerance = 8 * double(std::numeric_limits<TestType>::epsilon());
  for (const auto how : {test::eager, test::recorded}) {
    auto results =
        test::make_shared_vector<std::array<number, expressions>>(queue, parts.size() * parts.size());
    test::run(how, queue, [&] {
      queue.parallel_for(results.size(), [=, out = results.data()](std::size_t i) {
        out[i] = functions_of(first(i), second);
      });
    });
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::complex<double> input = first(i);
      const auto all = functions_of<std::complex<double>>(input, second);
      for (std::size_t index = 0; index < (std::isnormal(abs(input)) ? expressions : with_special_values);
           ++index) {
        const std::complex<double> found = results[i][index], expected = all[index];
        CAPTURE(input, index, found, expected);
        CHECK((parts_agree(found.real(), expected.real(), expected.imag(), tolerance) &&
               parts_agree(found.imag(), expected.imag(), expected.real(), tolerance)));
      }
    }
  }
}

TEST_CASE("a power of complex zero is zero only if the exponent's real part is positive") {
  using number = complex<double>;
  sycl::queue queue = test::queue();
  const std::array<number, 6> exponents{{{2, 0}, {0.5, 1}, {-1, 0}, {-2, 1}, {0, 1}, {0, 0}}};
  auto powers = test::make_shared_vector<number>(queue, exponents.size());
  queue
      .parallel_for(powers.size(),
                    [=, out = powers.data()](std::size_t i) { out[i] = pow(number(), exponents[i]); })
      .wait();
  CHECK((powers[0] == 0.0 && powers[1] == 0.0));
  CHECK((std::isinf(powers[2].real()) && std::isinf(powers[3].real())));
  CHECK(std::isnan(powers[4].real()));
  CHECK(powers[5] == 1.0);
}

TEST_CASE("complex numbers mix with reals, streams and infinities") {
  STATIC_REQUIRE(std::is_same_v<decltype(pow(complex<half>(), 2.0F)), complex<float>>);
  STATIC_REQUIRE(std::is_same_v<decltype(pow(2, complex<float>())), complex<double>>);
  STATIC_REQUIRE((oneapi::real(3) == 3.0 && oneapi::imag(half(3)) == 0 && complex<float>(2) == 2.0F));
  CHECK(oneapi::conj<int>(2) == 2.0);
  CHECK(oneapi::arg(-1.0) == std::acos(-1.0));
  CHECK(oneapi::polar(half(2)) == half(2));
  CHECK(std::isinf((complex<float>(INFINITY, NAN) * complex<float>(1, 1)).real()));
  std::stringstream text;
  complex<half> read;
  text << complex<half>(1.5F, -2);
  CHECK(text.str() == "(1.5,-2)");
  text >> read;
  CHECK(read == complex<half>(1.5F, -2));
}

TEST_CASE("complex numbers work in marrays and group algorithms") {
  sycl::queue queue = test::queue();
  test::check_items(queue, one_group, [](sycl::nd_item<1> item, outcome& expect) {
    using pair = sycl::marray<complex<float>, 2>;
    using reals = sycl::marray<float, 2>;
    const auto rank = static_cast<float>(item.get_local_id(0));
    const pair both(complex<float>(3, 4), complex<float>(rank, 0));
    expect(sycl::all(oneapi::real(both * oneapi::conj(both)) == reals(25, rank * rank)));
    expect(sycl::all(oneapi::polar(reals(rank, 2), 0.0F) == pair(rank, 2.0F)));
    expect(oneapi::abs(oneapi::pow(both, 2.0F) - both * both)[0] < 1e-4F);
    expect(sycl::all(sycl::exclusive_scan_over_group(item.get_group(), both, sycl::plus<>()) ==
                     pair(rank * both[0], rank * (rank - 1) / 2)));

    const complex<half> turn(0, 1), turns[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    expect(sycl::exclusive_scan_over_group(item.get_group(), turn, sycl::multiplies<>()) ==
           turns[item.get_local_id(0) % 4]);
    expect(sycl::reduce_over_group(item.get_group(), complex<double>(1, rank), sycl::plus<>()) ==
           complex<double>(48, 48 * 47 / 2.0));
  });
}

TEST_CASE("native tanh and exp2 are close, for scalars, vecs and marrays") {
  sycl::queue queue = test::queue();
  test::check_items(queue, one_group, [](sycl::nd_item<1> item, outcome& expect) {
    const float x = static_cast<float>(item.get_local_id(0)) / 8 - 3;
    const auto is_close = [](float found, float exact) {
      return sycl::fabs(found - exact) <= 2e-3F * sycl::fabs(exact);
    };
    expect(is_close(oneapi::native::tanh(x), sycl::tanh(x)));
    expect(is_close(oneapi::native::tanh(sycl::half3(0, x, -x))[2], -sycl::tanh(x)));
    expect(is_close(oneapi::native::exp2(half(x)), sycl::exp2(x)));
    expect(is_close(oneapi::native::exp2(sycl::marray<half, 2>(0, -x))[1], sycl::exp2(-x)));
  });
}

TEST_CASE("prefetches take each kind of address, and change nothing") {
  sycl::queue queue = test::queue();
  std::vector<int> numbers(1000, 7);
  sycl::buffer<int> buffer(numbers.data(), numbers.size());
  buffer.set_write_back(false);
  auto shared = test::make_shared_vector<int>(queue, 1000, 7);
  test::check_items(queue, one_group, [in = shared.data()](sycl::nd_item<1> item, outcome& expect) {
    const std::size_t rank = item.get_local_id(0);
    oneapi::prefetch(in + rank);
    oneapi::prefetch(static_cast<void*>(in), 0, properties{oneapi::prefetch_hint_L1_nt});
    oneapi::prefetch(sycl::raw_generic_ptr<const int>(in), 100,
                     properties{oneapi::prefetch_hint_L4, oneapi::prefetch_hint_L2});
    oneapi::joint_prefetch(item.get_group(), in, 1000, properties{oneapi::prefetch_hint_L3});
    oneapi::joint_prefetch(item.get_sub_group(), sycl::global_ptr<void>(in));
    expect(in[rank] == 7);
  });
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor in{buffer, handler};
    handler.parallel_for(one_group, [=](sycl::nd_item<1> item) {
      oneapi::prefetch(in, item.get_local_id(), 2);
      oneapi::joint_prefetch(item.get_group(), in, 0, properties{oneapi::prefetch_hint_L2});
      in[item.get_local_id()] += 1;
    });
  });
  CHECK(sycl::host_accessor{buffer}[47] == 8);
}

TEST_CASE("annotated pointers and arguments stand for what they hold") {
  using oneapi::annotated_arg, oneapi::annotated_ptr, oneapi::alignment, oneapi::unaliased;
  sycl::queue queue = test::queue();
  auto numbers = test::make_shared_vector<int>(queue, 3 * 48, 5);
  const annotated_ptr plain{numbers.data()};
  const annotated_ptr aligned{annotated_ptr{plain, properties{unaliased}}, alignment<16>};
  const annotated_arg address{numbers.data(), alignment<16>, unaliased};
  const annotated_arg three{3};
  const annotated_arg table{std::array{1, 2}};
  using both = decltype(properties{unaliased, alignment<16>});
  STATIC_REQUIRE(std::is_same_v<decltype(aligned), const annotated_ptr<int, both>>);
  STATIC_REQUIRE(std::is_same_v<decltype(address), const annotated_arg<int*, both>>);
  STATIC_REQUIRE((sizeof(aligned) == sizeof(int*) && sizeof(three) == sizeof(int)));
  STATIC_REQUIRE(decltype(aligned)::get_property<oneapi::alignment_key>().value == 16);
  STATIC_REQUIRE(oneapi::is_property_key_of_v<oneapi::unaliased_key, annotated_ptr<int>>);
  test::check_items(queue, one_group, [=](sycl::nd_item<1> item, outcome& expect) {
    auto own = plain + 3 * item.get_local_id(0);
    own[1] = three;
    own[2] = own[1];
    expect((own[2] *= own[1]) == 9 && own[2]++ == 9 && -own[2] == -10);
    expect(*own + three == 8 && 2 * three == 6 && (own[1] << table[1]) == 12);
    expect(*++own == 3 && (own-- - plain) % 3 == 1 && *aligned == 5);
    expect(address[own - plain + 2] == 10 && *address == 5 && address + 1 == aligned.get() + 1);
  });
}

TEST_CASE("annotated allocations have their kind and alignment") {
  using sycl::usm::alloc;
  sycl::queue queue = test::queue();
  const auto check = [&](auto memory, alloc kind, std::size_t bytes) {
    CHECK(sycl::get_pointer_type(memory.get(), queue.get_context()) == kind);
    CHECK(reinterpret_cast<std::uintptr_t>(memory.get()) % bytes == 0);
    oneapi::free(memory, queue);
  };
  const properties wide{oneapi::alignment<4096>};
  STATIC_REQUIRE(
      std::is_same_v<
          decltype(oneapi::malloc_host_annotated(1, queue, wide)),
          oneapi::annotated_ptr<void, decltype(properties{oneapi::usm_kind_host, oneapi::alignment<4096>})>>);
  check(oneapi::malloc_device_annotated<int>(3, queue, wide), alloc::device, 4096);
  check(oneapi::aligned_alloc_shared_annotated<char>(8192, 3, queue.get_device(), queue.get_context(), wide),
        alloc::shared, 8192);
  check(oneapi::aligned_alloc_host_annotated(8, 3, queue.get_context(), wide), alloc::host, 4096);
  check(oneapi::malloc_annotated<double>(3, queue, alloc::shared), alloc::shared, 8);
  check(oneapi::malloc_annotated(3, queue, properties{oneapi::usm_kind_device}), alloc::device, 1);
  CHECK(!oneapi::aligned_alloc_device_annotated(3, 8, queue, wide));
  test::check_error(sycl::errc::invalid, "differs from the property usm_kind", [&] {
    oneapi::malloc_annotated(1, queue, alloc::host, properties{oneapi::usm_kind_device});
  });
  test::check_error(sycl::errc::invalid, "unknown",
                    [&] { oneapi::malloc_annotated(1, queue, alloc::unknown); });
}

} // namespace
