#include "study/line_file.hpp"

#include <unistd.h>

#include <cerrno>

namespace peps {

LineFile::~LineFile() { close(descriptor_); }

std::streamsize LineFile::xsputn(const char* text, std::streamsize size) {
  constexpr std::size_t full = 1U << 16U;
  const std::string_view added(text, size);
  pending_ += added;
  const std::size_t line_end = pending_.size() < full ? std::string_view::npos : added.rfind('\n');
  return line_end == std::string_view::npos || write_out(pending_.size() - added.size() + line_end + 1) ? size : 0;
}

LineFile::int_type LineFile::overflow(int_type byte) {
  const char one = traits_type::to_char_type(byte);
  return byte == traits_type::eof() || xsputn(&one, 1) == 1 ? traits_type::not_eof(byte) : traits_type::eof();
}

bool LineFile::write_out(std::size_t size) {
  std::size_t written = 0;
  while (written < size && error_ == 0) {
    const ssize_t count = write(descriptor_, pending_.data() + written, size - written);
    if (count >= 0) written += count;
    if (count < 0 && errno != EINTR) error_ = errno;
  }
  if (error_ != 0) {
    const std::size_t torn = written - (std::string_view(pending_).substr(0, written).rfind('\n') + 1);
    // A pipe or a terminal cannot be cut, and needs no mending.
    const off_t end = lseek(descriptor_, 0, SEEK_CUR) - static_cast<off_t>(torn);
    if (torn > 0 && end >= 0 && ftruncate(descriptor_, end) == 0) lseek(descriptor_, end, SEEK_SET);
    errno = error_;
  }
  pending_.erase(0, size);
  return error_ == 0;
}

}  // namespace peps
