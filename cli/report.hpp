// Rows of a few labels and then results, whose columns are known only once all are in.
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
};

class Report {
 public:
  explicit Report(const Destinations& to) : format_(to.format), output_(to.output) {}

  /// Runs `work`, which adds entries. Those that were finished are written even if it throws.
  void write(const std::function<void()>& work);

  void add(Entry entry);

  /// Writes a file for the last entry. Unless that is alone, its number goes before the name's ending.
  void attach(const std::filesystem::path& path, bool is_alone, std::string_view text) const;

 private:
  [[nodiscard]] std::string table() const;

  Format format_;
  Output output_;
  std::vector<Entry> entries_;
};

}  // namespace peps::cli
