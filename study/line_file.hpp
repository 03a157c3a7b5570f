// A file that never ends in the middle of a line, even if the disk fills up.
#pragma once

#include <streambuf>
#include <string>

namespace peps {

/// A stream's buffer that writes whole lines until it is flushed. If a write fails, what was written of the last line
/// is cut off again, and `errno` says why.
class LineFile : public std::streambuf {
 public:
  /// It takes over the descriptor.
  explicit LineFile(int descriptor) : descriptor_(descriptor) {}
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;
  /// What was not flushed is lost.
  ~LineFile() override;

  [[nodiscard]] int descriptor() const { return descriptor_; }

 protected:
  std::streamsize xsputn(const char* text, std::streamsize size) override;
  int_type overflow(int_type byte) override;
  int sync() override { return write_out(pending_.size()) ? 0 : -1; }

 private:
  bool write_out(std::size_t size);

  int descriptor_;
  std::string pending_;
  int error_ = 0;  // Nothing is written after a failure.
};

}  // namespace peps
