// Where answers go, such that half an answer never replaces a good file.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

namespace peps::cli {

/// Standard output if the path is empty. A file that already holds something is replaced only by `commit`; until then
/// the text goes to a `.partial` file beside it.
class Output {
 public:
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// Without a commit, removes what was written unless `keep` was called.
  ~Output();

  std::ostream& stream();

  /// Throws `LimitError` if the text so far could not be written.
  void flush();

  /// What has been written so far is worth keeping, whatever happens next.
  void keep() { keeps_ = true; }

  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;  // Empty for standard output and for devices.
  std::ofstream file_;
  bool keeps_ = false;
};

}  // namespace peps::cli
