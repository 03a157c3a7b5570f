#include "sim/statistics/values.hpp"

#include <numeric>

#include "peps/kernels/vector.hpp"
#include "sim/statistics/confidence.hpp"

namespace peps {
namespace {

constexpr std::size_t bins = 1024;

// Adds up `Count` terms of each value. Separate sums for neighbouring values let the compiler use vector lanes.
template <std::size_t Count, class Terms>
Sums<Count> add_up(std::span<const double> values, const Terms& terms) {
  return reduce_chunks(values.size(), [&](Chunk chunk) {
    std::array<Sums<Count>, 4> sums{};
    std::size_t i = chunk.first;
    for (; i + sums.size() <= chunk.last; i += sums.size()) {
      for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += Sums<Count>{terms(values[i + j])};
    }
    for (; i < chunk.last; ++i) sums[0] += Sums<Count>{terms(values[i])};
    return (sums[0] += sums[1]) += (sums[2] += sums[3]);
  });
}

struct Extremes {
  double least = infinity;
  double most = -infinity;

  Extremes& operator+=(const Extremes& other) {
    return *this = {std::min(least, other.least), std::max(most, other.most)};
  }
};

}  // namespace

Values::Values(std::span<const double> values, bool is_constant)
    : values_(values), is_constant_(is_constant), count_(static_cast<double>(values.size())), up_to_bin_(bins) {
  const Extremes extremes = reduce_chunks(values.size(), [&](Chunk chunk) {
    Extremes found;
    for (std::size_t i = chunk.first; i < chunk.last; ++i) found += {values[i], values[i]};
    return found;
  });
  std::tie(least_, most_) = std::pair(extremes.least, extremes.most);
  bins_per_unit_ = most_ - least_ > 1e-300 ? bins / (most_ - least_) : 0;
  const double mean =
      least_ + add_up<1>(values, [least = least_](double x) { return std::array{x - least}; })[0] / count_;
  moments_ = {mean, count_, add_up<4>(values, [mean](double x) { return Moments::powers(x - mean); })};
  std::vector<std::array<std::uint32_t, bins>> counts(values.size() / batch_size + 1);
  for_each_chunk(values.size(), [&](Chunk chunk) {
    for (std::size_t i = chunk.first; i < chunk.last; ++i) ++counts[chunk.first / batch_size][bin_of(values[i])];
  });
  for (const auto& part : counts) std::ranges::transform(up_to_bin_, part, up_to_bin_.begin(), std::plus());
  std::partial_sum(up_to_bin_.begin(), up_to_bin_.end(), up_to_bin_.begin());
}

std::size_t Values::bin_of(double value) const {
  const double position = (value - least_) * bins_per_unit_;
  return static_cast<int>(position < bins - 1 ? position : bins - 1);
}

Result Values::estimate(std::string name, double value, double error) const {
  return Result::unproved(std::move(name), value, is_constant_ ? 0 : error);
}

Result Values::mean(std::string name) const {
  const double lopsidedness = moments_.second() > 0 ? moments_.third() / moments_.second() : moments_.origin;
  return estimate(
      std::move(name), moments_.origin,
      half_width(moments_.deviation() / std::sqrt(count_), values_.size(), lopsided_shift(lopsidedness, count_)));
}

std::vector<Result> Values::summary(std::string name) const {
  std::vector<Result> results{mean(std::move(name)), deviation()};
  for (const auto& [called, level] : percentiles) results.push_back(quantile(called, level));
  return results;
}

Result Values::deviation() const {
  const double deviation = moments_.deviation();
  if (deviation == 0) return estimate("sd", 0, moments_.origin * std::sqrt(2 * lopsided_shift(1, count_)));
  const double spread =
      std::sqrt((moments_.fourth() - moments_.second() * moments_.second() * (count_ - 3) / (count_ - 1)) / count_);
  return estimate("sd", deviation, half_width(spread / (2 * deviation), values_.size(), 0));
}

Result Values::share(std::string name, double low, double high) const {
  const double p =
      add_up<1>(values_, [=](double x) { return std::array{((low <= x) & (x <= high)) ? 1.0 : 0.0}; })[0] / count_;
  return estimate(std::move(name), p,
                  half_width(std::sqrt(p * (1 - p) / count_), values_.size(), lopsided_shift(1 - 2 * p, count_)));
}

Result Values::excess(std::string name, double level) const {
  const std::array<double, 3> sums = add_up<3>(values_, [=](double x) {
    const double over = std::max(x - level, 0.0);
    return std::array{over > 0 ? 1.0 : 0.0, over, over * over};
  });
  const auto [count, total, squares] = sums;
  if (count < 2) return estimate(std::move(name), total, undefined);
  const double variance = std::max(0.0, squares - total * total / count) / (count - 1);
  return estimate(std::move(name), total / count,
                  half_width(std::sqrt(variance / count), static_cast<std::uint64_t>(count), 0));
}

// Only the bins that hold these ranks, which are in order, are searched.
std::array<double, 3> Values::ranked(std::array<std::size_t, 3> ranks) const {
  const std::size_t first = std::ranges::upper_bound(up_to_bin_, ranks.front()) - up_to_bin_.begin();
  const std::size_t last = std::ranges::upper_bound(up_to_bin_, ranks.back()) - up_to_bin_.begin();
  std::vector<std::vector<double>> parts(values_.size() / batch_size + 1);
  for_each_chunk(values_.size(), [&](Chunk chunk) {
    for (const double value : values_.subspan(chunk.first, chunk.last - chunk.first)) {
      if (bin_of(value) - first <= last - first) [[unlikely]]
        parts[chunk.first / batch_size].push_back(double{value});
    }
  });
  std::vector<double> near;
  for (const std::vector<double>& part : parts) near.insert(near.end(), part.begin(), part.end());
  std::array<double, 3> found{};
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const auto place = near.begin() + static_cast<std::ptrdiff_t>(ranks[i] - (first == 0 ? 0 : up_to_bin_[first - 1]));
    std::ranges::nth_element(near, place);
    found[i] = *place;
  }
  return found;
}

Result Values::quantile(std::string name, double level) const {
  const double middle = count_ * level;
  const double reach = 1.96 * std::sqrt(middle * (1 - level)) + 0.5;
  const auto rank = [&](double position) { return percentile_index(position, count_); };
  const auto [low, value, high] = ranked({rank(middle - reach), rank(middle), rank(middle + reach)});
  if (!std::isfinite(value)) return estimate(std::move(name), value, low == value ? 0 : undefined);
  const bool is_covered = middle - reach >= 0 && middle + reach <= count_ && high < infinity;
  return estimate(std::move(name), value, is_covered ? std::max(value - low, high - value) : undefined);
}

Result Values::entropy(std::string name) const {
  const std::size_t stride =
      std::bit_floor(std::max<std::size_t>(1, bins / static_cast<std::size_t>(4 * std::cbrt(count_))));
  double entropy = 0;
  for (std::size_t end = stride, before = 0; end <= bins; end += stride) {
    const double p = static_cast<double>(up_to_bin_[end - 1] - before) / count_;
    before = up_to_bin_[end - 1];
    if (p > 0) entropy -= p * std::log(p * bins / static_cast<double>(stride) / (most_ - least_));
  }
  return estimate(std::move(name), entropy, undefined);
}

std::vector<std::pair<double, double>> Values::cdf() const {
  std::vector<std::pair<double, double>> points{{least_, 0}};
  for (std::size_t bin = 0; bin < bins; ++bin)
    points.emplace_back(least_ + (most_ - least_) * static_cast<double>(bin + 1) / bins,
                        static_cast<double>(up_to_bin_[bin]) / count_);
  return points;
}

// No count makes the interval of a deviation of zero small beside it.
std::optional<std::uint64_t> more_samples(std::uint64_t count, std::vector<Result> results,
                                          const SampleOptions& options) {
  std::erase_if(results, [](const Result& result) { return result.name == "sd" && result.value == 0; });
  const double excess = options.precision ? excess_of(results, *options.precision) : 0;
  return excess > 1 ? std::optional(SampleOptions::grow(count, excess)) : std::nullopt;
}

}  // namespace peps
