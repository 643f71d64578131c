// Parts of the standard library whose source holds what no device can run, though their work needs none of
// it.
#include "kernels/evaluate.hpp"

#include <cmath>
#include <optional>
#include <random>
#include <variant>

namespace {

// `function(1)` gives an array of doubles, which must be the host's but for the rounding of libm.
template <class Function> void check_like_host(Function function) {
  const auto expected = function(1);
  for (const test::place where : {test::in_kernel, test::in_graph}) {
    const auto found = test::evaluate(where, std::vector{1}, function)[0];
    for (std::size_t i = 0; i < expected.size(); ++i) {
      CAPTURE(i, found[i], expected[i]);
      CHECK(std::abs(found[i] - expected[i]) <= 1e-5 * std::abs(expected[i]));
    }
  }
}

template <class Engine, class... Distributions> auto draw(Engine engine, Distributions... distributions) {
  return std::array{static_cast<double>(distributions(engine))...};
}

int twice(int x) { return 2 * x; }
int negated(int x) { return -x; }
int countdown(int x);

struct command {
  const char* name;
  int (*run)(int);
  const command* next;
};
constexpr command last{"negate", negated, nullptr};
constexpr command commands[] = {{"double", twice, &last}, {"count", countdown, &last}};
int countdown(int x) { return x == 0 ? 100 : commands[x % 2].run(x - 1) + 1; }

} // namespace

TEST_CASE("the distributions of <random>") {
  check_like_host([](int one) {
    return draw(std::minstd_rand(one * 4711), std::uniform_real_distribution<float>(-2, 3),
                std::normal_distribution<double>(1, 2), std::bernoulli_distribution(0.9),
                std::exponential_distribution<float>(2), std::geometric_distribution<int>(0.01),
                std::cauchy_distribution<double>(), std::weibull_distribution<float>(),
                std::uniform_int_distribution<long>(0, 1L << 40));
  });
  check_like_host([](int one) { return draw(std::mt19937(one), std::uniform_real_distribution<double>()); });
  check_like_host([](int one) { return draw(std::mt19937_64(one), std::lognormal_distribution<float>()); });
  check_like_host(
      [](int one) { return draw(std::ranlux24_base(one), std::extreme_value_distribution<double>()); });
}

TEST_CASE("the special functions, and long double constants") {
  check_like_host([](int one) {
    const double x = 0.4 * one;
    return std::array<double, 8>{std::cyl_bessel_k(2.0, x),
                                 std::sph_legendre(3, one, x),
                                 std::assoc_laguerre(3, one, x),
                                 std::ellint_2(x, x),
                                 std::expint(x),
                                 std::betaf(float(x), 2),
                                 std::hermite(4, x),
                                 x * double(std::acos(-1.0L) / std::sqrt(2.0L))};
  });
}

TEST_CASE("calls through constant tables") {
  test::check_everywhere([](int one) {
    using number = std::variant<char, int, double>;
    const number numbers[] = {'a', 7, 0.5};
    const auto add = [](auto... terms) { return double((terms + ...)); };
    EXPECT(std::visit(add, numbers[one], numbers[one + 1]) == 7.5);
    EXPECT(std::visit([&](auto a, auto) { return a + std::visit(add, numbers[one], numbers[one]); },
                      numbers[one - 1], numbers[one]) == 'a' + 14);

    int (*steps[])(int) = {twice, negated, [](int x) { return x * x; }};
    steps[one - 1] = negated;
    EXPECT(steps[2 * one](5) == 25 && steps[0](5) == -5 && (one > 0 ? twice : negated)(4) == 8);
    int value = 3;
    for (const command* step = &commands[one]; step != nullptr; step = step->next) value = step->run(value);
    EXPECT(value == -4 && commands[one].name[1] == 'o');
    return 0;
  });
}

TEST_CASE("checked access works, and its failure is that of an assertion") {
  test::check_everywhere([](int one) {
    const auto maybe = one == 1 ? std::optional(4) : std::nullopt;
    const auto either = one == 1 ? std::variant<int, float>(2.0F) : 1;
    EXPECT(std::array{5, 6}.at(one) == 6 && maybe.value() == 4 && std::get<float>(either) == 2);
    return 0;
  });
  // After a failed assertion a GPU takes no more work from the process.
  if (test::device().is_cpu())
    CHECK_THROWS_AS(
        test::evaluate(test::in_kernel, std::vector{2}, [](int two) { return std::array{5, 6}.at(two); }),
        sycl::exception);
}
