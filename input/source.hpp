// Users' files as text.
#pragma once

#include <filesystem>
#include <string>

#include "peps/base/error.hpp"

namespace peps {

constexpr std::size_t max_source_bytes = std::size_t{1} << 27U;

/// Throws `InputError` if it is too large, or plainly not UTF-8.
void require_text(const Source& source);

/// These unpack what is gzipped, and read at most a little more than `max_source_bytes`.
Source read_source(const std::filesystem::path& path);
Source read_standard_input();

/// The end of a name that gives its format, in lower case: `.csv` for both `a.CSV` and `a.csv.gz`.
std::string format_ending(std::string_view name);

}  // namespace peps
