#include "study/columns.hpp"

#include <fmt/format.h>

#include <set>

#include "input/csv.hpp"
#include "study/subject.hpp"

namespace peps {
namespace {

template <class Item>
void append(std::vector<Item>& to, const std::vector<Item>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// Keeps names once each, in the order in which they come.
class NameList {
 public:
  explicit NameList(std::vector<std::string>& names) : names_(names) {}

  void add(const std::string& name) {
    if (seen_.insert(name).second) names_.push_back(name);
  }

 private:
  std::vector<std::string>& names_;
  std::set<std::string> seen_;
};

}  // namespace

Columns::Columns(const Study& study, const Parameters& first)
    : study_(study), has_changes_(study.question().options.phases) {
  for (const Parameter& parameter : first) leading_.push_back(parameter.name);
  if (!study.question().times.empty()) leading_.emplace_back("time");
  const std::vector<std::string> labels = study.labels();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    // A model's identifier is another thing than its label of the same name.
    if (study.subject().numbers_rows() && std::ranges::count(leading_, labels[i]) > 0) continue;
    labels_.push_back(labels[i]);
    label_places_.push_back(i);
  }
}

Columns::Columns(const Study& study, const Grid& grid) : Columns(study, grid[0]) {
  const Subject& subject = study.subject();
  NameList results(results_);
  std::optional<Parameters> known;
  for (std::size_t point = 0; point < grid.size(); ++point) {
    Parameters parameters = grid[point];
    study.question().options.resources.report("reading");
    if (known && subject.has_same_results(*known, parameters)) continue;
    try {
      for (const std::string& name : subject.result_names(parameters)) results.add(name);
      if (varied_.empty()) varied_ = subject.varied(parameters);
      known = std::move(parameters);
    } catch (...) {
      static_cast<void>(current_failure());  // It is reported when its point is answered.
    }
  }
}

Columns::Columns(const Study& study, std::span<const Row> rows)
    : Columns(study, rows.empty() ? Parameters() : rows[0].parameters) {
  NameList results(results_);
  NameList varied(varied_);
  for (const Row& row : rows) {
    for (const Result& result : row.solution.results) {
      results.add(result.name);
      for (const auto& [name, slope] : result.derivatives) varied.add(name);
    }
  }
}

std::vector<std::string> Columns::result_titles(const std::vector<std::string>& reserved) const {
  std::set<std::string> taken(reserved.begin(), reserved.end());
  taken.insert(leading_.begin(), leading_.end());
  taken.insert(labels_.begin(), labels_.end());
  return peps::result_titles(results_, has_changes_, varied_, std::move(taken));
}
std::vector<const Result*> Columns::results_of(const Row& row) const {
  std::map<std::string_view, const Result*> by_name;
  for (const Result& result : row.solution.results) by_name[result.name] = &result;
  std::vector<const Result*> found;
  for (const std::string& name : results_) found.push_back(by_name[name]);
  return found;
}

std::vector<Cell> Columns::label_cells(const Row& row) const {
  std::vector<Cell> cells(label_places_.size());
  for (std::size_t i = 0; i < cells.size() && row.status == Status::ok; ++i) cells[i] = row.labels[label_places_[i]];
  return cells;
}

std::vector<Cell> Columns::result_cells(const Row& row) const {
  std::vector<Cell> cells;
  for (const Result* result : results_of(row)) {
    if (result == nullptr) {
      cells.resize(cells.size() + (has_changes_ ? 3 : 2) + varied_.size());
      continue;
    }
    cells.emplace_back(result->value);
    std::isnan(result->error) ? cells.emplace_back() : cells.emplace_back(result->error);
    if (has_changes_) cells.emplace_back(result->change.value_or(0));
    for (const std::string& name : varied_)
      result->derivatives.contains(name) ? cells.emplace_back(result->derivatives.at(name)) : cells.emplace_back();
  }
  return cells;
}

std::string Columns::csv_header() const {
  std::vector<std::string> trailing{"status", "format", "model", "tolerance"};
  if (study_.subject().numbers_rows()) trailing.insert(trailing.begin(), {"row", "rows"});
  std::vector<std::string> names = leading_;
  append(names, labels_);
  append(names, result_titles(trailing));
  append(names, trailing);
  for (std::string& name : names) name = csv_text(name);
  return csv_line(names);
}

std::string Columns::csv_row(const Row& row) const {
  std::vector<Cell> cells = leading_cells(row.parameters, row.time);
  append(cells, label_cells(row));
  append(cells, result_cells(row));
  if (study_.subject().numbers_rows())
    append(cells, {static_cast<std::int64_t>(row.number), static_cast<std::int64_t>(row.count)});
  append(cells, {std::string(name_of(row.status)), std::int64_t{row_format}, study_.fingerprint(row.parameters),
                 study_.question().options.tolerance});
  return csv_line(csv_texts(cells));
}

std::vector<std::string> result_titles(const std::vector<std::string>& results, bool has_changes,
                                       const std::vector<std::string>& varied, std::set<std::string> taken) {
  std::vector<std::string> endings{"", "_error"};
  if (has_changes) endings.emplace_back("_change");
  std::vector<std::string> titles;
  for (std::string result : results) {
    while (std::ranges::any_of(endings, [&](const std::string& ending) { return taken.contains(result + ending); }))
      result += "_result";
    for (const std::string& ending : endings) taken.insert(titles.emplace_back(result + ending));
    for (const std::string& parameter : varied) titles.push_back(fmt::format("d({})/d({})", result, parameter));
  }
  return titles;
}

std::vector<Cell> leading_cells(const Parameters& parameters, std::optional<double> time) {
  std::vector<Cell> cells;
  for (const Parameter& parameter : parameters) {
    const double* const number = std::get_if<double>(&parameter.value);
    cells.push_back(number == nullptr ? parameter.text() : std::isfinite(*number) ? count_cell(*number) : *number);
  }
  if (time) cells.emplace_back(*time);
  return cells;
}

std::vector<std::string> csv_texts(std::span<const Cell> cells) {
  std::vector<std::string> texts;
  for (const Cell& cell : cells) {
    std::string& text = texts.emplace_back();
    if (const auto* const words = std::get_if<std::string>(&cell)) text = csv_text(*words);
    if (const auto* const count = std::get_if<std::int64_t>(&cell)) text = fmt::to_string(*count);
    if (const auto* const number = std::get_if<double>(&cell)) text = fmt::to_string(*number);
  }
  return texts;
}

}  // namespace peps
