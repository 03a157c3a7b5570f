// A row for each task, with its duration or law, and its predecessors.
#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <regex>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "input/law_text.hpp"
#include "input/parameters.hpp"
#include "input/spreadsheet.hpp"
#include "sim/workflow/formats/outline.hpp"
#include "sim/workflow/formats/readers.hpp"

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
const Spreadsheet::Names child_names{"successors", "successor", "blocks"};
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

class TaskTableReader {
 public:
  TaskTableReader(const Text& text, WorkflowBuilder& builder)
      : table_(text, task_names, builder.watchdog()), builder_(builder) {
    while (const auto column = table_.column({fmt::format("p{}", times_.size() + 1)})) times_.push_back(*column);

    if (!times_.empty()) duration_.reset();
    // Beside ids, names are used only if they tell the tasks apart.
    std::unordered_set<std::string_view> names{""};
    const auto is_new = [&](const Spreadsheet::Row& row) { return names.insert(row.cells[name_]).second; };
    if (id_ && !std::ranges::all_of(table_.rows(), is_new)) name_ = *id_;
  }

  void read() {
    check_header();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      add_names(row);
      if (!outline_.is_summary(row)) add_task(rows_[row]);
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) add_dependencies(row);
    refuse_sums();
  }

 private:
  using Column = std::optional<std::size_t>;

  // A row that another names, and the time of the transfer between them.
  struct Link {
    std::size_t row;
    double time;
  };

  [[nodiscard]] std::vector<std::size_t> columns(const Spreadsheet::Names& names) const {
    std::vector<std::size_t> found;
    for (const std::string& name : names) {
      if (const Column column = table_.column({name})) found.push_back(*column);
    }
    return found;
  }

  // A column that may have been meant for one that is read is an error.
  void check_header() {
    Spreadsheet::Names known;
    for (const auto* names : {&task_names, &duration_names, &law_names, &estimate_names, &parent_names, &carried_names})
      known.insert(known.end(), names->begin(), names->end());
    std::set<Column> used{duration_, law_, cores_};
    for (const auto& some :
         {columns(task_names), times_, estimates_, parents_, children_, carried_, outline_.columns()})
      used.insert(some.begin(), some.end());
    for (std::size_t column = 0; column < table_.header().size(); ++column) {
      const std::string& name = table_.header()[column];
      if (name.empty() || name == "#" || name == "task mode" || is_remark(name) || used.contains(column)) continue;
      const Place place = Spreadsheet::place_of(name, table_.place());
      const bool is_spread = std::ranges::count(std::array<std::string_view, 3>{"sd", "cv", "variance"}, name) > 0;
      const std::string fix =
          is_spread ? "add a column 'law', with cells such as gamma(cv=0.3)" : suggestion(name, known);
      if (std::ranges::count(known, name) == 0 && (!fix.empty() || (parents_.empty() && children_.empty()))) {
        builder_.refuse(
            place, fmt::format("the column '{}' has no known meaning", name),
            fix.empty() ? "the usual columns are task, duration, law, predecessors, outline level and notes" : fix);
      }
      builder_.warn(place, fmt::format("the column '{}' is not read", name));
    }
    if (table_.column({"parent"}))
      builder_.refuse(Spreadsheet::place_of("parent", table_.place()),
                      "'parent' could name either a predecessor or a summary row",
                      "rename it 'after', or replace it with a column 'outline level'");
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

  void add_names(std::size_t number) {
    const Spreadsheet::Row& row = rows_[number];
    if (row.cells[name_].empty()) builder_.refuse(row.place, "this row names no task");
    for (const std::string& text : {row.cells[title_], cell(row, id_)}) {
      if (text.empty()) continue;
      if (const auto known = spellings_.try_emplace(spelling(text), number).first; known->second != number)
        known->second.reset();
    }
    const auto add = [&](std::unordered_map<std::string, std::size_t>& rows, const std::string& text) {
      if (!text.empty() && !rows.emplace(text, number).second)
        builder_.refuse(row.place, fmt::format("there is already a task called '{}'", text));
    };
    add(ids_, cell(row, id_));
    add(names_, row.cells[name_]);
  }

  void add_task(const Spreadsheet::Row& row) {
    const std::string& name = row.cells[name_];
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
    builder_.add_task(name, duration, law, numbers_in(row, times_), row.place,
                      cell(row, cores_).empty() ? 1 : numbers_in(row, std::array{cores_.value()})[0]);
  }

  // By its id, or its name; in any spelling, if only one row is so called.
  [[nodiscard]] std::optional<std::size_t> row_called(const std::string& name) const {
    const auto by_id = ids_.find(name);
    const auto by_name = names_.find(name);
    if (by_id != ids_.end() && by_name != names_.end() && by_id->second != by_name->second)
      builder_.refuse(table_.place(), fmt::format("'{}' is the id of one task and the name of another", name));
    if (by_id != ids_.end()) return by_id->second;
    if (by_name != names_.end()) return by_name->second;
    const auto found = spellings_.find(spelling(name));
    return found == spellings_.end() ? std::nullopt : found->second;
  }

  // As in `a; b`, or `a b` where that is no task's name. `a:18` gives the time of the transfer.
  void add_links(const Spreadsheet::Row& row, const std::string& text, std::vector<Link>& links) const {
    const auto split = [](const std::string& list, const char* separators) {
      std::vector<std::string> parts;
      boost::split(parts, list, boost::is_any_of(separators));
      for (std::string& part : parts) boost::trim(part);
      return parts;
    };
    const auto add = [&](const std::string& item) {
      if (item.empty()) return true;
      const std::size_t colon = row_called(item) ? std::string::npos : item.rfind(':');
      const std::optional<double> time = colon != std::string::npos ? number_in(item.substr(colon + 1)) : 0;
      const std::optional<std::size_t> other = row_called(item.substr(0, colon));
      if (time && other) links.push_back({*other, *time});
      return time && other;
    };
    if (add(text) || text == "-" || boost::iequals(text, "none")) return;
    for (const std::string& item : split(text, ";,|\n")) {
      if (add(item) || std::ranges::all_of(split(item, " "), add)) continue;
      Spreadsheet::Names names;
      for (const Spreadsheet::Row& each : rows_) names.push_back(each.cells[name_]);
      static const std::regex typed_link(R"(\d+(FS|SS|FF|SF).{0,20})");
      builder_.refuse(row.place,
                      fmt::format("'{}' is linked to '{}', but there is no task '{}'", row.cells[name_], item, item),
                      std::regex_match(item, typed_link) ? "a link runs from a finish to a start, with no type or lag"
                                                         : suggestion(item, names));
    }
  }

  [[nodiscard]] std::vector<Link> links_in(const Spreadsheet::Row& row, std::span<const std::size_t> columns) const {
    std::vector<Link> links;
    for (const std::size_t column : columns) add_links(row, row.cells[column], links);
    return links;
  }

  // A dependency of a summary row is one of all the work under it.
  void add_dependencies(std::size_t row) {
    const Place& place = rows_[row].place;
    const auto for_each_pair = [&](std::size_t before, std::size_t after, const auto& add) {
      for (const std::size_t parent : outline_.work_of(before)) {
        for (const std::size_t child : outline_.work_of(after))
          add(rows_[parent].cells[name_], rows_[child].cells[name_]);
      }
    };
    const auto depend = [&](std::size_t before, std::size_t after, double time) {
      is_linked_[before] = is_linked_[after] = true;
      for_each_pair(before, after, [&](const std::string& parent, const std::string& child) {
        builder_.add_dependency(parent, child, 0, time, place);
      });
    };
    for (const Link link : links_in(rows_[row], parents_)) depend(link.row, row, link.time);
    for (const Link link : links_in(rows_[row], children_)) depend(row, link.row, link.time);
    for (const Link link : links_in(rows_[row], carried_)) {
      for_each_pair(link.row, row, [&](const std::string& parent, const std::string& child) {
        builder_.add_carried(parent, child, link.time, place);
      });
    }
  }

  void refuse_sums() const {
    for (std::size_t number = 0; number < rows_.size(); ++number) {
      const Spreadsheet::Row& row = rows_[number];
      const std::string label = is_total(cell(row, id_)) ? cell(row, id_) : row.cells[title_];
      if (is_total(label) && !is_linked_[number] && !outline_.is_summary(number))
        builder_.refuse(row.place, fmt::format("'{}' looks like the sum of other rows", label),
                        "delete the row; or if it is a task, rename it");
    }
    if (const Column row = duration_ ? outline_.suspect(title_, id_, *duration_) : std::nullopt) {
      builder_.refuse(rows_[*row].place,
                      fmt::format("'{}' looks like a summary of the rows below it", rows_[*row].cells[title_]),
                      "add a column 'outline level', in which a summary has a lower number than its parts");
    }
  }

  Spreadsheet table_;
  const std::vector<Spreadsheet::Row>& rows_ = table_.rows();
  WorkflowBuilder& builder_;
  Outline outline_{table_, builder_.watchdog()};
  std::size_t title_ = table_.column(task_names).value();
  std::size_t name_ = title_;
  Column id_ = table_.column(id_names);
  Column duration_ = table_.column(duration_names);
  Column law_ = table_.column(law_names);
  Column cores_ = table_.column({"cores"});
  std::vector<std::size_t> parents_ = columns(parent_names);
  std::vector<std::size_t> children_ = columns(child_names);
  std::vector<std::size_t> carried_ = columns(carried_names);
  std::vector<std::size_t> estimates_ = columns(estimate_names);
  std::vector<std::size_t> times_;
  std::vector<bool> is_linked_ = std::vector<bool>(rows_.size());
  std::unordered_map<std::string, std::size_t> ids_;  // These three give rows.
  std::unordered_map<std::string, std::size_t> names_;
  std::unordered_map<std::string, std::optional<std::size_t>> spellings_;  // None where several share one.
};

}  // namespace

void read_task_table(const Text& text, WorkflowBuilder& builder) { TaskTableReader(text, builder).read(); }

}  // namespace peps
