// Rows as CSV, whose columns are fixed before the first row.
#pragma once

#include "study/study.hpp"

namespace peps {

class Columns {
 public:
  Columns(const Study& study, const Grid& grid);

  /// The parameters and the time.
  [[nodiscard]] const std::vector<std::string>& leading() const { return leading_; }
  [[nodiscard]] const std::vector<std::string>& results() const { return results_; }
  /// The parameters that results may have derivatives for.
  [[nodiscard]] const std::vector<std::string>& varied() const { return varied_; }

  [[nodiscard]] bool has_intervals() const { return has_intervals_; }

  [[nodiscard]] std::string csv_header() const;
  [[nodiscard]] std::string csv_row(const Row& row) const;

  /// For each of `results()`, the row's, or null.
  [[nodiscard]] std::vector<const Result*> results_of(const Row& row) const;

 private:
  std::vector<std::string> leading_;
  std::vector<std::string> results_;
  std::vector<std::string> varied_;
  std::vector<std::string> stamp_;
  bool has_intervals_;
  bool has_changes_;
};

/// The cells for the parameters and the time.
std::vector<std::string> leading_cells(const Parameters& parameters, std::optional<double> time);

}  // namespace peps
