// A law as text.
#pragma once

#include "peps/model/law.hpp"

namespace peps {

/// Reads `exponential`, `gamma(cv=0.3)` or a plain number, which is fixed. Throws `InputError`, pointing at `place`.
Law parse_law(std::string_view text, const Place& place = {});

}  // namespace peps
