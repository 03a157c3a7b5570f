#include "input/source.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <system_error>
#include <vector>

#include "peps/base/resources.hpp"

namespace peps {
namespace {

// zlib hands over a file that is not gzipped as it is.
Source read_all(gzFile opened, std::string name) {
  const auto refusal = [&](int code) {
    return InputError(fmt::format(
        "cannot read {}: {}", name,
        code == Z_ERRNO ? std::generic_category().message(errno) : "it is gzipped, and damaged or cut short"));
  };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(opened, gzclose);
  if (!file) throw refusal(Z_ERRNO);
  constexpr unsigned piece = 1U << 16U;
  std::string text;
  for (std::vector<char> buffer(piece); text.size() <= max_source_bytes;) {
    const int count = gzread(file.get(), buffer.data(), piece);
    if (count <= 0) break;
    text.append(buffer.data(), count);
  }
  int code = Z_OK;
  gzerror(file.get(), &code);
  if (code != Z_OK) throw refusal(code);
  return {std::move(name), std::move(text)};
}

}  // namespace

void require_text(const Source& source) {
  if (source.text.size() > max_source_bytes) {
    throw InputError(fmt::format("{} is larger than the limit of {}", source.name, format_bytes(max_source_bytes)));
  }
  if (source.text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not UTF-8 text", source.name), "if it was saved as UTF-16, save it as UTF-8");
  }
}

Source read_source(const std::filesystem::path& path) { return read_all(gzopen(path.c_str(), "rbe"), path.string()); }

Source read_standard_input() { return read_all(gzdopen(dup(STDIN_FILENO), "rb"), "<stdin>"); }

std::string format_ending(std::string_view name) {
  const std::filesystem::path path = boost::to_lower_copy(std::string(name));
  return (path.extension() == ".gz" ? path.stem() : path).extension().string();
}

}  // namespace peps
