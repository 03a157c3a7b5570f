// One question put to a model at point after point, with a row for each answer. The command line and Python both run on
// it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parser/model.hpp"
#include "sim/statistics/sampling.hpp"
#include "solvers/solve.hpp"

namespace peps {

enum class Engine : std::uint8_t { solve, sample, simulate };

/// Throws `InputError` if there is none of this name.
Engine engine_named(std::string_view name);

struct Question {
  std::vector<double> times = {};  ///< Empty for the long run.
  bool sensitivity = false;        ///< Also give derivatives of the long-run results, for each constant of the model.
  SolveOptions options = {};
  Engine engine = Engine::solve;
  SampleOptions sampling = {};  ///< Its lumping and resources are taken from `options`.
};

enum class Status : std::uint8_t { ok, bad_input, no_answer, unstable };

/// The one that a whole sweep ends with.
inline Status worse(Status a, Status b) { return a == Status::bad_input || b == Status::ok ? a : b; }

std::string_view name_of(Status status);

struct Row {
  Parameters parameters;
  std::optional<double> time;
  Status status = Status::ok;
  std::string message = {};  ///< Unless it is ok.
  Solution solution = {};
};

/// The status and message for the exception in hand. Rethrows one that should end a sweep, and not only its point.
std::pair<Status, std::string> current_failure();

class Study {
 public:
  /// With `is_sweep`, each solve starts from those before it.
  Study(Model model, Question question, bool is_sweep);

  /// A solution for each time. Throws as `solve` does.
  std::vector<Solution> solve(const Parameters& parameters);

  /// A row for each time. A failure is reported in them.
  std::vector<Row> rows(const Parameters& parameters);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Question& question() const { return question_; }
  /// The times of a point's rows.
  [[nodiscard]] std::vector<std::optional<double>> times() const;
  /// Tells apart the studies whose rows must not be mixed, other than by their tolerance.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

 private:
  Model model_;
  Question question_;
  std::optional<Solver> solver_;
  std::string fingerprint_;
};

}  // namespace peps
