// A table of points as a spreadsheet saves it: the header is the first row that names only identifiers.
#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include <utility>

#include "input/csv.hpp"
#include "input/parameters.hpp"
#include "input/source.hpp"
#include "peps/base/watchdog.hpp"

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

// The first row that names only identifiers, beside any blanks and remarks.
class HeaderSearch {
 public:
  explicit HeaderSearch(std::span<const std::string> identifiers) : identifiers_(identifiers) {}

  // By column; empty for one that is not read.
  std::vector<std::string> names(CsvReader& reader, const Place& start) && {
    if (reader.find_header([&](const CsvRow& row) { return is_header(row); })) return std::move(names_);
    if (nearest_.score > 0) {
      throw InputError(nearest_.place, fmt::format("there is no identifier or key '{}' to sweep", nearest_.unknown),
                       suggestion(nearest_.unknown, identifiers_));
    }
    throw InputError(start, fmt::format("expected a header that names what to sweep, in the first {} rows",
                                        CsvReader::most_title_lines));
  }

 private:
  struct NearMiss {
    int score = 0;
    std::string unknown;
    Place place;
  };

  bool is_header(const CsvRow& row) {
    names_.clear();
    std::optional<std::string> unknown;
    int score = 0;
    for (const std::string& cell : row.cells) {
      const std::optional<std::string> name = identifier_named(cell, identifiers_);
      names_.push_back(name.value_or(""));
      const bool is_near = !name && !suggestion(cell, identifiers_).empty();
      score += name ? 2 : static_cast<int>(is_near);
      if (!name && !cell.empty() && (is_near || !is_remark(cell)) && !unknown) unknown = cell;
    }
    if (unknown && score > nearest_.score) nearest_ = {score, *unknown, row.place};
    return !unknown && score > 0;
  }

  std::span<const std::string> identifiers_;
  std::vector<std::string> names_;
  NearMiss nearest_;
};

}  // namespace

void add_points(Grid& grid, const Source& csv, std::span<const std::string> identifiers, const Resources& resources,
                PointValues others) {
  require_text(csv);
  Watchdog watchdog(resources, "reading the points", static_cast<double>(csv.text.size()));
  const auto source = std::make_shared<const Source>(csv);
  CsvReader reader(source);
  std::vector<std::string> names = HeaderSearch(identifiers).names(reader, {source});
  std::vector<Parameter::Value> values;
  while (std::optional<CsvRow> row = reader.next()) {
    auto& [place, cells] = *row;
    cells.resize(std::max(cells.size(), names.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      watchdog.tick();
      if (i >= names.size() && !cells[i].empty())
        throw InputError(place, "this row has more values than the header has names");
      if (i >= names.size() || names[i].empty()) continue;
      if (cells[i].empty()) throw InputError(place, fmt::format("this row has no value for '{}'", names[i]));
      const std::optional<double> number = csv_number(cells[i], reader.separator(), place);
      if (!number && others == PointValues::formulas && !is_formula(cells[i], identifiers))
        throw InputError(place, fmt::format("'{}' under '{}' is not a number or a formula", cells[i], names[i]));
      values.push_back(number ? Parameter::Value(*number) : cells[i]);
    }
  }
  if (values.empty()) throw InputError({source}, "expected a row for each point below the header");
  std::erase(names, "");
  grid.add(std::move(names), std::move(values));
}

}  // namespace peps
