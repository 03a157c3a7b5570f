// What is asked of anything that draws samples.
#pragma once

#include <cstdint>
#include <optional>

#include "peps/base/resources.hpp"

namespace peps {

struct SampleOptions {
  static constexpr std::uint64_t usual_samples = 10'000;
  static constexpr std::uint64_t most_samples = 1'000'000'000;

  std::optional<std::uint64_t> samples = {};  ///< With a precision, how many to begin with.
  std::optional<double> precision = {};       ///< Goes on until each interval is within this share of its value.
  std::uint64_t seed = 1;
  bool keep = false;  ///< Also give the samples themselves, or for a simulation its first trajectory.
  bool lumping = true;
  std::optional<int> phases = {};  ///< For `sample`, as in `SolveOptions`.
  Resources resources = {};

  /// Throws `InputError` if an option is out of range.
  void validate() const;

  /// How many samples to have next, if `count` left the worst interval `excess` times too wide. Throws `LimitError` if
  /// that is too many.
  [[nodiscard]] static std::uint64_t grow(std::uint64_t count, double excess);
};

}  // namespace peps
