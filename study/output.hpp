// Where answers go, such that half an answer never replaces a good file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>

#include "study/line_file.hpp"

namespace peps {

/// Standard output if the path is empty. A file that already holds something is replaced only by `commit`; until then
/// the text goes to a new `.partial` file beside it.
class Output {
 public:
  /// `warn` is told where the finished rows are, if they are left beside the file.
  explicit Output(const std::string& path, std::function<void(std::string_view)> warn = {});
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// Without a commit, removes what was written unless some part was good.
  ~Output();

  std::ostream& stream() { return stream_; }

  /// Writes out the text so far, and throws `Error` if it cannot. Once any part was good, the text is worth keeping.
  void finish_part(bool is_good);

  /// Replaces the file, if any part was good.
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;  // Empty for standard output and for devices.
  std::optional<LineFile> file_;
  std::ostream stream_{nullptr};
  std::function<void(std::string_view)> warn_;
  bool keeps_ = false;
};

/// The whole text, or none of it.
void write_file(const std::string& path, std::string_view text);

}  // namespace peps
