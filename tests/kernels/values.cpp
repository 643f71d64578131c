// half, bfloat16, vec, swizzles, marray, span and the traits that go with them.
#define SYCL_SIMPLE_SWIZZLES
#include "kernels/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>
#include <string>
#include <unordered_set>

namespace {

using namespace sycl;
using ext::oneapi::bfloat16;
using test::same;

template <typename Expected, typename Actual> constexpr bool is = std::is_same_v<Expected, Actual>;
template <typename T> constexpr bool laid_out(std::size_t size, std::size_t alignment) {
  return sizeof(T) == size && alignof(T) == alignment && std::is_trivially_copyable_v<T> &&
         std::is_standard_layout_v<T>;
}
template <typename T> std::uint16_t bits(T value) { return bit_cast<std::uint16_t>(value); }

static_assert(laid_out<half>(2, 2) && laid_out<bfloat16>(2, 2) && laid_out<half2>(4, 4));
static_assert(laid_out<char3>(4, 4) && laid_out<float3>(16, 16) && laid_out<double16>(128, 64));
static_assert(laid_out<mfloat3>(12, 4) && laid_out<marray<float4, 2>>(32, 16));
static_assert(std::is_trivial_v<half> && std::is_trivial_v<bfloat16> && std::is_trivial_v<float4>);
static_assert(is<vec<std::int8_t, 4>, char4> && is<vec<float, 2>, cl_float2> &&
              is<unsigned long, sycl::ulong>);

static_assert(is<half, decltype(half() * 2)> && is<float, decltype(half() * 2.F)> &&
              is<double, decltype(2. * half())> && is<bfloat16, decltype(bfloat16() * 2.F)>);
static_assert(is<int4, decltype(float4() < 1)> && is<long2, decltype(!double2())> &&
              is<mbool3, decltype(mfloat3() == 1)> && is<uchar2, decltype(uchar2() + uchar2())>);
static_assert(is<float3, decltype(vec(1.F, 2.F, 3.F))> && is<mint2, decltype(marray(1, 2))>);
static_assert(!std::is_constructible_v<float4, float2, float> && !std::is_constructible_v<float4, int4> &&
              !std::is_convertible_v<float, float4> && !std::is_convertible_v<float2, float> &&
              !std::is_invocable_v<std::modulus<>, float2, float2> &&
              !std::is_invocable_v<std::plus<>, float2, int2> &&
              !std::is_invocable_v<std::plus<>, float2, mfloat2>);
static_assert(int4(int2(1, 2), 3, 4).w() == 4 && mint3(1, mint2(2, 3))[2] == 3);

using half_limits = std::numeric_limits<half>;
static_assert(half_limits::max() == 65504 && half_limits::lowest() == -65504 &&
              half_limits::min() == 0x1p-14 && half_limits::denorm_min() == 0x1p-24 &&
              half_limits::epsilon() == 0x1p-10 && half_limits::digits10 == 3 &&
              half_limits::max_digits10 == 5 && half_limits::min_exponent == -13 &&
              half_limits::max_exponent10 == 4 && half_limits::min_exponent10 == -4);
static_assert(std::numeric_limits<bfloat16>::max() == 0x1.fep127 &&
              std::numeric_limits<bfloat16>::epsilon() == 0x1p-7);

struct counted {
  counted(const counted&) = delete;
  ~counted() { ++count; }
  int count;
};

} // namespace

template <> struct sycl::is_device_copyable<counted> : std::true_type {};
static_assert(is_device_copyable_v<const counted[2]> && is_device_copyable_v<std::tuple<int, counted>> &&
              is_device_copyable_v<std::optional<std::pair<counted, half>>> &&
              is_device_copyable_v<std::array<std::string, 0>> &&
              !is_device_copyable_v<std::variant<int, std::string>>);

TEST_CASE("half and bfloat16 round to nearest even, once") {
  test::check_everywhere([](int one) {
    EXPECT(bits(half(one + 0x1p-11F)) == 0x3c00 && bits(half(one + 0x3p-11F)) == 0x3c02);
    EXPECT(bits(half(one + 0x1p-11 + 0x1p-40)) == 0x3c01);
    EXPECT(bits(half(65519 * one)) == 0x7bff && bits(half(65520 * one)) == 0x7c00);
    EXPECT(bits(half(0x1p-24F * one)) == 1 && bits(-half(one - 1)) == 0x8000);
    EXPECT(half(2048 * one) + one == 2048 && half(2048 * one) + 1.F == 2049 && bits(half(one) / 3) == 0x3555);
    EXPECT(bits(bfloat16(one + 0x1p-8F)) == 0x3f80 && bits(bfloat16(one + 0x3p-8F)) == 0x3f82);
    EXPECT(sycl::isnan(bfloat16(bit_cast<float>(0x7f800000 + one))) && half(bfloat16(half(one))) == 1);
    half small = one;
    bfloat16 wide = one;
    EXPECT(small++ == 1 && --small == 1 && (small *= 2.5) == 2.5 && (wide += small) == 3.5 && -wide < small);
    return 0;
  });
}

TEST_CASE("every half converts to float and back, and ties go to the even neighbour") {
  std::vector<std::uint16_t> finite(0x7bff);
  std::iota(finite.begin(), finite.end(), 0);
  const auto failed_lines = test::evaluate(test::every_place(), finite, [](std::uint16_t pattern) {
    const float low = bit_cast<half>(pattern);
    const float high = bit_cast<half>(std::uint16_t(pattern + 1));
    const float tie = (low + high) / 2;
    EXPECT(low == (pattern < 0x400 ? pattern * 0x1p-24F
                                   : std::ldexp(float(pattern % 0x400 + 0x400), pattern / 0x400 - 25)));
    EXPECT(bits(half(-low)) == (pattern | 0x8000) && bits(half(tie)) == pattern + pattern % 2);
    EXPECT(bits(half(tie * (1 - 0x1p-40))) == pattern && bits(half(tie * (1 + 0x1p-40))) == pattern + 1);
    return 0;
  });
  CHECK(*std::max_element(failed_lines.begin(), failed_lines.end()) == 0);
}

TEST_CASE("half and bfloat16 are hashed and streamed by value") {
  CHECK(std::unordered_set<half>{0.F, -0.F, 1.F, 1}.size() == 2);
  std::stringstream text;
  text << half(1.5) << ' ' << bfloat16(-3);
  CHECK(text.str() == "1.5 -3");
  half first;
  bfloat16 second;
  text >> first >> second;
  CHECK((first == 1.5 && second == -3));
}

TEST_CASE("operators work on each element") {
  test::check_everywhere([](int one) {
    int4 v{one, 2, 3, 4};
    EXPECT(same(v * v - 1, {0, 3, 8, 15}) && same(12 / v % 5, {2, 1, 4, 3}) && same(~v & 3, {2, 1, 0, 3}));
    EXPECT(same(v > 2, {0, 0, -1, -1}) && same(!(v - 1), {-1, 0, 0, 0}) && same(v - 2 && 1, {-1, 0, -1, -1}));
    EXPECT(same(v++, {1, 2, 3, 4}) && same(v <<= 1, {4, 6, 8, 10}) && same(v = 7, int4(7)));
    EXPECT(same(uchar2(250, one) + 10, {4, 11}));
    EXPECT(same(half4(one, 2, 3, 4) * half4(0.5) + 1, {1.5, 2, 2.5, 3}) &&
           same(-half3(one) / 4, half3(-0.25)));
    EXPECT(same(vec<bfloat16, 2>(one, 2) * 1.5F, {1.5F, 3}));
    EXPECT((vec<std::byte, 2>(std::byte(one)) | std::byte(2)).y() == std::byte(3));
    const vec<float, 1> single = one;
    EXPECT(float(single + 1) == 2 && static_cast<half>(single) == 1 && same(single + float2(1, 2), {2, 3}));

    marray<int, 20> many(one);
    many[19] = 5;
    EXPECT((many * 2 + many)[19] == 15 && (++many)[0] == 2 && (many > 2)[19] && !(many > 2)[18]);
    EXPECT(same(mhalf2(one, 2) - mhalf2(3, 5), {-2, -3}) && many.end() - many.begin() == 20);
    return 0;
  });
}

TEST_CASE("braces make a vector of any numbers, on the right of an assignment too") {
  test::check_everywhere([](int one) {
    float4 v{one, 2, 3, 4};
    EXPECT(same(v += {one, 1, 2, 2}, {2, 3, 5, 6}) && same(v *= {float2(2, 3), one, 0}, {4, 9, 5, 0}));
    v.zx() -= {one, 2};
    EXPECT(same(v, {2, 9, 4, 0}));
    mint2 pair{one, 2};
    EXPECT(same(pair <<= {one, 2}, {2, 8}));
    EXPECT((vec<float, 1>{one}[0] == 1 && vec<int, 1>{v.y()}[0] == 9 && vec<int, 1>{one}[0] == 1));
    EXPECT((vec<half, 1>{one}[0] == 1 && marray<float, 1>{one}[0] == 1));
    return 0;
  });
}

TEST_CASE("a class derived from vec keeps its operators") {
  struct colour : float3 {
    using float3::float3;
  };
  colour tint(1, 2, 3);
  tint *= 2;
  CHECK(same(tint + tint, {4, 8, 12}));
}

TEST_CASE("swizzles are views") {
  test::check_everywhere([](int one) {
    int4 v{one, 2, 3, 4};
    EXPECT(same<int4>(v.wzyx(), {4, 3, 2, 1}) && same<int3>(v.rrb(), {1, 1, 3}) && v.wzyx().hi().y() == 1);
    EXPECT(same(v.odd() * v.even(), {2, 12}) &&
           same(int8(v.hi(), v, 0, v.swizzle<elem::s0>()).hi() + 0, {3, 4, 0, 1}));
    v.xyzw() = v.yxwz();
    EXPECT(same(v, {2, 1, 4, 3}));
    v = v.wzyx();
    EXPECT(same(v, {3, 4, 1, 2}));
    int4 other(0);
    other.lo() = v.lo();
    other.hi() = {8, 9};
    other.odd() += other.even();
    ++other.xw();
    EXPECT(same(other, {4, 7, 8, 18}) && same(v, {3, 4, 1, 2}));
    const int3 three{one, 2, 3};
    EXPECT(three.hi().x() == 3 && same(three.even() + 0, {1, 3}) &&
           same(three.zy().convert<float>(), {3, 2}));
    return 0;
  });
}

TEST_CASE("vectors are loaded, stored and reinterpreted") {
  test::check_everywhere([](int one) {
    float memory[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    float3 v;
    v.load(one, memory + 1);
    EXPECT(same(v, {4, 5, 6}));
    const auto pointer =
        address_space_cast<access::address_space::private_space, access::decorated::no>(memory);
    v.store(0, pointer);
    v.zx().load(one, pointer);
    v.lo().store(3, memory);
    EXPECT(memory[2] == 6 && memory[3] == 3 && same(v, {3, 5, 6}) && memory[6] == 3 && memory[7] == 5);
    EXPECT(uchar4(one, 2, 3, 4).as<vec<unsigned, 1>>()[0] == 0x04030201 &&
           float2(one).as<int2>().y() == 0x3f800000);
    return 0;
  });
}

namespace {

// The results under rte, rtz, rtp and rtn.
template <typename To, typename From> vec<To, 4> rounded(From value) {
  const vec<From, 1> v = value;
  return {v.template convert<To, rounding_mode::rte>(), v.template convert<To, rounding_mode::rtz>(),
          v.template convert<To, rounding_mode::rtp>(), v.template convert<To, rounding_mode::rtn>()};
}

} // namespace

TEST_CASE("conversions obey their rounding mode") {
  test::check_everywhere([](int one) {
    EXPECT(same(rounded<int>(2.5F * one), {2, 2, 3, 2}) && same(rounded<long>(-3.5 * one), {-4, -3, -3, -4}));
    EXPECT(same(rounded<std::uint8_t>(half(1.75) * one), {2, 1, 2, 1}) &&
           same(rounded<float>(one), float4(1)));
    EXPECT(same(float2(2.75F * one, -2.5F).convert<int>(), {3, -2}));
    EXPECT(same(rounded<float>(one + 0x1p-30), {1, 1, 1 + 0x1p-23, 1}));
    EXPECT(same(rounded<float>(-0x1000003 * one), {-0x1000004, -0x1000002, -0x1000002, -0x1000004}));
    EXPECT(same(rounded<float>(~0UL * one), {0x1p64, 0x1.fffffep63, 0x1p64, 0x1.fffffep63}));
    EXPECT(same(rounded<double>((1L << 53) + one), {0x1p53, 0x1p53, 0x1p53 + 2, 0x1p53}));
    EXPECT(same(rounded<half>(-100000 * one).as<ushort4>(), {0xfc00, 0xfbff, 0xfbff, 0xfc00}));
    EXPECT(same(rounded<half>(-1e-30F * one).as<ushort4>(), {0x8000, 0x8000, 0x8000, 0x8001}));
    EXPECT(same(rounded<bfloat16>(259.F * one), {260, 258, 260, 258}));
    return 0;
  });
}

TEST_CASE("a span views memory") {
  test::check_everywhere([](int one) {
    int numbers[5] = {one, 2, 3, 4, 5};
    const span whole(numbers);
    static_assert(decltype(whole)::extent == 5 && decltype(whole.subspan<1>())::extent == 4);
    const span<const int> tail = whole.subspan(one);
    whole.last<2>()[0] = 9;
    EXPECT(tail.size() == 4 && tail.front() == 2 && tail[2] == 9 && *tail.rbegin() == 5);
    EXPECT(as_bytes(tail.first(2)).size() == 8 && span<int>(numbers, 0).empty());
    return 0;
  });
}
