// CSV as in RFC 4180, with any usual separator and line ending, read and written.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/lines.hpp"

namespace peps {

struct CsvRow {
  Place place;
  std::vector<std::string> cells;  ///< Unquoted and trimmed.
};

/// Finds a table's header, and with it the separator, and then gives the rows below.
class CsvReader {
 public:
  static constexpr int most_title_lines = 100;

  explicit CsvReader(const std::shared_ptr<const Source>& source) : lines_(source, '\0') {}

  /// The first of the first rows that passes the test, under some separator.
  std::optional<CsvRow> find_header(const std::function<bool(const CsvRow&)>& is_header);
  /// Zero if the header has one cell.
  [[nodiscard]] char separator() const { return separator_; }
  /// The next row that is not empty or a comment. Throws `InputError` for a quotation that does not end with its cell.
  std::optional<CsvRow> next();

 private:
  LineReader lines_;
  char separator_ = '\0';
};

/// The spaces with which one cell of a row begins, within any quotes.
std::size_t csv_indent(const Place& row, char separator, std::size_t column);

/// With a decimal point or comma. Throws `InputError` if it could have either that or a thousands separator.
std::optional<double> csv_number(std::string cell, char separator, const Place& place);

/// Whether a column so called is for people to read, as "Notes" is.
bool is_remark(std::string_view heading);

/// Of one row, unquoted and trimmed. There are none if it is not CSV.
std::vector<std::string> csv_cells(std::string_view line, char separator);

/// Quoted where CSV needs it, and kept from being read as a formula by a spreadsheet.
std::string csv_text(std::string_view text);

std::string csv_line(const std::vector<std::string>& cells);

}  // namespace peps
