#include "input/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <optional>

#include "peps/base/error.hpp"
#include "peps/base/numbers.hpp"

namespace peps {
namespace {

// Splits outside parentheses and brackets.
std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '(' || c == '[' || c == '{') - static_cast<int>(c == ')' || c == ']' || c == '}');
    if (c == separator && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  for (std::string& part : parts) boost::trim(part);
  return parts;
}

void add_range(const std::string& item, std::vector<Parameter::Value>& values) {
  std::vector<double> numbers;
  for (const std::string& part : split(item, ':')) numbers.push_back(number_in(part).value_or(std::nan("")));
  if (numbers.size() > 3 || std::ranges::any_of(numbers, [](double x) { return std::isnan(x); })) {
    throw InputError(fmt::format("'{}' is not a range", item), "write start:stop or start:step:stop, with numbers");
  }
  const double start = numbers.front();
  const double step = numbers.size() == 3 ? numbers[1] : 1;
  const double steps = (numbers.back() - start) / step * (1 + 1e-12);
  if (step == 0 || steps < 0)
    throw InputError(fmt::format("the range {} never reaches its end", item), "write start:step:stop");
  if (steps > 0 && steps < 1) {
    throw InputError(fmt::format("the step of the range {} is larger than its span", item), "write start:step:stop");
  }
  if (steps + static_cast<double>(values.size()) >= Grid::max_points) {
    throw InputError(fmt::format("a sweep has at most {} points", Grid::max_points));
  }
  for (int i = 0; i <= steps; ++i) {  // Rounded as it would be typed: 0.3, not 0.30000000000000004.
    const double value = start + i * step;
    values.emplace_back(std::abs(value) < 1e-12 * std::abs(step) ? 0
                                                                 : number_in(fmt::format("{:.15g}", value)).value());
  }
}

}  // namespace

std::optional<double> number_in(std::string_view text) {
  const std::optional<double> value = take_number(text);
  return text.empty() && value && std::isfinite(*value) ? value : std::nullopt;
}

std::string Parameter::text() const {
  return std::visit([](const auto& held) { return fmt::to_string(held); }, value);
}

std::string Parameter::brief() const {
  constexpr std::size_t shown = 30;  // At each end.
  std::string whole = text();
  const std::size_t head = whole.find_first_of(", ", shown);
  const std::size_t tail = whole.size() > shown ? whole.find_last_of(", ", whole.size() - shown) : 0;
  if (head == std::string::npos || tail == std::string::npos || tail < head + shown) return whole;
  return fmt::format("{} ...{}", whole.substr(0, head + 1), whole.substr(tail));
}

std::vector<Parameter::Value> parse_values(std::string_view text) {
  std::vector<Parameter::Value> values;
  for (const std::string& item : split(text, ',')) {
    if (item.empty()) throw InputError(fmt::format("a value is missing in '{}'", text));
    if (!values.empty() && item.size() == 3 && item[0] == '0' &&
        item.find_first_not_of("0123456789") == std::string::npos)
      throw InputError(fmt::format("'{}' seems to have a thousands separator", text),
                       "a comma parts the values of a list");
    if (const std::size_t dots = item.find(".."); dots != std::string::npos && number_in(item.substr(0, dots)))
      throw InputError(fmt::format("'{}' is not a value", item),
                       "write start:stop to sweep, or [first..last] for a domain");
    if (const std::optional<double> number = number_in(item)) {
      values.emplace_back(*number);
    } else if (split(item, ':').size() > 1 && item.find('?') == std::string::npos) {
      add_range(item, values);
    } else {
      values.emplace_back(item);
    }
  }
  return values;
}

std::vector<double> parse_numbers(std::string_view text, std::string_view what) {
  std::vector<double> numbers;
  for (const Parameter::Value& value : parse_values(text)) {
    if (const auto* word = std::get_if<std::string>(&value))
      throw InputError(fmt::format("the {} '{}' is not a number", what, *word));
    numbers.push_back(std::get<double>(value));
  }
  return numbers;
}

void Grid::add(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string name = boost::trim_copy(std::string(assignment.substr(0, equals)));
  if (equals == std::string_view::npos || name.empty())
    throw InputError(fmt::format("'{}' is not NAME=VALUE", assignment));
  add({name}, parse_values(assignment.substr(equals + 1)));
}

void Grid::add(std::vector<std::string> names, std::vector<Parameter::Value> values) {
  if (names.empty() || values.empty() || values.size() % names.size() != 0)
    throw InputError("a sweep needs at least one value for each parameter");
  const Parameters known = (*this)[0];
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) + std::ranges::count(known, name, &Parameter::name) > 1)
      throw InputError(fmt::format("'{}' is given twice", name));
  }
  if (values.size() / names.size() > max_points / size_)
    throw InputError(fmt::format("a sweep has at most {} points", max_points));
  size_ *= values.size() / names.size();
  axes_.push_back({std::move(names), std::move(values)});
}

Parameters Grid::operator[](std::size_t point) const {
  Parameters parameters;
  for (std::size_t stride = size_; const auto& [names, values] : axes_) {
    const std::size_t rows = values.size() / names.size();
    stride /= rows;
    for (std::size_t at = point / stride % rows * names.size(); const std::string& name : names)
      parameters.emplace_back(name, values[at++]);
  }
  return parameters;
}

Shard Shard::parse(std::string_view text) {
  const std::vector<std::string> parts = split(text, '/');
  const double index = number_in(parts.front()).value_or(-1);
  const double count = number_in(parts.back()).value_or(-1);
  if (parts.size() != 2 || index < 0 || index > count || count < 1 || count > Grid::max_points ||
      index != std::trunc(index) || count != std::trunc(count)) {
    throw InputError(fmt::format("'{}' is not a shard", text), "write I/N, with I from 1 to N");
  }
  return {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

}  // namespace peps
