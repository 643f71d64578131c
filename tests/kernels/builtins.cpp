// The built-in functions' shapes, second results and special cases; accuracy.cpp measures their errors.
#include "kernels/evaluate.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

namespace {

using namespace sycl;
using ext::oneapi::bfloat16;
using test::same;

bool close(float actual, float expected) {
  return std::fabs(actual - expected) <= 1e-4F * std::fabs(expected);
}
bool identical(float actual, float expected) { return bit_cast<int>(actual) == bit_cast<int>(expected); }

} // namespace

TEST_CASE("unqualified calls are not ambiguous beside the standard library") {
  test::check_everywhere([](int one) {
    const float x = 4.F * one;
    const double y = 9. * one;
    static_assert(std::is_same_v<decltype(sqrt(x)), float> &&
                  std::is_same_v<decltype(sycl::pow(x, 2)), float>);
    EXPECT(sqrt(x) == 2 && sqrt(y) == 3 && sqrt(one) == 1 && abs(-0.5F * one) == 0.5F && min(x, 1.F) == 1);
    EXPECT(close(sycl::pow(x, 2), 16) && sycl::fmax(y, 10) == 10 && exp10(0. * one) == 1);
    using namespace std;
    EXPECT(sqrt(x) == 2 && sqrt(half(x)) == 2 && fabs(-y) == 9 && abs(-one) == 1 && !isnan(x) &&
           fma(x, x, x) == 20);
    EXPECT(min(one, 2) == 1 && max(x, 5.F) == 5 && clamp(y, 0., 1.) == 1 && ldexp(x, one) == 8);
    const float2 v{x, 3};
    EXPECT(same(min(v, float2(3.5F)), {3.5F, 3}) && same(clamp(v, v * 0, v - 1), {3, 2}) &&
           distance(v, v * 2) == 5);
    double whole = 0;
    EXPECT(modf(y + 0.5, &whole) == 0.5 && whole == 9);
    return 0;
  });
}

TEST_CASE("maths functions take vec, swizzles, marray and bfloat16") {
  test::check_everywhere([](int one) {
    const float4 v{one, 4, 9, 16};
    EXPECT(same(sqrt(v), {1, 2, 3, 4}) && same(fmax(v.lo(), v.odd() - 13), {1, 4}) &&
           same(fmin(v.hi(), 10), {9, 10}));
    EXPECT(same(ilogb(v), {0, 2, 3, 4}) && same(ldexp(v.lo(), int2(1, -1)), {2, 2}) &&
           same(ldexp(v, 1), v + v));
    EXPECT(same(floor(mdouble3(one * 1.5, -1.5, 0)), {1, -2, 0}) && same(fabs(half3(-one)), half3(1)));
    EXPECT(same(fma(half4(one, 2, 3, 4), half4(2), half4(0.5)), {2.5, 4.5, 6.5, 8.5}));
    EXPECT(same(mad(half2(one, 2), half2(2), half2(1)), {3, 5}));
    EXPECT(same(maxmag(float2(-3 * one, -2), float2(2)), {-3, 2}) &&
           same(minmag(float2(-3 * one, -2), float2(2)), {2, -2}));
    EXPECT(all(isnan(sycl::nan(uint2(one)))) && sycl::isnan(sycl::nan(std::uint16_t(one))));
    EXPECT(nextafter(half(one), half(2)) == 1 + 0x1p-10 && nextafter(0.F * one, -1.F) == -0x1p-149F);
    namespace extension = ext::oneapi::experimental;
    static_assert(std::is_same_v<decltype(extension::sqrt(bfloat16())), bfloat16>);
    EXPECT(extension::sqrt(bfloat16(9 * one)) == 3 &&
           extension::fmax(vec<bfloat16, 2>(one, 5), vec<bfloat16, 2>(2)).x() == 2);
    return 0;
  });
}

TEST_CASE("second results go through raw pointers and multi_ptr") {
  test::check_everywhere([](int one) {
    float whole = 0;
    int number = 0;
    const auto pointer =
        address_space_cast<access::address_space::private_space, access::decorated::yes>(&whole);
    EXPECT(fract(-1.25F * one, pointer) == 0.75F && whole == -2);
    EXPECT(fract(-1e-30F * one, &whole) == 0x1.fffffep-1F && identical(fract(-INFINITY * one, &whole), -0.F));
    EXPECT(close(sycl::sincos(1.F * one, pointer), 0.841471F) && close(whole, 0.540302F));
    EXPECT(sycl::remquo(-1001.F * one, 4.F, &number) == -1 && number == -(250 % 128));
    EXPECT(close(sycl::lgamma_r(-0.5F * one, &number), 1.265512F) && number == -1);
    EXPECT(close(sycl::lgamma_r(-1.5F * one, &number), 0.860047F) && number == 1);
    int2 exponents;
    mhalf2 wholes;
    EXPECT(same(frexp(double2(8 * one, 0.75), &exponents), {0.5, 0.75}) && same(exponents, {4, 0}));
    EXPECT(same(modf(mhalf2(2.5 * one, -1.25), &wholes), {0.5, -0.25}) && same(wholes, {2, -1}));
    return 0;
  });
}

TEST_CASE("native functions are close on ordinary arguments") {
  test::check_everywhere([](int one) {
    const float x = 2.F * one;
    EXPECT(close(native::sin(x), 0.909297F) && close(native::cos(x), -0.416147F) &&
           close(native::tan(x), -2.18504F));
    EXPECT(close(native::exp(x), 7.389056F) && close(native::exp2(x), 4) && close(native::exp10(x), 100));
    EXPECT(close(native::log(x), 0.693147F) && close(native::log2(x), 1) &&
           close(native::log10(x), 0.30103F));
    EXPECT(close(native::sqrt(x), 1.414214F) && native::sqrt(x - 2) == 0 &&
           close(native::rsqrt(x), 0.707107F));
    EXPECT(close(native::recip(x), 0.5F) && close(native::powr(x, 3), 8));
    EXPECT(close(native::divide(float2(3), float2(x)).y(), 1.5F));
    return 0;
  });
}

TEMPLATE_TEST_CASE("integer functions are right at the ends of the range", "", std::int8_t, std::uint16_t,
                   int, unsigned, long, unsigned long long) {
  using integer = TestType;
  test::check_everywhere([](int seed) {
    constexpr int width = 8 * sizeof(integer);
    constexpr bool is_signed = std::is_signed_v<integer>;
    const integer one = seed;
    const integer zero = seed - 1;
    const integer two = 2 * seed;
    const integer top = std::numeric_limits<integer>::max() * one;
    const integer bottom = std::numeric_limits<integer>::min() * one;
    const integer ones = ~zero;
    const integer high_bit = is_signed ? bottom : top / 2 + 1;
    EXPECT(add_sat(top, one) == top && add_sat(one, one) == 2 &&
           (!is_signed || add_sat(bottom, ones) == bottom));
    EXPECT(sub_sat(bottom, one) == bottom && sub_sat(two, one) == 1 &&
           (!is_signed || sub_sat(top, ones) == top));
    EXPECT(mad_sat(top, top, top) == top && mad_sat(bottom, two, zero) == bottom &&
           mad_sat(two, two, one) == 5);
    EXPECT(hadd(top, top) == top && hadd(one, two) == 1 && rhadd(one, two) == 2 &&
           rhadd(bottom, bottom) == bottom);
    EXPECT(mul_hi(top, top) == (is_signed ? top / 2 : top - 1) &&
           mad_hi(ones, two, two) == (is_signed ? 1 : 3));
    EXPECT(clz(zero) == width && clz(one) == width - 1 && clz(ones) == 0);
    EXPECT(ctz(zero) == width && ctz(high_bit) == width - 1 && sycl::popcount(ones) == width);
    EXPECT(rotate(high_bit, two) == 2 && rotate(one, ones) == high_bit && rotate(top, zero) == top);
    EXPECT(abs_diff(one, top) == top - 1 && sycl::abs(ones) == (is_signed ? 1 : top));
    EXPECT(same(clamp(vec<integer, 2>(bottom, top), one, two), {1, 2}) &&
           bitselect(top, zero, one) == top - 1);
    return 0;
  });
}

TEST_CASE("common, geometric and relational functions") {
  test::check_everywhere([](int one) {
    EXPECT(mul24(-3 * one, 5) == -15 && mad24(3U * one, 5U, 1U) == 16);
    EXPECT(upsample(std::int8_t(-one), std::uint8_t(2)) == -254 &&
           upsample(uint2(one), uint2(2)).y() == 0x100000002);

    const float3 v{3 * one, 4, 0};
    EXPECT(same(mix(v, v * 3, 0.5F), v * 2) && same(step(4, v), {0, 1, 0}) &&
           same(smoothstep(2, 4, v), {0.5, 1, 0}));
    EXPECT(sign(-2. * one) == -1 && identical(sign(-0.F * one), -0.F) && sign(NAN * one) == 0);

    EXPECT(dot(v, v) == 25 && length(v.lo()) == 5 && length(-2. * one) == 2 && distance(v, v * 3) == 10);
    EXPECT(close(length(v * 1e30F), 5e30F) && close(length(v * 1e-30F), 5e-30F) &&
           length(half2(300 * one, 400)) == 500);
    EXPECT(close(normalize(v * 1e-30F).x(), 0.6F) && same(normalize(v * 0), float3(0)));
    EXPECT(same(normalize(float2(-INFINITY * one, 5)), {-1, 0}));
    EXPECT(same(cross(mfloat4(one, 2, 3, 9), mfloat4(4, 5, 6, 9)), {-3, 6, -3, 0}));
    EXPECT(close(fast_length(v), 5) && close(fast_distance(v, -v), 10) && close(fast_normalize(v).y(), 0.8F));

    const half4 odd{NAN * one, INFINITY, 0x1p-20, -1};
    EXPECT(same(isnan(odd), {-1, 0, 0, 0}) && same(isfinite(odd), {0, 0, -1, -1}) &&
           same(isinf(odd), {0, -1, 0, 0}));
    EXPECT(same(isnormal(odd), {0, 0, 0, -1}) && same(signbit(odd.hi()), {0, -1}));
    EXPECT(same(isnotequal(odd, odd), isunordered(odd, odd)) && same(isequal(odd, odd), isordered(odd, odd)));
    EXPECT(same(islessgreater(odd, half4(-1)), {0, -1, -1, 0}) &&
           same(isless(mfloat2(one, 3), mfloat2(2)), {true, false}));
    EXPECT(!sycl::any(int2(one, INT_MAX)) && sycl::any(int2(one, -1)) && !all(int2(one, -1)) && all(-one));
    EXPECT(same(select(v, -v, uint3(one, 0x80000000, 0)), {3, -4, 0}) && sycl::select(1.F, 2.F, one) == 2);
    EXPECT(same(select(mint2(1), mint2(2), mbool2(one == 1, false)), {2, 1}));
    EXPECT(bitselect(2.F * one, -1.F, -0.F) == -2);
    return 0;
  });
}

TEST_CASE("dot_acc takes each word's bytes with its sign, and wraps") {
  test::check_everywhere([](int one) {
    using sycl::ext::oneapi::dot_acc;
    const unsigned a = 0xff800203U * one;
    const unsigned b = 0xfe017f04U * one;
    EXPECT(dot_acc(a, b, 10) == 10 + 12 + 254 + 128 + 255 * 254);
    EXPECT(dot_acc(static_cast<int>(a), b, 10) == 10 + 12 + 254 - 128 - 254);
    EXPECT(dot_acc(a, static_cast<int>(b), 10) == 10 + 12 + 254 + 128 - 510);
    EXPECT(dot_acc(static_cast<int>(a), static_cast<int>(b), 10) == 10 + 12 + 254 - 128 + 2);
    EXPECT(dot_acc(one, one, INT32_MAX) == INT32_MIN);
    EXPECT(dot_acc(sycl::vec<std::int8_t, 4>(-one, 2, 3, 4), sycl::vec<std::uint8_t, 4>(200, 1, 1, 2), 0) ==
           -187);
    return 0;
  });
}
