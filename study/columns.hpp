// The one table of results: its columns, and a row's cells. CSV, the command line's table and Python's all show it.
#pragma once

#include <set>

#include "study/study.hpp"

namespace peps {

class Columns {
 public:
  /// For all that these points can give, before any is answered.
  Columns(const Study& study, const Grid& grid);
  /// For what these rows hold.
  Columns(const Study& study, std::span<const Row> rows);

  /// The parameters and the time.
  [[nodiscard]] const std::vector<std::string>& leading() const { return leading_; }
  /// Those of the study's labels that are not also parameters.
  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }
  [[nodiscard]] const std::vector<std::string>& results() const { return results_; }
  /// The parameters that results may have derivatives for.
  [[nodiscard]] const std::vector<std::string>& varied() const { return varied_; }
  /// Beside the other columns, and `reserved`.
  [[nodiscard]] std::vector<std::string> result_titles(const std::vector<std::string>& reserved) const;

  [[nodiscard]] std::vector<Cell> label_cells(const Row& row) const;
  [[nodiscard]] std::vector<Cell> result_cells(const Row& row) const;
  /// For each of `results()`, the row's, or null.
  [[nodiscard]] std::vector<const Result*> results_of(const Row& row) const;

  [[nodiscard]] std::string csv_header() const;
  /// It ends with its number and count if rows have those, and then its status, format, fingerprint and tolerance.
  [[nodiscard]] std::string csv_row(const Row& row) const;

 private:
  Columns(const Study& study, const Parameters& first);

  const Study& study_;
  std::vector<std::string> leading_;
  std::vector<std::string> labels_;
  std::vector<std::size_t> label_places_;  // Among a row's.
  std::vector<std::string> results_;
  std::vector<std::string> varied_;
  bool has_changes_;
};

/// Of each result's value, error, any change and derivatives. One whose name is taken gains `_result`.
std::vector<std::string> result_titles(const std::vector<std::string>& results, bool has_changes,
                                       const std::vector<std::string>& varied, std::set<std::string> taken);

/// The cells for the parameters and the time.
std::vector<Cell> leading_cells(const Parameters& parameters, std::optional<double> time);

std::vector<std::string> csv_texts(std::span<const Cell> cells);

}  // namespace peps
