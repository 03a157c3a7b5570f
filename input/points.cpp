// A table of points as a spreadsheet saves it: the header is the first row that names only identifiers.
#include <fmt/core.h>

#include <boost/algorithm/string.hpp>

#include "csv.hpp"
#include "parameters.hpp"
#include "source.hpp"

namespace peps {
namespace {

// Letter case matters only where it tells two identifiers apart.
std::optional<std::string> identifier_named(const std::string& cell, std::span<const std::string> identifiers) {
  if (std::ranges::count(identifiers, cell) > 0) return cell;
  const auto is_like = [&](const std::string& name) { return boost::iequals(name, cell); };
  if (std::ranges::count_if(identifiers, is_like) != 1) return std::nullopt;
  return *std::ranges::find_if(identifiers, is_like);
}

// Whether a cell could be an expression or a domain, unlike "n/a", "-", "#DIV/0!" or "3 ms".
bool is_formula(const std::string& cell, std::span<const std::string> identifiers) {
  constexpr std::array keywords{"div", "mod", "true", "false", "at", "sts", "std"};
  constexpr std::array beside_other_names{"st", "nb", "rw", "sum_rw", "prod_rw", "in"};
  const auto is_in_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '@' || c == '%' || c > 127;
  };
  int words = 0;
  int known = 0;
  for (auto at = cell.begin(); (at = std::find_if(at, cell.end(), is_in_word)) != cell.end(); ++words) {
    const auto start = std::exchange(at, std::find_if_not(at, cell.end(), is_in_word));
    const std::string word(start, at);
    if (word[0] == '@' || word[0] == '%' || std::ranges::count(beside_other_names, word) > 0) return true;
    const auto next = std::find_if(at, cell.end(), [](char c) { return c != ' '; });
    const bool is_call = next != cell.end() && *next == '(';
    known += static_cast<int>(is_call || (word[0] >= '0' && word[0] <= '9') || std::ranges::count(keywords, word) > 0 ||
                              std::ranges::count(identifiers, word) > 0);
  }
  return words > 0 && known == words;
}

struct Header {
  char separator;
  std::vector<std::string> names;  // By column; empty for a blank one or one of remarks.
};

// Also notes the best reason why this line is no header.
std::optional<Header> header_in(std::string_view line, std::span<const std::string> identifiers,
                                std::pair<int, std::string>& nearest) {
  for (const char separator : csv_separators) {
    const std::vector<std::string> cells = csv_cells(line, separator);
    Header header{cells.size() > 1 ? separator : '\0', {}};
    std::optional<std::string> unknown;
    int known = 0;
    for (const std::string& cell : cells) {
      const std::optional<std::string> name = identifier_named(cell, identifiers);
      header.names.push_back(name.value_or(""));
      const bool is_near = !name && !suggestion(cell, identifiers).empty();
      known += name ? 2 : static_cast<int>(is_near);
      if (!name && !cell.empty() && (is_near || !is_remark(cell)) && !unknown) unknown = cell;
    }
    if (!unknown && known > 0) return header;
    if (unknown && known > nearest.first) nearest = {known, *unknown};
  }
  return std::nullopt;
}

}  // namespace

void add_points(Grid& grid, const Source& csv, std::span<const std::string> identifiers) {
  require_text(csv);
  const auto source = std::make_shared<const Source>(csv);

  std::optional<Header> header;
  std::pair<int, std::string> nearest;
  Place nearest_place{source};
  std::vector<Parameter::Value> values;
  int titles = 0;
  for (const auto& [place, line] : csv_lines(source)) {
    if (titles == most_title_lines && nearest.first == 0)
      throw InputError(place, fmt::format("none of the first {} rows is a header that names identifiers", titles));
    if (titles == most_title_lines) break;
    if (!header) {
      const int before = nearest.first;
      header = header_in(line, identifiers, nearest);
      if (nearest.first > before) nearest_place = place;
      titles += header ? 0 : 1;
      continue;
    }
    std::vector<std::string> cells = csv_cells(line, header->separator);
    cells.resize(std::max(cells.size(), header->names.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const bool is_named = i < header->names.size() && !header->names[i].empty();
      if (is_named && cells[i].empty())
        throw InputError(place, fmt::format("this row has no value for '{}'", header->names[i]));
      const std::optional<double> number = is_named ? csv_number(cells[i], header->separator, place) : std::nullopt;
      if (is_named && !number && !is_formula(cells[i], identifiers)) {
        throw InputError(place,
                         fmt::format("'{}' under '{}' is not a number or a formula", cells[i], header->names[i]));
      }
      if (is_named) values.push_back(number ? Parameter::Value(*number) : cells[i]);
      if (i >= header->names.size() && !cells[i].empty())
        throw InputError(place, "this row has more values than the header has names");
    }
  }
  if (!header && nearest.first > 0) {
    throw InputError(nearest_place, fmt::format("the model has no identifier '{}'", nearest.second),
                     suggestion(nearest.second, identifiers));
  }
  if (values.empty())
    throw InputError(nearest_place,
                     "expected a header that names identifiers of the model, and then a row for each point");
  std::erase(header->names, "");
  grid.add(std::move(header->names), std::move(values));
}

}  // namespace peps
