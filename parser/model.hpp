// A model as its author wrote it, from which each choice of parameters makes a network.
#pragma once

#include <cstdint>
#include <filesystem>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "input/parameters.hpp"
#include "input/source.hpp"
#include "parser/syntax/dialect.hpp"
#include "peps/base/resources.hpp"
#include "peps/model/network.hpp"

namespace peps {

/// Throws `InputError`, pointing at `place`, if there is no dialect of this name.
Dialect dialect_named(std::string_view name, const Place& place = {});

struct ReadOptions {
  /// For a file that states none. Without either, a file is read only if all dialects agree on it.
  std::optional<Dialect> dialect = {};
  /// More results, each `NAME = EXPRESSION` or a bare expression, in the modern dialect.
  std::vector<std::string> results = {};
  /// More results, in PRISM's property language: single ones, or whole files.
  std::vector<Source> properties = {};
  /// Also report the probability of each state of each automaton, as is done for a model with no result.
  bool marginals = false;
  /// For reading the text. The model does not keep them.
  Resources resources = {};
};

class Model {
 public:
  /// A source whose name ends in `.sm` or `.prism`, before any `.gz`, is in PRISM's language, and any other is SAN.
  /// Checks the syntax. Names are looked up by `network`.
  explicit Model(Source source, const ReadOptions& options = {});

  [[nodiscard]] Network network(const Parameters& parameters = {}, const Resources& resources = {}) const;
  /// The same with one of the `constants` kept as a parameter in its expressions, to be differentiated. Throws
  /// `InputError` if it sets a size, an index or the shape of a law.
  [[nodiscard]] Network varied_network(const Parameters& parameters, const Parameter& varied,
                                       const Resources& resources = {}) const;

  /// The identifiers, in order.
  [[nodiscard]] std::vector<std::string> identifiers() const;

  /// Those that are plain numbers, or arithmetic on them, with their values under `parameters`.
  [[nodiscard]] std::vector<std::pair<std::string, double>> constants(const Parameters& parameters = {}) const;

  /// Changes with the text, other than its line endings, and with the options that it was read with.
  [[nodiscard]] std::string fingerprint() const;

  /// Whether marginals are among the results, whose names may then depend on the parameters.
  [[nodiscard]] bool reports_marginals() const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

Model load(const std::filesystem::path& path, const ReadOptions& options = {});

Model parse(std::string text, const ReadOptions& options = {});

}  // namespace peps
