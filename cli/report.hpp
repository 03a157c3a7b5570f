// Rows of a few labels and then results, whose columns are known only once some are in.
#pragma once

#include "commands.hpp"
#include "study/json.hpp"

namespace peps::cli {

struct Entry {
  std::vector<std::pair<std::string, std::string>> labels;  ///< The same names in every entry.
  std::vector<Result> results;
  Json json;
  std::string page;  ///< What a table shows if it is the only entry.
  bool is_good = true;
  std::string note = {};  ///< What it shows below, if not.
};

class Report {
 public:
  Report(const Destinations& to, Terminal& terminal) : format_(to.format), output_(to.output, terminal.sayer()) {}

  /// Runs `work`, which adds entries. Those that were finished are written even if it throws.
  void write(const std::function<void()>& work);

  void add(Entry entry);

  /// Writes the rows so far, unless they are for a table. The first that have results settle the columns of CSV.
  void finish_point();

  /// Writes a file for the last entry. Unless that is alone, its number goes before the name's ending.
  void attach(const std::filesystem::path& path, bool is_alone, std::string_view text) const;

 private:
  using Cells = std::vector<std::string>;

  void write_rows();
  /// Settles the columns.
  Cells header();
  [[nodiscard]] Cells row_of(const Entry& entry) const;
  [[nodiscard]] std::string cell(const std::string& text) const;
  std::string table();

  Format format_;
  Output output_;
  std::vector<Entry> entries_;
  std::size_t written_ = 0;
  bool has_good_ = false;
  Cells names_;  // Of the results.
};

}  // namespace peps::cli
