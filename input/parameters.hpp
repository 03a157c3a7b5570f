// Values that replace a model's identifiers, and sweeps over them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "peps/base/error.hpp"
#include "peps/base/resources.hpp"

namespace peps {

struct Parameter {
  /// A number, or SAN text: an expression such as `2 * mu`, or a domain such as `[0..20]`.
  using Value = std::variant<double, std::string>;

  Parameter(std::string name, double number) : name(std::move(name)), value(number) {}
  Parameter(std::string name, Value value) : name(std::move(name)), value(std::move(value)) {}

  [[nodiscard]] std::string text() const;
  /// For people: the middle of a long array or expression is left out.
  [[nodiscard]] std::string brief() const;

  std::string name;
  Value value;
};

using Parameters = std::vector<Parameter>;

/// Reads a list whose items are values or inclusive ranges: `1,2,5`, `1:10`, `0:0.25:1`.
std::vector<Parameter::Value> parse_values(std::string_view text);

/// The same, where each must be a number. `what` names one in a message.
std::vector<double> parse_numbers(std::string_view text, std::string_view what);

/// The product of several lists of values, or of tables of points. The last varies fastest.
class Grid {
 public:
  static constexpr std::size_t max_points = 10'000'000;

  /// Adds `NAME=VALUES`.
  void add(std::string_view assignment);
  /// Adds a table, given row by row.
  void add(std::vector<std::string> names, std::vector<Parameter::Value> values);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Parameters operator[](std::size_t point) const;

 private:
  struct Axis {
    std::vector<std::string> names;
    std::vector<Parameter::Value> values;
  };

  std::vector<Axis> axes_;
  std::size_t size_ = 1;
};

/// What a value in a table of points may be, if it is not a number.
enum class PointValues : std::uint8_t { formulas, words };

/// Adds the points of a CSV file, whose header has some of these names.
void add_points(Grid& grid, const Source& csv, std::span<const std::string> identifiers,
                const Resources& resources = {}, PointValues others = PointValues::formulas);

/// The whole of `text`, if it is a finite number.
std::optional<double> number_in(std::string_view text);

/// One of `count` equal shares of a sweep's points.
struct Shard {
  std::size_t index = 1;  ///< From 1. 0 is the same as `count`, so that job arrays may count from either.
  std::size_t count = 1;

  /// Reads `I/N`.
  static Shard parse(std::string_view text);
  [[nodiscard]] bool has(std::size_t point) const { return (point + 1) % count == index % count; }
};

}  // namespace peps
