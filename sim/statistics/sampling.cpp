#include "sim/statistics/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "peps/base/error.hpp"

namespace peps {

void SampleOptions::validate() const {
  if (samples && (*samples < 2 || *samples > most_samples))
    throw InputError(fmt::format("the samples must be from 2 to {}", format_count(most_samples)));
  if (precision && !(*precision > 0 && *precision < 1))
    throw InputError(fmt::format("the precision must be between 0 and 1, not {}", *precision));
}

std::uint64_t SampleOptions::grow(std::uint64_t count, double excess) {
  const double needed = 1.1 * excess * excess * static_cast<double>(count);
  if (count == most_samples || (std::isfinite(needed) && excess < 1e3 && needed > 100.0 * most_samples))
    throw LimitError(fmt::format("that precision needs more than {} samples", format_count(most_samples)));
  return std::min(most_samples, static_cast<std::uint64_t>(std::fmin(needed, 16.0 * static_cast<double>(count))) + 1);
}

}  // namespace peps
