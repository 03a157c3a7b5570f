// Text that is read a line at a time.
#pragma once

#include <optional>
#include <vector>

#include "peps/base/error.hpp"

namespace peps {

struct Line {
  Place place;
  std::string_view text;
};

/// Gives the lines that hold anything before a comment, without that.
class LineReader {
 public:
  /// A `comment` of zero stands for none.
  LineReader(std::shared_ptr<const Source> source, char comment);

  std::optional<Line> next();
  /// The next line begins here.
  void skip_to(std::size_t offset) { at_ = offset; }

 private:
  std::shared_ptr<const Source> source_;
  char comment_;
  std::size_t at_;
};

/// Numbers between spaces. Throws `InputError` if the line has anything else.
std::vector<double> numbers_on(const Line& line);

}  // namespace peps
