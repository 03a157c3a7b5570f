// A table of a TOML file, whose keys are read one by one. Errors name the key and point at its line.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "input/parameters.hpp"
#include "peps/model/law.hpp"

namespace peps {

class Settings {
 public:
  /// A parameter replaces or adds a key, named as in `load`, `sites.speed` or `sites.2.speed`. The more specific wins.
  explicit Settings(Source source, const Parameters& parameters = {});

  /// The numbers that a key may have.
  struct Limits {
    double least = 0;
    double most = 1e100;
    bool is_whole = false;
  };
  static constexpr Limits not_negative{0, 1e100, false};
  static constexpr Limits positive{1e-100, 1e100, false};
  static constexpr Limits probability{0, 1, false};

  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool has_tables(std::string_view key) const;
  /// Whether `path` would succeed.
  [[nodiscard]] bool has_file(std::string_view key) const;

  /// Without a default, the key is required.
  [[nodiscard]] double number(std::string_view key, Limits limits, std::optional<double> usual = {}) const;
  [[nodiscard]] int count(std::string_view key, int least, int most, std::optional<int> usual = {}) const;
  [[nodiscard]] std::vector<double> numbers(std::string_view key, Limits limits) const;
  [[nodiscard]] std::string text(std::string_view key, std::optional<std::string> usual = {}) const;
  /// The position of the key's value among these. By default the first.
  [[nodiscard]] std::size_t choice(std::string_view key, std::span<const std::string> options) const;
  /// A number or the text of a law.
  [[nodiscard]] Law law(std::string_view key, std::optional<Law> usual = {}) const;
  /// A path, from the folder of the file.
  [[nodiscard]] std::string path(std::string_view key) const;
  /// The tables under `[[key]]`, or the one under `[key]`.
  [[nodiscard]] std::vector<Settings> tables(std::string_view key) const;

  /// Throws `InputError` for the first key that is not among these.
  void allow(const std::vector<std::string>& keys) const;
  /// All the keys that have been allowed so far, in any table, as a parameter would name them.
  [[nodiscard]] std::vector<std::string> allowed() const;

  [[noreturn]] void refuse(std::string_view key, std::string_view cause, std::string_view fix = {}) const;

 private:
  struct Table;
  explicit Settings(std::shared_ptr<const Table> table) : table_(std::move(table)) {}

  std::shared_ptr<const Table> table_;
};

}  // namespace peps
