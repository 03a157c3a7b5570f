// Values that replace a model's identifiers, and sweeps over them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace peps {

struct Parameter {
  /// A number, or SAN text: an expression such as `2 * mu`, or a domain such as `[0..20]`.
  using Value = std::variant<double, std::string>;

  Parameter(std::string name, double number) : name(std::move(name)), value(number) {}
  Parameter(std::string name, Value value) : name(std::move(name)), value(std::move(value)) {}

  [[nodiscard]] std::string text() const;

  std::string name;
  Value value;
};

using Parameters = std::vector<Parameter>;

/// Reads a list whose items are values or inclusive ranges: `1,2,5`, `1:10`, `0:0.25:1`.
std::vector<Parameter::Value> parse_values(std::string_view text);

/// The product of several lists of values. The last list varies fastest.
class Grid {
 public:
  static constexpr std::size_t max_points = 10'000'000;

  /// Adds `NAME=VALUES`.
  void add(std::string_view assignment);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Parameters operator[](std::size_t point) const;

 private:
  struct Axis {
    std::string name;
    std::vector<Parameter::Value> values;
  };

  std::vector<Axis> axes_;
  std::size_t size_ = 1;
};

}  // namespace peps
