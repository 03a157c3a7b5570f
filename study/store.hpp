// A file of rows that a sweep adds to, and can take up again after being killed at any moment.
#pragma once

#include <filesystem>
#include <map>

#include "study/columns.hpp"
#include "study/line_file.hpp"

namespace peps {

class Store {
 public:
  /// JSON lines, or CSV if there are `columns`. Opens or creates the file, and drops a torn last line. Throws
  /// `InputError` if it holds anything but rows of this study, or if another process has it open.
  Store(const std::filesystem::path& path, const Study& study, std::optional<Columns> columns = {});
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() { close(); }

  /// The lines of a point's rows, or their status, if they are all there. Rows that report a failure count too.
  [[nodiscard]] std::optional<std::vector<std::string>> lines_of(const Parameters& parameters) const;
  [[nodiscard]] std::optional<Status> status_of(const Parameters& parameters) const;

  /// Adds the lines of those rows that are not there yet.
  void add(std::span<const std::string> lines);

  [[nodiscard]] std::string line_of(const Row& row) const;

  /// Lets others open the file. Nothing can be added afterwards.
  void close();

 private:
  struct Held {
    std::string line;
    Status status;
    std::size_t count;  // Of the rows of its point, if they are numbered.
  };

  [[nodiscard]] const Held* held(const Parameters& parameters, std::optional<double> time, std::size_t number) const;
  /// None unless they are all there.
  [[nodiscard]] std::vector<const Held*> held(const Parameters& parameters) const;
  /// False if it is there already.
  bool hold(std::string line, const Place& place);
  void append(std::string_view text);

  std::filesystem::path path_;
  const Study& study_;
  std::optional<Columns> columns_;
  std::optional<LineFile> file_;
  int owner_;                         // The process that opened it.
  std::map<std::string, Held> rows_;  // By point, time and number.
};

}  // namespace peps
