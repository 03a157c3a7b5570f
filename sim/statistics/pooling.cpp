#include "sim/statistics/pooling.hpp"

#include <algorithm>
#include <numeric>

#include "sim/statistics/confidence.hpp"
#include "sim/statistics/moments.hpp"

namespace peps {
namespace {

// Woodruff's interval: that of the share of values below the percentile, read back through their order.
std::vector<double> of_percentile(std::span<const Observations> trajectories, double level) {
  std::vector<double> all;
  for (const Observations& each : trajectories) all.insert(all.end(), each.kept.begin(), each.kept.end());
  const auto count = static_cast<double>(all.size());
  const auto percentile = [&](double share) {
    if (all.empty()) return undefined;
    const auto place = all.begin() + static_cast<std::ptrdiff_t>(percentile_index(share * count, count));
    std::ranges::nth_element(all, place);
    return *place;
  };
  const double value = percentile(level);
  std::vector<double> influences(trajectories.size());
  for (std::size_t i = 0; i < influences.size(); ++i)
    influences[i] =
        static_cast<double>(std::ranges::count_if(trajectories[i].kept, [&](double x) { return x > value; })) / count;
  const double above = std::accumulate(influences.begin(), influences.end(), 0.0);
  double variance = 0;
  for (std::size_t i = 0; i < influences.size(); ++i) {
    influences[i] -= above * static_cast<double>(trajectories[i].kept.size()) / count;
    variance += influences[i] * influences[i];
  }
  const double reach = half_width(std::sqrt(variance), influences.size(), 0);
  // With too few values beyond it, the percentile could be anywhere.
  const bool is_unknown = std::min(level, 1 - level) <= std::max(reach, 3 / count);
  const double slope =
      reach > 0 ? std::max(percentile(level + reach) - value, value - percentile(level - reach)) / reach : 0;
  for (double& influence : influences)
    influence = std::isinf(value) ? value
                : is_unknown      ? undefined
                                  : value + slope * influence * static_cast<double>(influences.size());
  return influences;
}

}  // namespace

std::vector<double> pseudo_values(std::span<const Observations> trajectories, double level) {
  if (level > 0) return of_percentile(trajectories, level);
  double count = 0;
  double total = 0;
  for (const Observations& each : trajectories) {
    count += each.count;
    total += each.total;
  }
  std::vector<double> values;
  for (const Observations& each : trajectories)
    values.push_back(total / count +
                     (each.total - total / count * each.count) * static_cast<double>(trajectories.size()) / count);
  return values;
}

}  // namespace peps
