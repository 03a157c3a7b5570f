// Independent samples of several quantities, and 95% intervals for formulas of their means.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/statistics/confidence.hpp"
#include "sim/statistics/moments.hpp"
#include "sim/statistics/pulse.hpp"
#include "sim/statistics/sampling.hpp"

namespace peps {

class Tally {
 public:
  /// Writes one row for each sample from `first` to before `last`. It is called on any thread.
  using Draw = std::function<void(std::uint64_t first, std::uint64_t last, std::span<double> rows)>;
  using Formula = std::function<double(std::span<const double>)>;

  /// `ranges` has what each column could be. It is used only for one that never varies.
  explicit Tally(const std::vector<Interval>& ranges);

  /// With the rows that threads hold at once.
  static double bytes_per_column(int threads) { return sizeof(Column) + sizeof(double) * (groups + 1.0 * threads); }

  /// Draws until there are `total` samples, in runs of at most `run`. The sums do not depend on the threads.
  void extend(std::uint64_t total, std::uint64_t run, Pulse& pulse, const Draw& draw);
  void add(std::span<const double> row);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double greatest(std::size_t column) const { return columns_[column].greatest; }

  /// The formula of these columns' means.
  [[nodiscard]] Result estimate(std::span<const std::size_t> columns, const Formula& formula) const;
  [[nodiscard]] Result estimate(std::size_t column) const;

  /// A network's queries, where measure `m` is in column `column_of[m]`. Those that the samples do not settle are
  /// undefined.
  [[nodiscard]] std::vector<Result> estimate(const Network& network, std::span<const std::size_t> column_of) const;
  /// Throws `LimitError` if a query is undefined at all times, and warns of one that is at some.
  void require_values(const Network& network, std::span<Solution> solutions) const;

 private:
  static constexpr std::size_t groups = 256;

  struct Column {
    Interval range;
    Moments moments = {};
    double greatest = -infinity;
  };

  [[nodiscard]] double sum(std::size_t column) const;
  [[nodiscard]] double lopsidedness(std::size_t column) const;

  std::vector<Column> columns_;
  std::vector<double> sums_;  // Of differences from the moments' origin. By group, which is the sample's number modulo
                              // `groups`, then by column.
  std::uint64_t count_ = 0;
};

}  // namespace peps
