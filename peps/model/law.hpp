// Laws of durations. Each is a mean times a shape whose mean is 1.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "peps/base/error.hpp"

namespace peps {

/// A variate of mean 1: `floor`, plus `1 - floor` times a base variate over its mean.
struct Shape {
  enum class Base : std::uint8_t {
    none,
    exponential,
    gamma,             ///< Of shape `a`.
    hyperexponential,  ///< Of mean 1 / 2a with probability `a`, and else 1 / 2(1 - a).
    lognormal,         ///< Its logarithm has deviation `a`.
    normal,            ///< Of mean 1 and deviation `a`, given that it is positive.
    uniform,           ///< This and the next two are from 0 to 1.
    triangular,        ///< With its peak at `a`.
    beta,              ///< Of `a` and `b`.
    empirical,         ///< Of mean `a` and variance `b`.
  };

  Base base = Base::none;
  double a = 0;
  double b = 0;
  double floor = 0;
  std::shared_ptr<const std::vector<double>> values = {};  ///< Of an empirical law, in order.

  /// What a base variate is multiplied by.
  [[nodiscard]] double scale() const;
  [[nodiscard]] double variance() const;
  /// The probability of being at most x.
  [[nodiscard]] double cdf(double x) const;
  /// Its number of exponential phases in a row, or 0 if it is not of that kind.
  [[nodiscard]] int erlang_phases() const;

  auto operator<=>(const Shape&) const = default;  // NOLINT(modernize-use-nullptr): it misreads the generated code.
};

struct Law {
  Shape shape = {};
  double mean = 1;
  bool has_mean = false;  ///< Whether it was stated. If not, the law takes the mean of whatever it is applied to.

  [[nodiscard]] bool is_fixed() const { return shape.base == Shape::Base::none || mean == 0; }
  [[nodiscard]] double variance() const { return mean * mean * shape.variance(); }
};

struct LawArgument {
  std::string name;  ///< Empty if it is given by position.
  double value;
};

/// As in `gamma(cv=0.3)`. Throws `InputError`, pointing at `place`, if there is no such law.
Law make_law(std::string_view name, std::span<const LawArgument> arguments, const Place& place = {});

}  // namespace peps
