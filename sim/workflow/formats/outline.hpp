// The summary rows of a project plan, which stand for the rows below them and are no work of their own.
#pragma once

#include <unordered_map>

#include "input/spreadsheet.hpp"
#include "peps/base/watchdog.hpp"

namespace peps {

class Outline {
 public:
  /// From a column of outline levels, of outline numbers such as 1.2.1, or of marks. Throws `InputError`.
  Outline(const Spreadsheet& table, Watchdog& watchdog);

  /// Those that it read.
  [[nodiscard]] const std::vector<std::size_t>& columns() const { return columns_; }
  [[nodiscard]] bool is_summary(std::size_t row) const { return summaries_.contains(row); }
  /// The rows of work that a row stands for: its own, or all those under it. Throws `InputError` if they are not known.
  [[nodiscard]] std::vector<std::size_t> work_of(std::size_t row) const;

  /// For a table that states no outline: a row that looks like the summary of those below it, by the indents of their
  /// names or by dotted ids, and by its duration. Or a row number 0 that looks like the summary of all.
  [[nodiscard]] std::optional<std::size_t> suspect(std::size_t names, std::optional<std::size_t> ids,
                                                   std::size_t durations) const;

 private:
  using Parents = std::vector<std::optional<std::size_t>>;  // By row.

  [[nodiscard]] Parents by_levels(std::size_t column) const;
  [[nodiscard]] Parents by_numbers(std::size_t column) const;
  void read_marks(std::size_t column);
  [[nodiscard]] std::optional<std::size_t> first_sum(const Parents& parents, std::size_t durations) const;

  const Spreadsheet& table_;
  std::vector<std::size_t> columns_;
  std::optional<std::size_t> project_row_;  // Number 0 may be the whole project, or a first task.
  std::unordered_map<std::size_t, std::vector<std::size_t>> summaries_;  // With the rows of work under each.
};

}  // namespace peps
