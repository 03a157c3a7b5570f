#include "source.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <vector>

#include "../peps/resources.hpp"

namespace peps {

void require_text(const Source& source) {
  if (source.text.size() > max_source_bytes) {
    throw InputError(fmt::format("{} is larger than the limit of {}", source.name, format_bytes(max_source_bytes)));
  }
  if (source.text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not UTF-8 text", source.name), "if it was saved as UTF-16, save it as UTF-8");
  }
}

Source read_source(std::istream& stream, std::string name) {
  std::string text;
  for (std::vector<char> buffer(1U << 16U); stream && text.size() <= max_source_bytes;) {
    stream.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    text.append(buffer.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.fail() && !stream.eof()) {
    throw InputError(fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
  }
  return {std::move(name), std::move(text)};
}

Source read_source(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return read_source(file, path.string());
}

}  // namespace peps
