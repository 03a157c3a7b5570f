#include "input/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <boost/spirit/home/x3.hpp>
#include <regex>

#include "input/parameters.hpp"

namespace peps {

namespace {

namespace x3 = boost::spirit::x3;

constexpr std::string_view separators = ";\t,|";

// A row as it is written.
struct Record {
  struct Field {
    std::string_view text;  // Within any quotes.
    bool is_quoted;
  };

  std::vector<Field> fields;
  std::size_t length = 0;  // Up to the end of the row, or to the field that is at fault.
  bool is_whole = false;

  [[nodiscard]] std::vector<std::string> cells() const {
    std::vector<std::string> cells;
    cells.reserve(fields.size());
    for (const auto [text, is_quoted] : fields) {
      std::string& cell = cells.emplace_back(text);
      if (is_quoted && cell.find('"') != std::string::npos) boost::replace_all(cell, "\"\"", "\"");
      if (cell.find("\u00A0") != std::string::npos) boost::replace_all(cell, "\u00A0", " ");
      boost::trim_if(cell, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
    }
    return cells;
  }
};

// Beyond the RFC, blanks may stand round a quoted field, and a quote within a plain one is itself.
Record record_at(std::string_view text, char separator) {
  Record record;
  const auto keep = [&record](bool is_quoted) {
    return [&record, is_quoted](const auto& context) {
      record.fields.push_back({{x3::_attr(context).begin(), x3::_attr(context).end()}, is_quoted});
    };
  };
  const auto end = x3::lit(separator) | x3::eol | x3::eoi;
  const auto blanks = *((x3::lit(' ') | '\t') - separator);
  const auto quoted = blanks >> '"' >> x3::raw[*(~x3::char_('"') | "\"\"")][keep(true)] >> '"' >> blanks >> &end;
  const auto plain = !(blanks >> '"') >> x3::raw[*(x3::char_ - end)][keep(false)];
  const char* at = text.data();
  const char* const last = at + text.size();
  x3::parse(at, last, (quoted | plain) % separator);
  record.length = at - text.data();
  record.is_whole = at == last || *at == '\r' || *at == '\n';
  return record;
}

Record record_at(const Place& place, char separator) {
  return record_at(std::string_view(place.source->text).substr(place.offset), separator);
}

bool is_empty(std::string_view line) { return line.find_first_not_of(" \t,;|\"") == std::string_view::npos; }

}  // namespace

std::optional<CsvRow> CsvReader::find_header(const std::function<bool(const CsvRow&)>& is_header) {
  for (int titles = 0; titles < most_title_lines;) {
    const std::optional<Line> line = lines_.next();
    if (!line) break;
    if (is_empty(line->text) || line->text.starts_with("# ")) continue;
    ++titles;
    for (const char separator : separators) {
      const Record record = record_at(line->place, separator);
      if (!record.is_whole) continue;
      CsvRow row{line->place, record.cells()};
      if (!is_header(row)) continue;
      separator_ = row.cells.size() > 1 ? separator : '\0';
      lines_.skip_to(line->place.offset + record.length);
      return row;
    }
  }
  return std::nullopt;
}

std::optional<CsvRow> CsvReader::next() {
  while (const std::optional<Line> line = lines_.next()) {
    if (line->text.starts_with("# ") || line->text.find_first_not_of('#') == std::string_view::npos) continue;
    const Record record = record_at(line->place, separator_);
    if (line->text.starts_with('#')) {
      if (separator_ != '\0' && line->text.find(separator_) == std::string_view::npos) continue;
      throw InputError(line->place, fmt::format("'{:.40}' could be a row or a comment", line->text),
                       "put quotes round a first cell that starts with '#', and a space after the '#' of a comment");
    }
    if (!record.is_whole) {
      throw InputError({line->place.source, line->place.offset + record.length},
                       "the quotation that starts here does not end with its cell",
                       "within quotes, write a quote twice");
    }
    lines_.skip_to(line->place.offset + record.length);
    if (!is_empty({line->text.data(), record.length})) return CsvRow{line->place, record.cells()};
  }
  return std::nullopt;
}

std::size_t csv_indent(const Place& row, char separator, std::size_t column) {
  const Record record = record_at(row, separator);
  const std::string_view text = column < record.fields.size() ? record.fields[column].text : "";
  return std::min(text.find_first_not_of(' '), text.size());
}

std::optional<double> csv_number(std::string cell, char separator, const Place& place) {
  constexpr std::size_t longest_number = 40;
  static const std::regex grouped(R"([-+]?[1-9]\d{0,2}(([.,' ])\d{3})+([.,]\d+)?)");
  static const std::regex with_comma(R"([-+]?\d*,\d+([eE][-+]?\d+)?)");
  if (cell.size() > longest_number) return std::nullopt;
  // Beside commas, a point is a decimal point. Otherwise 1.500 and 1,500 each have two readings.
  if (const std::optional<double> number = number_in(cell); number && separator != ';') return number;
  if (std::regex_match(cell, grouped)) {
    throw InputError(place, fmt::format("'{}' could have a decimal mark or a thousands separator", cell),
                     "write numbers with no thousands separator, and with other than three decimals");
  }
  if (std::regex_match(cell, with_comma)) std::ranges::replace(cell, ',', '.');
  return number_in(cell.starts_with('+') ? cell.substr(1) : cell);
}

bool is_remark(std::string_view heading) {
  constexpr std::array names{"note",    "notes",       "comment", "comments", "remark",
                             "remarks", "description", "owner",   "assignee"};
  return std::ranges::any_of(names, [&](const char* name) { return boost::iequals(heading, name); });
}

std::vector<std::string> csv_cells(std::string_view line, char separator) {
  const Record record = record_at(line, separator);
  return record.is_whole ? record.cells() : std::vector<std::string>();
}

std::string csv_text(std::string_view text) {
  std::string cell = fmt::format("{}{}", text.find_first_of("=+-@\t\r") == 0 ? "'" : "", text);
  std::ranges::replace_if(cell, boost::is_any_of("\r\n"), ' ');
  if (cell.find_first_of(",;\"#") == std::string::npos) return cell;
  return fmt::format("\"{}\"", boost::replace_all_copy(cell, "\"", "\"\""));
}

std::string csv_line(const std::vector<std::string>& cells) { return fmt::format("{}\n", fmt::join(cells, ",")); }

}  // namespace peps
