// Users' files as text.
#pragma once

#include <filesystem>
#include <iosfwd>

#include "../peps/error.hpp"

namespace peps {

constexpr std::size_t max_source_bytes = std::size_t{1} << 27U;

/// Throws `InputError` if it is too large, or plainly not UTF-8.
void require_text(const Source& source);

/// Reads at most a little more than `max_source_bytes`.
Source read_source(std::istream& stream, std::string name);
Source read_source(const std::filesystem::path& path);

}  // namespace peps
