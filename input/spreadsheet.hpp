// A table as a spreadsheet saves it: any usual separator, and perhaps a title above the header.
#pragma once

#include <optional>

#include "input/csv.hpp"
#include "peps/base/resources.hpp"
#include "peps/base/watchdog.hpp"

namespace peps {

class Spreadsheet {
 public:
  using Names = std::vector<std::string>;

  static constexpr std::size_t most_columns = 10'000;

  using Row = CsvRow;  ///< With a cell for each column.

  /// The header is the first row with one of the `key` names, and another cell. Throws `InputError` if there is none.
  Spreadsheet(const std::shared_ptr<const Source>& source, const Names& key, Watchdog& watchdog);

  /// In lower case, with spaces for underscores, and without any unit in brackets.
  [[nodiscard]] const Names& header() const { return header_; }
  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

  /// The column with the earliest of these names that any has.
  [[nodiscard]] std::optional<std::size_t> column(const Names& names) const;

  /// Where some text of a row stands, in any letter case; failing that, the row.
  [[nodiscard]] static Place place_of(std::string_view text, const Place& row);

  /// The spaces with which a cell began.
  [[nodiscard]] std::size_t indent(const Row& row, std::size_t column) const {
    return csv_indent(row.place, separator_, column);
  }
  /// Throws `InputError` if it has two readings.
  [[nodiscard]] std::optional<double> number(const std::string& cell, const Place& place) const {
    return csv_number(cell, separator_, place);
  }

 private:
  char separator_ = ',';
  Place place_;
  Names header_;
  std::vector<Row> rows_;
};

}  // namespace peps
