// Each law's variates fit its distribution function, which in turn fits closed forms.
#include "sim/random/variates.hpp"

#include <algorithm>
#include <numbers>

#include "sim/statistics/values.hpp"
#include "statistics.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

const std::vector<std::string> continuous_laws{
    "exponential",         "erlang(k=3)",      "gamma(cv=0.3)",          "gamma(cv=2)",
    "gamma(cv=0.001)",     "gamma(shape=1.1)", "hyperexponential(cv=3)", "lognormal(cv=1)",
    "normal(cv=0.2)",      "normal(cv=1.5)",   "uniform(1, 4)",          "triangular(1, 2, 5)",
    "triangular(0, 0, 1)", "pert(1, 2, 6)",    "uncertainty(1.1)"};

std::vector<double> draw(const Shape& shape, std::size_t count) {
  std::vector<double> values(count);
  Variates(shape, {1, Purpose::duration}).fill(values);
  return values;
}

TEST(Laws, HaveTheirClosedForms) {
  const auto expect = [](const std::string& text, double mean, double variance, double time, double chance) {
    const Law law = parse_law(text);
    EXPECT_NEAR(law.mean, mean, 1e-12) << text;
    EXPECT_NEAR(law.variance(), variance, 1e-6) << text;
    EXPECT_NEAR(law.shape.cdf(time / mean), chance, 1e-6) << text;
  };
  expect("2.5", 2.5, 0, 2.4, 0);
  expect("Exponential(rate = 4)", 0.25, 0.0625, 0.25, 1 - std::exp(-1));
  expect("erlang(k=2, mean=2)", 2, 2, 1, 1 - 2 * std::exp(-1));
  expect("gamma(mean=2, sd=2)", 2, 4, 2, 1 - std::exp(-1));
  expect("lognormal(cv=1, mean=2)", 2, 4, std::numbers::sqrt2, 0.5);
  expect("normal(mean=10, sd=1)", 10, 1, 11, 0.8413447);
  expect("uniform(1, 4)", 2.5, 0.75, 2, 1.0 / 3);
  expect("triangular(1; 2,5; 4)", 2.5, 0.375, 2.5, 0.5);
  expect("pert(0, 1, 2)", 1, 1.0 / 7, 1, 0.5);
  expect("uncertainty(level=8, mean=3)", 3, 49 * 5.0 / 196, 4.5, 57.0 / 64);
  expect("empirical(1, 2, 6)", 3, 14.0 / 3, 2.5, 2.0 / 3);
  EXPECT_NEAR(parse_law("hyperexponential(cv=2)").variance(), 4, 1e-12);
}

TEST(Laws, AreFixedOrNormalWhenVeryNarrow) {
  for (const char* const text : {"erlang(k=1e40)", "uniform(0.3, 0.30000000000000004)", "empirical(1, 1.0000001)"})
    EXPECT_TRUE(parse_law(text).is_fixed()) << text;
  EXPECT_NEAR(parse_law("gamma(cv=2e-5)").shape.cdf(1 + 2e-5), 0.8413447, 1e-6);
}

TEST(Laws, RefuseWhatMakesNoSense) {
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{"gama(cv=1)", "'gamma'"},
                                                        {"gamma", "needs 'cv'"},
                                                        {"gamma(0.3)", "named"},
                                                        {"gamma(cv=1, shape=2)", "only one"},
                                                        {"erlang(2.5)", "whole"},
                                                        {"pert(3, 2, 1)", "rising"},
                                                        {"fixed(-1)", "-1"},
                                                        {"normal(cv=x)", "'x'"},
                                                        {"uniform(cv=1)", "negative"}}) {
    EXPECT_TRUE(throws<InputError>([&text = text] { parse_law(text); }, {cause})) << text;
  }
}

TEST(Variates, FitTheirLawsTailsIncludedInLargeNumbers) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  std::vector<double> edges{0, 1e-5, 1e-4, 1e-3, 1e-2, 0.99, 0.999, 0.9999, 0.99999, 1};
  for (int i = 1; i < 20; ++i) edges.push_back(i / 20.0);
  std::ranges::sort(edges);
  std::vector<double> widths;
  for (std::size_t i = 1; i < edges.size(); ++i) widths.push_back(edges[i] - edges[i - 1]);
  for (const std::string& text : continuous_laws) {
    const Shape shape = parse_law(text).shape;
    std::vector<double> limits;
    for (const double edge : std::span(edges).subspan(1, edges.size() - 2)) {
      double limit = 1e-30;
      for (double step = 256; step > 1e-13; step /= 2)
        limit *= shape.cdf(limit * std::exp2(step)) < edge ? std::exp2(step) : 1;
      limits.push_back(limit);
    }
    const std::vector<double> values = draw(shape, 4'000'000);
    std::vector<double> counts(widths.size());
    for (const double value : values) ++counts[std::ranges::lower_bound(limits, value) - limits.begin()];
    EXPECT_GT(fit(counts, widths), 1e-3) << text;
    EXPECT_TRUE(estimates(Values(values).mean("mean"), 1, 0.01)) << text;
    EXPECT_TRUE(estimates(Values(values).summary("mean")[1], std::sqrt(shape.variance()), 0.01)) << text;
    for (const std::size_t lag : {1, 32, 64}) {
      double covariance = 0;
      for (std::size_t i = lag; i < values.size(); ++i) covariance += (values[i] - 1) * (values[i - lag] - 1);
      EXPECT_LT(std::abs(covariance) / shape.variance(), 4 * std::sqrt(values.size())) << text;
    }
  }
}

TEST(Variates, AreTheSameOneByOneAndTakeEachObservationEqually) {
  for (const std::string& text : continuous_laws) {
    Variates single(parse_law(text).shape, {1, Purpose::duration});
    for (const double value : draw(parse_law(text).shape, 500)) ASSERT_EQ(single.next(), value) << text;
  }
  std::vector<double> counts(7);
  for (const double value : draw(parse_law("empirical(1, 2, 2, 6, 4)").shape, 10'000))
    ++counts.at(std::lround(3 * value));
  EXPECT_GT(fit(counts, std::array{0.0, 0.2, 0.4, 0.0, 0.2, 0.0, 0.2}), 1e-3);
}

TEST(Values, CoverTheTruthOverALargeNumberOfRuns) {
  const std::vector<double> all = draw(parse_law("exponential").shape, 2'000'000);
  const std::array truths{1.0, 1.0, std::log(20), 1 - std::exp(-3), 1.0};
  std::array<int, truths.size()> covered{};
  for (std::size_t run = 0; run < 1000; ++run) {
    const Values values({&all[2000 * run], 2000});
    const std::array found{values.mean(""), values.summary("")[1], values.quantile("", 0.95), values.share("", 0, 3),
                           values.excess("", 1)};
    for (std::size_t i = 0; i < truths.size(); ++i)
      covered[i] += std::abs(found[i].value - truths[i]) <= found[i].error ? 1 : 0;
  }
  for (const int count : covered) EXPECT_TRUE(count >= 930 && count <= 990) << count;
  EXPECT_NEAR(Values(all).entropy("").value, 1, 0.01);
  EXPECT_TRUE(std::isnan(Values(std::span(all).first(100)).quantile("", 0.99).error));
}

}  // namespace
}  // namespace peps::test
