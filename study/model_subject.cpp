// A network's results, solved, sampled or simulated.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/sample.hpp"
#include "solvers/derivatives/sensitivity.hpp"
#include "study/subject.hpp"
#include "study/text.hpp"

namespace peps {
namespace {

// Its sampling gets the options that it shares with solving.
Question validated(Question question) {
  question.options.validate();
  constexpr double bytes_per_row = 2 * sizeof(Row);  // Even one that only reports a failure.
  const auto rows = static_cast<double>(question.times.size());
  if (rows > 1)
    question.options.resources.require(bytes_per_row * rows, fmt::format("the rows at {} times", format_count(rows)),
                                       "ask for fewer at once");
  if (question.sensitivity && !question.times.empty())
    throw InputError("derivatives take no list of times", "put the time in the result, as in mean(e, 10)");
  if (question.engine == Engine::solve) return question;
  if (question.sensitivity) throw InputError("only 'solve' gives derivatives");
  if (question.engine == Engine::sample && !question.times.empty())
    throw InputError("'sample' is of the long run, and takes no time", "use 'simulate'");
  question.sampling.validate();
  question.sampling.lumping = question.options.lumping;
  question.sampling.phases = question.options.phases;
  question.sampling.resources = question.options.resources;
  return question;
}

class ModelSubject : public Subject {
 public:
  ModelSubject(Model model, Question asked, bool is_sweep)
      : Subject(validated(std::move(asked))), model_(std::move(model)) {
    if (is_sweep && question.engine == Engine::solve) solver_.emplace(question.options);
  }

  std::vector<Row> answer(const Parameters& parameters) override {
    std::vector<Row> rows;
    rows.reserve(question.times.size());
    for (Solution& solution : solutions(parameters)) {
      Row& row = rows.emplace_back(Row{.time = solution.time});
      row.labels = {count_cell(solution.states), count_cell(solution.solved_states)};
      row.solution = std::move(solution);
    }
    return rows;
  }

  void add_points(Grid& grid, const Source& csv) const override {
    peps::add_points(grid, csv, model_.identifiers(), question.options.resources);
  }

  void check(const Parameters& parameters) const override { static_cast<void>(model_.constants(parameters)); }

  [[nodiscard]] std::vector<std::string> labels() const override { return {"states", "solved_states"}; }

  [[nodiscard]] std::string fingerprint() const override {
    std::string text = model_.fingerprint() + (question.sensitivity ? "s" : "");
    if (question.options.phases) text += fmt::format("p{}", *question.options.phases);
    if (question.engine != Engine::solve)
      text += '-' + name_of(question.engine) + sampling_fingerprint(question.sampling);
    return text;
  }

  void describe(const Row& row, Json& json) const override {
    const Solution& solution = row.solution;
    json["states"] = to_json(count_cell(solution.states));
    json["solved_states"] = to_json(count_cell(solution.solved_states));
    json["results"] = to_json(solution.results, question.sensitivity);
    json["closed_classes"] = to_json(count_cell(solution.closed_classes));
    const SolveStatistics& statistics = solution.statistics;
    json["method"] = fmt::format("{}", fmt::join(statistics.methods, ", "));
    json["seconds"] = statistics.seconds;
    json["warnings"] = solution.warnings;
    if (solution.sampling) {
      add_sampling(json, *solution.sampling);
      return;
    }
    json["sweeps"] = statistics.sweeps;
    json["compile_seconds"] = statistics.compile_seconds;
    json["proof_seconds"] = statistics.proof_seconds;
    json["descriptor_bytes"] = to_json(count_cell(statistics.descriptor_bytes));
  }

  [[nodiscard]] std::string page(const Row& row) const override {
    const int digits = table_digits(question.options.tolerance);
    const std::string text =
        summary(row.parameters, row.solution) + "\n\n" + result_table(row.solution.results, digits);
    std::vector<Result> derivatives;
    for (const Result& result : row.solution.results) {
      for (const auto& [name, slope] : result.derivatives) derivatives.push_back(derivative_of(result, name));
    }
    return derivatives.empty() ? text : text + "\n" + result_table(derivatives, digits, "derivative");
  }

  [[nodiscard]] std::vector<std::string> result_names(const Parameters& parameters) const override {
    std::vector<std::string> names;
    const Network network = model_.network(parameters, question.options.resources);
    for (const Query& query : network.queries) names.push_back(query.name);
    return names;
  }

  [[nodiscard]] bool has_same_results(const Parameters& /*a*/, const Parameters& /*b*/) const override {
    return !model_.reports_marginals();
  }

  [[nodiscard]] std::vector<std::string> varied(const Parameters& parameters) const override {
    std::vector<std::string> names;
    if (!question.sensitivity) return names;
    for (const auto& [name, value] : model_.constants(parameters)) names.push_back(name);
    return names;
  }

 private:
  std::vector<Solution> solutions(const Parameters& parameters) {
    const auto& [times, sensitivity, options, engine, sampling] = question;
    const Network network = model_.network(parameters, options.resources);
    if (engine == Engine::sample) return {sample(network, sampling)};
    if (engine == Engine::simulate)
      return times.empty() ? std::vector{simulate(network, sampling)} : simulate_at(network, times, sampling);
    if (!times.empty()) return solver_ ? solver_->solve_at(network, times) : solve_at(network, times, options);
    if (sensitivity) return {solve_with_derivatives(network, variations(parameters), options)};
    return {solver_ ? solver_->solve(network) : solve(network, options)};
  }

  [[nodiscard]] std::vector<Variation> variations(const Parameters& parameters) const {
    std::vector<Variation> all;
    for (const auto& [name, value] : model_.constants(parameters)) {
      all.push_back({name, [this, &parameters, varied = Parameter(name, value)] {
                       return model_.varied_network(parameters, varied, question.options.resources);
                     }});
    }
    return all;
  }

  Model model_;
  std::optional<Solver> solver_;
};

}  // namespace

std::shared_ptr<Subject> model_subject(Model model, Question question, bool is_sweep) {
  return std::make_shared<ModelSubject>(std::move(model), std::move(question), is_sweep);
}

}  // namespace peps
