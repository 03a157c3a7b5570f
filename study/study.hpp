// One question put to a model, a workflow or a scenario at point after point, with a row for each answer. The command
// line and Python both run on it.
#pragma once

#include <cstdint>
#include <variant>

#include "parser/model.hpp"
#include "sim/online/scenario.hpp"
#include "sim/workflow/makespan.hpp"
#include "solvers/solve.hpp"

namespace peps {

enum class Engine : std::uint8_t { solve, sample, simulate };

/// Throws `InputError` if there is none of this name.
Engine engine_named(std::string_view name);
const std::string& name_of(Engine engine);

struct Question {
  std::vector<double> times = {};  ///< Empty for the long run.
  bool sensitivity = false;        ///< Also give derivatives of the long-run results, for each constant of the model.
  SolveOptions options = {};
  Engine engine = Engine::solve;
  SampleOptions sampling = {};  ///< Its lumping and resources are taken from `options`.
};

/// The parameters of a point replace `processors`, `durations`, `transfers`, `deadline`, `scheduler` and `method`, and
/// any key of the platform.
struct WorkflowQuestion {
  MakespanOptions options = {};
  std::optional<Source> platform = {};     ///< In TOML. It replaces that of the options.
  std::vector<Contender> contenders = {};  ///< By default, the first scheduler.
  std::optional<Tradeoff> front = {};      ///< Asks for a Pareto front, in place of contenders.
};

enum class Status : std::uint8_t { ok, bad_input, no_answer, unstable };

/// The one that a whole sweep ends with.
inline Status worse(Status a, Status b) { return a == Status::bad_input || b == Status::ok ? a : b; }

std::string_view name_of(Status status);

/// What a table holds in one place, which may be nothing.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;

struct Row {
  Parameters parameters;
  std::optional<double> time;
  Status status = Status::ok;
  std::string message = {};  ///< Unless it is ok.
  Solution solution = {};
  std::vector<Cell> labels = {};  ///< One for each of `Study::labels`, if it is ok.
  std::size_t number = 1;         ///< Among the `count` schedules of a workflow at one point.
  std::size_t count = 1;
  std::shared_ptr<const Makespan> makespan = {};  ///< All that was found, for a workflow.
  std::shared_ptr<const Forecast> forecast = {};  ///< The same for a scenario.
};

/// The status and message for the exception in hand. Rethrows one that should end a sweep, and not only its point.
std::pair<Status, std::string> current_failure();

class Subject;

/// It is for one thread at a time. Its constructors throw `InputError`.
class Study {
 public:
  /// With `is_sweep`, each solve starts from those before it.
  Study(Model model, Question question, bool is_sweep);
  Study(std::shared_ptr<const Workflow> workflow, WorkflowQuestion question);
  /// Of a scenario in TOML.
  Study(Source scenario, const SampleOptions& options);

  /// A row for each time, or each schedule. Throws `InputError` and `LimitError`.
  std::vector<Row> answer(const Parameters& parameters);
  /// Only the solutions of those.
  std::vector<Solution> solve(const Parameters& parameters);
  /// The same rows, but a failure is reported in them.
  std::vector<Row> rows(const Parameters& parameters);

  /// Adds the points of a CSV file, whose header names what they replace.
  void add_points(Grid& grid, const Source& csv) const;
  /// Throws `InputError` for a fault, such as a misspelt name, that every point like this one would have.
  void check(const Parameters& parameters) const;

  /// For a workflow or a scenario, only its resources and its sampling apply.
  [[nodiscard]] const Question& question() const;
  /// The times of a point's rows.
  [[nodiscard]] std::vector<std::optional<double>> times() const;
  /// The names of what each row says beside its results.
  [[nodiscard]] std::vector<std::string> labels() const;
  /// Tells apart the studies whose rows must not be mixed, other than by their tolerance. It covers any file that the
  /// parameters name.
  [[nodiscard]] std::string fingerprint(const Parameters& parameters = {}) const;
  [[nodiscard]] const Subject& subject() const { return *subject_; }

 private:
  std::shared_ptr<Subject> subject_;
  mutable std::string fingerprint_;  // Found when it is first wanted, since that reads a whole workflow.
};

}  // namespace peps
