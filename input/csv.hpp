// Lines of text and of CSV, read and written.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../peps/error.hpp"

namespace peps {

constexpr std::string_view csv_separators = ";\t,|";
constexpr int most_title_lines = 100;

struct Line {
  Place place;
  std::string_view text;
};

/// The lines that hold anything before a comment.
std::vector<Line> lines_of(const std::shared_ptr<const Source>& source, char comment);

/// Numbers between spaces. Throws `InputError` if the line has anything else.
std::vector<double> numbers_on(const Line& line);

/// The rows that are not empty or comments. A quoted cell may hold line ends.
std::vector<Line> csv_lines(const std::shared_ptr<const Source>& source);

/// With a decimal point or comma. Throws `InputError` if it could have either that or a thousands separator.
std::optional<double> csv_number(std::string cell, char separator, const Place& place);

/// Whether a column so called is for people to read, as "Notes" is.
bool is_remark(std::string_view heading);

/// Unquoted and trimmed.
std::vector<std::string> csv_cells(std::string_view line, char separator);

/// Quoted where CSV needs it, and kept from being read as a formula by a spreadsheet.
std::string csv_text(std::string_view text);

std::string csv_line(const std::vector<std::string>& cells);

}  // namespace peps
