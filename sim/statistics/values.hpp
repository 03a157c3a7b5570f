// Statistics of independent values that are all held, each with its 95% interval. They do not depend on the threads.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "peps/results/solution.hpp"
#include "sim/statistics/moments.hpp"
#include "sim/statistics/sampling.hpp"

namespace peps {

/// Those that are reported of any time.
constexpr std::array<std::pair<const char*, double>, 3> percentiles{{{"p50", 0.5}, {"p95", 0.95}, {"p99", 0.99}}};

class Values {
 public:
  /// There are at least two, and they must outlive it. With `is_constant` they cannot vary, and errors are zero.
  explicit Values(std::span<const double> values, bool is_constant = false);

  [[nodiscard]] Result mean(std::string name) const;
  /// The mean under this name, `sd`, and the percentiles.
  [[nodiscard]] std::vector<Result> summary(std::string name) const;
  /// The share from `low` to `high`.
  [[nodiscard]] Result share(std::string name, double low, double high) const;
  /// The mean amount by which those above `level` exceed it.
  [[nodiscard]] Result excess(std::string name, double level) const;
  /// Its interval is between two order statistics. It has none if the values are too few to reach past it.
  [[nodiscard]] Result quantile(std::string name, double level) const;
  /// Differential, from a histogram. It has no interval.
  [[nodiscard]] Result entropy(std::string name) const;

  /// Points of the distribution function.
  [[nodiscard]] std::vector<std::pair<double, double>> cdf() const;

 private:
  [[nodiscard]] Result deviation() const;
  [[nodiscard]] std::size_t bin_of(double value) const;
  [[nodiscard]] std::array<double, 3> ranked(std::array<std::size_t, 3> ranks) const;
  [[nodiscard]] Result estimate(std::string name, double value, double error) const;

  std::span<const double> values_;
  bool is_constant_;
  double count_;
  double least_ = 0;
  double most_ = 0;
  double bins_per_unit_ = 0;
  Moments moments_;
  std::vector<std::size_t> up_to_bin_;  // How many values are in each bin or an earlier one.
};

/// How many samples to have next, if `count` gave these results and they are not yet precise enough.
std::optional<std::uint64_t> more_samples(std::uint64_t count, std::vector<Result> results,
                                          const SampleOptions& options);

}  // namespace peps
