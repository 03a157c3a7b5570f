#include "sim/statistics/tally.hpp"

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include "peps/model/evaluator.hpp"
#include "peps/results/undefined_results.hpp"
#include "sim/statistics/pulse.hpp"

namespace peps {

Tally::Tally(const std::vector<Interval>& ranges) : sums_(groups * ranges.size()) {
  for (const Interval range : ranges) columns_.push_back({range});
}

void Tally::extend(std::uint64_t total, std::uint64_t run, Pulse& pulse, const Draw& draw) {
  constexpr std::uint64_t held_values = 1U << 20U;
  const std::size_t width = columns_.size();
  run = std::min(run, std::max<std::uint64_t>(held_values / (width + 1), 1));
  const std::uint64_t runs =
      std::max<std::uint64_t>(held_values / (run * width + 1), tbb::this_task_arena::max_concurrency());
  std::vector<double> rows;
  while (count_ < total) {
    const std::uint64_t start = count_;
    const std::uint64_t end = std::min(total, start + runs * run);
    rows.assign((end - start) * width, 0);
    pulse.for_each_run(start, end, run, total, [&](std::uint64_t first, std::uint64_t last) {
      draw(first, last, std::span(rows).subspan((first - start) * width, (last - first) * width));
    });
    while (count_ < end) add(std::span(rows).subspan((count_ - start) * width, width));
  }
}

void Tally::add(std::span<const double> row) {
  double* const sums = sums_.data() + count_ % groups * columns_.size();
  for (std::size_t i = 0; i < row.size(); ++i) {
    Column& column = columns_[i];
    column.moments.add(row[i]);
    sums[i] += row[i] - column.moments.origin;
    column.greatest = std::max(column.greatest, row[i]);
  }
  ++count_;
}

double Tally::sum(std::size_t column) const {
  double total = 0;
  for (std::size_t group = 0; group < groups; ++group) total += sums_[group * columns_.size() + column];
  return total;
}

// The third central moment over the second, which is 1 - 2p for a coin. With no variation, the furthest that an unseen
// value could be.
double Tally::lopsidedness(std::size_t column) const {
  const Moments& held = columns_[column].moments;
  if (!std::isfinite(held.mean())) return 0;
  if (held.second() > 0) return held.third() / held.second();
  const Interval range = columns_[column].range;
  if (!range.is_finite()) return std::abs(held.origin);
  return range.high - held.origin >= held.origin - range.low ? range.high - held.origin : range.low - held.origin;
}

// The standard error is the jackknife's, leaving out one group at a time.
Result Tally::estimate(std::span<const std::size_t> columns, const Formula& formula) const {
  const auto count = static_cast<double>(count_);
  std::vector<double> totals;
  std::vector<double> means;
  for (const std::size_t column : columns) {
    totals.push_back(sum(column));
    means.push_back(columns_[column].moments.origin + totals.back() / count);
  }
  const double value = formula(means);
  if (!std::isfinite(value)) return Result::unproved({}, value, 0);

  const std::uint64_t used = std::min<std::uint64_t>(count_, groups);
  std::vector<double> near = means;
  double squares = 0;
  for (std::size_t group = 0; group < used; ++group) {
    const std::uint64_t members = (count_ - group + groups - 1) / groups;
    const double others = count - static_cast<double>(members);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (std::isfinite(means[i]))
        near[i] =
            columns_[columns[i]].moments.origin + (totals[i] - sums_[group * columns_.size() + columns[i]]) / others;
    }
    squares += std::pow(formula(near) - value, 2) * others / count;
  }

  double shift = 0;
  near = means;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    near[i] += lopsided_shift(lopsidedness(columns[i]), count);
    shift += std::abs(formula(near) - value);
    near[i] = means[i];
  }
  const double error = half_width(std::sqrt(squares), used, shift);
  return Result::unproved({}, value, std::isnan(error) ? infinity : error);
}

Result Tally::estimate(std::size_t column) const {
  return estimate({&column, 1}, [](std::span<const double> means) { return means[0]; });
}

std::vector<Result> Tally::estimate(const Network& network, std::span<const std::size_t> column_of) const {
  Evaluator<double> evaluate(network.expressions);
  std::vector<Result> results;
  for (const Query& query : network.queries) {
    const std::vector<int> measures = network.measures_of({&query, 1});
    std::vector<std::size_t> columns;
    for (const int measure : measures) columns.push_back(column_of[measure]);
    Result& result = results.emplace_back(estimate(columns, [&](std::span<const double> means) {
      return evaluate(query.formula,
                      [&](int i) { return means[std::ranges::lower_bound(measures, i) - measures.begin()]; });
    }));
    result.name = query.name;
    const bool is_endless = std::ranges::any_of(columns, [&](std::size_t column) { return std::isinf(sum(column)); });
    if (std::isinf(result.error) || (!std::isfinite(result.value) && !is_endless))
      result = Result::unproved(query.name, undefined, undefined);
  }
  return results;
}

void Tally::require_values(const Network& network, std::span<Solution> solutions) const {
  const Query* const query = warn_of_undefined_results(network, solutions);
  if (query == nullptr) return;
  throw LimitError(
      query->place,
      fmt::format("'{}' is undefined on these {} samples", query->name, format_count(static_cast<double>(count_))),
      "it may divide by something, or lie in a tail, too rare to have been seen; take more samples");
}

}  // namespace peps
