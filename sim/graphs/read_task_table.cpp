// A row for each task, with its duration or law, and its predecessors.
#include <fmt/core.h>

#include <boost/algorithm/string.hpp>
#include <unordered_map>
#include <unordered_set>

#include "../../input/law_text.hpp"
#include "../../input/parameters.hpp"
#include "../../input/spreadsheet.hpp"
#include "readers.hpp"

namespace peps {
namespace {

const Spreadsheet::Names id_names{"id", "task id"};
const Spreadsheet::Names title_names{"task", "task name", "name", "activity", "job"};
const Spreadsheet::Names task_names = [] {
  Spreadsheet::Names both = title_names;
  both.insert(both.end(), id_names.begin(), id_names.end());
  return both;
}();
const Spreadsheet::Names estimate_names{"optimistic", "most likely", "pessimistic"};
const Spreadsheet::Names duration_names{"duration", "time", "runtime", "mean", "work", "cost"};
const Spreadsheet::Names law_names{"law", "distribution"};
const Spreadsheet::Names parent_names{"predecessors", "predecessor",  "parents", "parent",
                                      "depends on",   "dependencies", "after",   "blocked by"};
const Spreadsheet::Names carried_names{"previous", "previous round"};

// Without letter case, nor the ".0" that a column of whole numbers gets from pandas if it has a gap.
std::string spelling(std::string_view name) {
  if (name.ends_with(".0") && name.find_first_not_of("0123456789") == name.size() - 2) name.remove_suffix(2);
  return boost::to_lower_copy(std::string(name));
}

bool is_total(std::string_view name) {
  if (name.ends_with(':')) name.remove_suffix(1);
  return std::ranges::any_of(std::array<std::string_view, 4>{"total", "subtotal", "grand total", "sum"},
                             [&](std::string_view word) { return boost::iequals(name, word); });
}

class Reader {
 public:
  Reader(const Text& text, WorkflowBuilder& builder) : table_(text, task_names), builder_(builder) {
    while (const auto column = table_.column({fmt::format("p{}", times_.size() + 1)})) times_.push_back(*column);
    for (const std::string& name : estimate_names) {
      if (const Column column = table_.column({name})) estimates_.push_back(*column);
    }
    // Beside ids, names are used only if they tell the tasks apart.
    std::unordered_set<std::string_view> names{""};
    const auto is_new = [&](const Spreadsheet::Row& row) { return names.insert(row.cells[name_]).second; };
    if (id_ && !std::ranges::all_of(table_.rows(), is_new)) name_ = *id_;
  }

  void read() {
    check_header();
    for (const Spreadsheet::Row& row : table_.rows()) add_task(row);
    const auto label_of = [&](const Spreadsheet::Row& row) {
      return is_total(cell(row, id_)) ? cell(row, id_) : row.cells[title_];
    };
    const bool has_totals = std::ranges::any_of(table_.rows(), is_total, label_of);
    std::unordered_set<std::string> linked;
    for (const Spreadsheet::Row& row : table_.rows()) {
      for (const auto& [parent, time] : tasks_in(row, parents_)) {
        builder_.add_dependency(parent, row.cells[name_], 0, time, row.place);
        if (has_totals) linked.insert({parent, row.cells[name_]});
      }
      for (const auto& [parent, time] : tasks_in(row, carried_))
        builder_.add_carried(parent, row.cells[name_], time, row.place);
    }
    for (const Spreadsheet::Row& row : table_.rows()) {
      const std::string label = label_of(row);
      if (is_total(label) && !linked.contains(row.cells[name_]))
        builder_.refuse(row.place, fmt::format("'{}' looks like the sum of other rows", label),
                        "delete the row; or if it is a task, rename it");
    }
  }

 private:
  using Column = std::optional<std::size_t>;

  // A column that may have been meant for one that is read is an error.
  void check_header() {
    Spreadsheet::Names known;
    for (const auto* names : {&task_names, &duration_names, &law_names, &estimate_names, &parent_names, &carried_names})
      known.insert(known.end(), names->begin(), names->end());
    for (const std::size_t column : times_) known.push_back(table_.header()[column]);
    for (const std::string& name : table_.header()) {
      if (name.empty() || is_remark(name) || std::ranges::count(known, name) > 0) continue;
      const bool is_spread = std::ranges::count(std::array<std::string_view, 3>{"sd", "cv", "variance"}, name) > 0;
      const std::string fix =
          is_spread ? "add a column 'law', with cells such as gamma(cv=0.3)" : suggestion(name, known);
      const Place place = Spreadsheet::place_of(name, table_.place());
      if (!fix.empty() || !parents_) {
        builder_.refuse(
            place, fmt::format("the column '{}' has no known meaning", name),
            fix.empty() ? "the columns are task, duration, law, predecessors, previous, notes, and p1, p2, ..." : fix);
      }
      builder_.warn(place, fmt::format("the column '{}' is not read", name));
    }
    if (!estimates_.empty() && estimates_.size() < estimate_names.size())
      builder_.refuse(table_.place(), "the columns 'optimistic', 'most likely' and 'pessimistic' go together");
  }

  [[nodiscard]] std::vector<double> numbers_in(const Spreadsheet::Row& row,
                                               std::span<const std::size_t> columns) const {
    std::vector<double> numbers;
    for (const std::size_t column : columns) {
      const std::optional<double> number = table_.number(row.cells[column], row.place);
      if (!number)
        builder_.refuse(row.place,
                        fmt::format("task '{}' needs a number under '{}'", row.cells[name_], table_.header()[column]));
      numbers.push_back(*number);
    }
    return numbers;
  }

  static std::string cell(const Spreadsheet::Row& row, Column column) { return column ? row.cells[*column] : ""; }

  void add_task(const Spreadsheet::Row& row) {
    const std::string& name = row.cells[name_];
    if (name.empty()) builder_.refuse(row.place, "this row names no task");
    for (const std::string& text : {row.cells[title_], cell(row, id_)}) {
      if (text.empty()) continue;
      if (const auto known = spellings_.try_emplace(spelling(text), name).first; known->second != name)
        known->second.clear();
    }
    if (id_ && !row.cells[*id_].empty() && !ids_.emplace(row.cells[*id_], name).second)
      builder_.refuse(row.place, fmt::format("there is already a task called '{}'", row.cells[*id_]));
    const std::optional<double> duration = table_.number(cell(row, duration_), row.place);
    std::optional<Law> law;
    if (std::ranges::any_of(estimates_, [&](std::size_t column) { return !row.cells[column].empty(); })) {
      const std::vector<double> three = numbers_in(row, estimates_);
      law = make_law("pert", std::array<LawArgument, 3>{{{"", three[0]}, {"", three[1]}, {"", three[2]}}}, row.place);
    }
    for (const std::string& text : {duration ? "" : cell(row, duration_), cell(row, law_)}) {
      if (text.empty()) continue;
      if (std::isdigit(static_cast<unsigned char>(text[0])) != 0 && !number_in(text))
        builder_.refuse(Spreadsheet::place_of(text, row.place), fmt::format("'{}' is not a number or a law", text),
                        "write every duration in one unit, and leave the unit out");
      if (law) builder_.refuse(row.place, fmt::format("task '{}' has two laws", name));
      law = parse_law(text, Spreadsheet::place_of(text, row.place));
    }
    builder_.add_task(name, duration, law, numbers_in(row, times_), row.place);
  }

  // By its id, or its name; in any spelling, if only one task is so called. Empty if there is none.
  [[nodiscard]] std::string task_called(const std::string& name) const {
    if (const auto found = ids_.find(name); found != ids_.end()) {
      if (found->second != name && builder_.has(name))
        builder_.refuse(table_.place(), fmt::format("'{}' is the id of one task and the name of another", name));
      return found->second;
    }
    if (builder_.has(name)) return name;
    const auto found = spellings_.find(spelling(name));
    return found == spellings_.end() ? "" : found->second;
  }

  // As in `a; b`, or `a b` where that is no task's name. `a:18` gives the time of the transfer.
  [[nodiscard]] std::vector<std::pair<std::string, double>> tasks_in(const Spreadsheet::Row& row, Column column) const {
    std::vector<std::pair<std::string, double>> found;
    const auto split = [](const std::string& text, const char* separators) {
      std::vector<std::string> parts;
      boost::split(parts, text, boost::is_any_of(separators));
      for (std::string& part : parts) boost::trim(part);
      return parts;
    };
    const auto add = [&](const std::string& item) {
      const std::size_t colon = task_called(item).empty() ? item.rfind(':') : std::string::npos;
      const std::optional<double> time = colon != std::string::npos ? number_in(item.substr(colon + 1)) : 0;
      std::string task = task_called(item.substr(0, colon));
      if (!time || task.empty()) return false;
      found.emplace_back(std::move(task), *time);
      return true;
    };
    const std::string text = cell(row, column);
    if (add(text) || text == "-" || boost::iequals(text, "none")) return found;
    for (const std::string& item : split(text, ";,|\n")) {
      if (item.empty() || add(item)) continue;
      if (!std::ranges::all_of(split(item, " "), [&](const std::string& word) { return word.empty() || add(word); }))
        found.emplace_back(item, 0);
    }
    return found;
  }

  Spreadsheet table_;
  WorkflowBuilder& builder_;
  std::size_t title_ = table_.column(task_names).value();
  std::size_t name_ = title_;
  Column id_ = table_.column(id_names);
  Column duration_ = table_.column(duration_names);
  Column law_ = table_.column(law_names);
  Column parents_ = table_.column(parent_names);
  Column carried_ = table_.column(carried_names);
  std::vector<std::size_t> times_;
  std::vector<std::size_t> estimates_;
  std::unordered_map<std::string, std::string> ids_;
  std::unordered_map<std::string, std::string> spellings_;  // By `spelling`.
};

}  // namespace

void read_task_table(const Text& text, WorkflowBuilder& builder) { Reader(text, builder).read(); }

}  // namespace peps
