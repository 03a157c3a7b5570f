#include "statistics.hpp"

#include <boost/math/special_functions/gamma.hpp>
#include <numeric>

namespace peps::test {

double fit(std::span<const double> counts, std::span<const double> probabilities) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  std::vector<std::pair<double, double>> cells{{0, 0}};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (probabilities[i] == 0 && counts[i] > 0) return 0;
    if (cells.back().second >= 10) cells.emplace_back(0, 0);
    cells.back() = {cells.back().first + counts[i], cells.back().second + total * probabilities[i]};
  }
  if (cells.size() > 1 && cells.back().second < 10) {
    cells[0] = {cells[0].first + cells.back().first, cells[0].second + cells.back().second};
    cells.pop_back();
  }
  double statistic = 0;
  for (const auto& [seen, expected] : cells) statistic += (seen - expected) * (seen - expected) / expected;
  return cells.size() == 1 ? 1 : boost::math::gamma_q(static_cast<double>(cells.size() - 1) / 2, statistic / 2);
}

testing::AssertionResult estimates(const Result& result, double truth, double share, double widths) {
  if (result.value == truth || (std::abs(result.value - truth) <= widths * result.error + 1e-9 * std::abs(truth) &&
                                (share == infinity || result.error <= share * std::abs(truth)))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << result.name << " = " << result.value << " +- " << result.error << ", true "
                                     << truth;
}

}  // namespace peps::test
