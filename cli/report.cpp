#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "parser/csv.hpp"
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
  } catch (const Error&) {
    failure = std::current_exception();
  }
  if (format_ != Format::json && !entries_.empty()) output_.stream() << table();
  output_.finish_part(std::ranges::any_of(entries_, &Entry::is_good));
  if (failure) std::rethrow_exception(failure);
  output_.commit();
}

void Report::add(Entry entry) {
  if (format_ == Format::json) {
    output_.stream() << json_line(entry.json);
    output_.finish_part(entry.is_good);
  }
  entries_.push_back(std::move(entry));
}

void Report::attach(const std::filesystem::path& path, bool is_alone, std::string_view text) const {
  const std::string numbered = fmt::format("{}-{}{}", path.stem().string(), entries_.size(), path.extension().string());
  write_file(is_alone ? path : path.parent_path() / numbered, text);
}

std::string Report::table() const {
  if (format_ == Format::table && entries_.size() == 1) return entries_[0].page;
  const auto safe = [&](const std::string& cell) {
    return format_ == Format::csv && !number_in(cell) ? csv_text(cell) : cell;
  };
  Cells names;
  for (const Entry& entry : entries_) {
    for (const Result& result : entry.results) {
      if (std::ranges::count(names, result.name) == 0) names.push_back(result.name);
    }
  }
  std::vector<Cells> rows(1);
  for (const auto& [name, value] : entries_[0].labels) rows[0].push_back(safe(name));
  for (const std::string& name : names) {
    rows[0].push_back(safe(name));
    if (format_ == Format::csv) rows[0].push_back(safe(name + "_error"));
  }
  for (const Entry& entry : entries_) {
    Cells& row = rows.emplace_back();
    for (const auto& [name, value] : entry.labels) row.push_back(safe(value));
    for (const std::string& name : names) {
      const auto found = std::ranges::find(entry.results, name, &Result::name);
      add_cells(found != entry.results.end() ? &*found : nullptr, format_, row);
    }
  }
  if (format_ == Format::table) return aligned(rows);
  std::string text;
  for (const Cells& row : rows) text += csv_line(row);
  return text;
}

}  // namespace peps::cli
