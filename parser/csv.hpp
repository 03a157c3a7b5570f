// Lines of CSV, read and written.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace peps {

/// Unquoted and trimmed.
std::vector<std::string> csv_cells(std::string_view line, char separator);

/// Quoted where CSV needs it, and kept from being read as a formula by a spreadsheet.
std::string csv_text(std::string_view text);

std::string csv_line(const std::vector<std::string>& cells);

}  // namespace peps
