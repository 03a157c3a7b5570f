#include "table_writer.hpp"

#include <fmt/format.h>

#include "study/subject.hpp"
#include "study/text.hpp"

namespace peps::cli {
namespace {

// Room for later rows, which may be longer than the first.
constexpr std::size_t least_leading_width = 7;
constexpr std::size_t least_label_width = 11;
constexpr std::size_t spare_result_width = 3;

std::string text_of(const Cell& cell) {
  if (const auto* const count = std::get_if<std::int64_t>(&cell)) return format_count(static_cast<double>(*count));
  if (const auto* const number = std::get_if<double>(&cell)) return fmt::format("{:.6g}", *number);
  return std::holds_alternative<std::string>(cell) ? std::get<std::string>(cell) : "";
}

}  // namespace

TableWriter::TableWriter(const Study& study, const Columns& columns)
    : study_(study),
      columns_(columns),
      digits_(table_digits(study.question().options.tolerance)),
      titles_(columns.leading()) {
  widths_.assign(titles_.size(), least_leading_width);
  for (std::size_t i = 0; i < columns.labels().size(); ++i) {
    if (columns.labels()[i] == "solved_states") continue;
    shown_labels_.push_back(i);
    titles_.push_back(columns.labels()[i]);
  }
  if (shown_labels_.empty()) titles_.emplace_back("status");
  widths_.resize(titles_.size(), least_label_width);
  for (const std::string& result : columns.results()) {
    titles_.push_back(result);
    for (const std::string& parameter : columns.varied())
      titles_.push_back(fmt::format("d({})/d({})", result, parameter));
  }
  widths_.resize(titles_.size(), digits_ + 2 * spare_result_width);
}

TableWriter::Texts TableWriter::texts_of(const Row& row) const {
  Texts texts;
  for (const Parameter& parameter : row.parameters) texts.push_back(parameter.brief());
  if (row.time) texts.push_back(fmt::to_string(*row.time));
  if (row.status != Status::ok || shown_labels_.empty()) texts.emplace_back(name_of(row.status));
  if (row.status != Status::ok) return texts;
  const std::vector<Cell> labels = columns_.label_cells(row);
  for (const std::size_t label : shown_labels_) texts.push_back(text_of(labels[label]));
  for (const Result* result : columns_.results_of(row)) {
    texts.push_back(result != nullptr ? in_one_cell(*result, digits_) : "");
    for (const std::string& name : columns_.varied()) {
      const bool has_it = result != nullptr && result->derivatives.contains(name);
      texts.push_back(has_it ? in_one_cell(derivative_of(*result, name), digits_) : "");
    }
  }
  return texts;
}

std::string TableWriter::lines(std::span<const Row> rows) {
  const bool is_first = written_ == 0;
  std::vector<Texts> table(is_first ? 1 : 0, titles_);
  for (const Row& row : rows) {
    table.push_back(texts_of(row));
    ++written_;
    const std::string note = row.status == Status::ok ? study_.subject().note(row) : "";
    if (!note.empty()) notes_ += fmt::format("\nRow {}:\n{}", written_, note);
  }
  const std::size_t first_result = columns_.leading().size() + std::max<std::size_t>(shown_labels_.size(), 1);
  for (std::size_t line = 0; is_first && line < table.size(); ++line) {
    for (std::size_t i = 0; i < table[line].size(); ++i)
      widths_[i] =
          std::max(widths_[i], table[line][i].size() + (line > 0 && i >= first_result ? spare_result_width : 0));
  }
  std::string text;
  for (const Texts& texts : table) {
    for (std::size_t i = 0; i < texts.size(); ++i)
      text += fmt::format("{}{:>{}}", i == 0 ? "" : "  ", texts[i], widths_[i]);
    text += '\n';
  }
  return text;
}

}  // namespace peps::cli
