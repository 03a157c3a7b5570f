#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/csv.hpp"
#include "study/text.hpp"

namespace peps::cli {
namespace {

using Cells = std::vector<std::string>;

std::string aligned(const std::vector<Cells>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("{}{:>{}}", i == 0 ? "" : "  ", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

void add_cells(const Result* result, Format format, Cells& row) {
  if (format == Format::table) {
    row.push_back(result != nullptr ? in_one_cell(*result, 9) : "");
    return;
  }
  row.push_back(result != nullptr ? fmt::to_string(result->value) : "");
  row.push_back(result != nullptr && !std::isnan(result->error) ? fmt::to_string(result->error) : "");
}

}  // namespace

void Report::write(const std::function<void()>& work) {
  std::exception_ptr failure;
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  if (format_ == Format::table && !entries_.empty()) output_.stream() << table();
  write_rows();
  if (failure) std::rethrow_exception(failure);
  output_.commit();
}

void Report::add(Entry entry) {
  has_good_ = has_good_ || entry.is_good;
  entries_.push_back(std::move(entry));
}

void Report::finish_point() {
  if (format_ == Format::json || (format_ == Format::csv && has_good_)) write_rows();
}

void Report::write_rows() {
  for (; format_ != Format::table && written_ < entries_.size(); ++written_) {
    if (format_ == Format::csv && written_ == 0) output_.stream() << csv_line(header());
    const Entry& entry = entries_[written_];
    output_.stream() << (format_ == Format::json ? json_line(entry.json) : csv_line(row_of(entry)));
  }
  output_.finish_part(has_good_);
}

void Report::attach(const std::filesystem::path& path, bool is_alone, std::string_view text) const {
  const std::string numbered = fmt::format("{}-{}{}", path.stem().string(), entries_.size(), path.extension().string());
  write_file(is_alone ? path : path.parent_path() / numbered, text);
}

std::string Report::cell(const std::string& text) const {
  return format_ == Format::csv && !number_in(text) ? csv_text(text) : text;
}

Cells Report::header() {
  Cells cells;
  for (const auto& [name, value] : entries_[0].labels) cells.push_back(cell(name));
  for (const Entry& entry : entries_) {
    for (const Result& result : entry.results) {
      if (std::ranges::count(names_, result.name) > 0) continue;
      cells.push_back(names_.emplace_back(result.name));
      if (format_ == Format::csv) cells.push_back(result.name + "_error");
    }
  }
  return cells;
}

Cells Report::row_of(const Entry& entry) const {
  Cells cells;
  for (const auto& [name, value] : entry.labels) cells.push_back(cell(value));
  for (const std::string& name : names_) {
    const auto found = std::ranges::find(entry.results, name, &Result::name);
    add_cells(found != entry.results.end() ? &*found : nullptr, format_, cells);
  }
  return cells;
}

std::string Report::table() {
  if (entries_.size() == 1) return entries_[0].page;
  std::vector<Cells> rows{header()};
  std::string notes;
  for (const Entry& entry : entries_) {
    if (!entry.note.empty()) notes += fmt::format("\nRow {}:\n{}", rows.size(), entry.note);
    rows.push_back(row_of(entry));
  }
  return aligned(rows) + notes;
}

}  // namespace peps::cli
