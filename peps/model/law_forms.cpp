// The ways in which a law can be written.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "peps/model/law.hpp"

namespace peps {
namespace {

using Base = Shape::Base;

constexpr double least_cv = 1e-5;  // A spread too small to tell from none is none.

class Arguments {
 public:
  // The first `positional` of the names may be left out.
  Arguments(std::string_view law, std::span<const LawArgument> given, const Place& place,
            std::vector<std::string> names, std::size_t positional)
      : law_(law), place_(place), names_(std::move(names)) {
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (given[i].name.empty() && i >= positional) refuse("needs its arguments named");
      const std::string& name = given[i].name.empty() ? names_[i] : given[i].name;
      if (std::ranges::count(names_, name) == 0) refuse(fmt::format("has no argument '{}'", name));
      if (!values_.emplace(name, given[i].value).second) refuse(fmt::format("is given '{}' twice", name));
      if (!(given[i].value >= 0 && given[i].value < 1e100))
        refuse(fmt::format("cannot have {} = {}", name, given[i].value));
    }
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(place_, fmt::format("the law '{}' {}", law_, cause),
                     fmt::format("it takes {}", fmt::join(names_, ", ")));
  }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  double operator[](const std::string& name) const {
    if (!has(name)) refuse(fmt::format("needs '{}'", name));
    return values_.at(name);
  }

  void allow_one(std::initializer_list<std::string> names) const {
    if (std::ranges::count_if(names, [&](const std::string& name) { return has(name); }) > 1)
      refuse(fmt::format("takes only one of {}", fmt::join(names.begin(), names.end(), ", ")));
  }

  // The deviation over the mean.
  [[nodiscard]] double cv() const {
    allow_one({"cv", "sd"});
    const double cv = has("sd") ? (*this)["sd"] / (*this)["mean"] : (*this)["cv"];
    if (!(cv <= 100)) refuse("cannot have a deviation of over 100 times its mean");
    return cv;
  }

  // With the mean that is stated, if any.
  [[nodiscard]] Law with(Shape shape, double cv = 1) const {
    allow_one({"mean", "rate"});
    if (has("rate") && !((*this)["rate"] > 1e-100)) refuse("needs a positive rate");
    return {cv < least_cv ? Shape() : std::move(shape),
            has("rate")   ? 1 / (*this)["rate"]
            : has("mean") ? (*this)["mean"]
                          : 1,
            has("mean") || has("rate")};
  }

  // A law from `low` to `high`, whose base has this mean.
  [[nodiscard]] Law between(Shape shape, double base_mean) const {
    const double low = (*this)["low"];
    const double high = (*this)["high"];
    if (low > high || (has("mode") && !(low <= (*this)["mode"] && (*this)["mode"] <= high)))
      refuse("needs its arguments in rising order");
    if (low == high) return {{}, low, true};
    const double mean = low + (high - low) * base_mean;
    shape.floor = low / mean;
    return {high - low < least_cv * mean ? Shape() : shape, mean, true};
  }

  [[nodiscard]] double peak() const { return ((*this)["mode"] - (*this)["low"]) / ((*this)["high"] - (*this)["low"]); }

 private:
  std::string_view law_;
  const Place& place_;
  std::vector<std::string> names_;
  std::map<std::string, double> values_;
};

Shape gamma_shape(double shape) { return shape == 1 ? Shape{Base::exponential} : Shape{Base::gamma, shape}; }

Law gamma(const Arguments& given) {
  given.allow_one({"shape", "cv", "sd"});
  const double shape = given.has("shape") ? given["shape"] : 1 / std::pow(given.cv(), 2);
  if (shape < 1e-4) given.refuse("needs a shape of at least 0.0001");
  return given.with(gamma_shape(shape), 1 / std::sqrt(shape));
}

Law erlang(const Arguments& given) {
  if (given["k"] < 1 || given["k"] != std::trunc(given["k"])) given.refuse("needs a whole number of phases, k");
  return given.with(gamma_shape(given["k"]), 1 / std::sqrt(given["k"]));
}

// Its two branches take equal shares of the mean.
Law hyperexponential(const Arguments& given) {
  const double squared = std::pow(given.cv(), 2);
  if (squared < 1) given.refuse("needs a cv of at least 1");
  return given.with({Base::hyperexponential, (1 + std::sqrt((squared - 1) / (squared + 1))) / 2});
}

Law uniform(const Arguments& given) {
  if (given.has("low") || given.has("high")) {
    given.allow_one({"low", "mean", "cv", "sd"});
    return given.between({Base::uniform}, 0.5);
  }
  const double reach = given.has("cv") || given.has("sd") ? std::sqrt(3) * given.cv() : 1;
  if (reach > 1) given.refuse("would be negative at times with a cv of over 0.577");
  return given.with({.base = Base::uniform, .floor = 1 - reach}, reach);
}

Law uncertainty(const Arguments& given) {
  if (given["level"] < 1) given.refuse("needs a level of at least 1");
  return given.with({Base::beta, 2, 5, 1 / (1 + (given["level"] - 1) * 2 / 7)}, given["level"] - 1);
}

Law empirical(std::span<const LawArgument> arguments, const Place& place) {
  std::vector<double> values;
  for (const auto& [name, value] : arguments) values.push_back(name.empty() && value < 1e100 ? value : -1);
  std::ranges::sort(values);
  if (values.empty() || values[0] < 0)
    throw InputError(place, "the law 'empirical' takes a list of durations, none of them negative");
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  if (values.back() - values.front() <= least_cv * mean)
    return {{}, std::clamp(mean, values.front(), values.back()), true};
  double variance = 0;
  for (const double value : values) variance += (value - mean) * (value - mean) / static_cast<double>(values.size());
  return {{Base::empirical, mean, variance, 0, std::make_shared<std::vector<double>>(std::move(values))}, mean, true};
}

}  // namespace

Law make_law(std::string_view name, std::span<const LawArgument> arguments, const Place& place) {
  const auto read = [&](std::vector<std::string> names, std::size_t positional) {
    return Arguments(name, arguments, place, std::move(names), positional);
  };
  if (name == "fixed") return read({"mean"}, 1).with({});
  if (name == "exponential") return read({"mean", "rate"}, 1).with({Base::exponential});
  if (name == "erlang") return erlang(read({"k", "mean"}, 1));
  if (name == "gamma") return gamma(read({"cv", "sd", "shape", "mean"}, 0));
  if (name == "hyperexponential") return hyperexponential(read({"cv", "sd", "mean"}, 0));
  if (name == "uniform") return uniform(read({"low", "high", "cv", "sd", "mean"}, 2));
  if (name == "uncertainty") return uncertainty(read({"level", "mean"}, 1));
  if (name == "empirical") return empirical(arguments, place);
  if (name == "lognormal" || name == "normal") {
    const Arguments given = read({"cv", "sd", "mean"}, 0);
    const double cv = given.cv();
    return given.with(
        name == "normal" ? Shape{Base::normal, cv} : Shape{Base::lognormal, std::sqrt(std::log1p(cv * cv))}, cv);
  }
  if (name == "triangular" || name == "pert") {
    const Arguments given = read({"low", "mode", "high"}, 3);
    const double peak = given.peak();
    return name == "pert" ? given.between({Base::beta, 1 + 4 * peak, 5 - 4 * peak}, (1 + 4 * peak) / 6)
                          : given.between({Base::triangular, peak}, (1 + peak) / 3);
  }
  static const std::vector<std::string> names{"fixed",       "exponential", "erlang",  "gamma",      "hyperexponential",
                                              "lognormal",   "normal",      "uniform", "triangular", "pert",
                                              "uncertainty", "empirical"};
  refuse_name(name, names, "law", place);
}

}  // namespace peps
