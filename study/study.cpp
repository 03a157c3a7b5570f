#include "study/study.hpp"

#include <fmt/core.h>

#include "sim/sample.hpp"
#include "solvers/derivatives/sensitivity.hpp"

namespace peps {

namespace {

const std::array<std::string, 3> engine_names{"solve", "sample", "simulate"};

}  // namespace

Engine engine_named(std::string_view name) { return static_cast<Engine>(index_of_name(name, engine_names, "engine")); }

std::string_view name_of(Status status) {
  return std::array{"ok", "bad_input", "no_answer", "unstable"}[static_cast<std::size_t>(status)];
}

std::pair<Status, std::string> current_failure() {
  try {
    throw;
  } catch (const InputError& error) {
    return {Status::bad_input, error.what()};
  } catch (const Unstable& error) {
    return {Status::unstable, error.what()};
  } catch (const LimitError& error) {
    return {Status::no_answer, error.what()};
  } catch (const std::bad_alloc&) {
    return {Status::no_answer, "error: the memory ran out"};
  }
}

Study::Study(Model model, Question question, bool is_sweep)
    : model_(std::move(model)),
      question_(std::move(question)),
      fingerprint_(model_.fingerprint() + (question_.sensitivity ? "s" : "")) {
  question_.options.validate();
  constexpr double bytes_per_row = 2 * sizeof(Row);  // Even one that only reports a failure.
  const auto rows = static_cast<double>(question_.times.size());
  if (rows > 1)
    question_.options.resources.require(bytes_per_row * rows, fmt::format("the rows at {} times", format_count(rows)),
                                        "ask for fewer at once");
  if (question_.options.phases) fingerprint_ += fmt::format("p{}", *question_.options.phases);
  if (question_.sensitivity && !question_.times.empty())
    throw InputError("derivatives take no list of times", "put the time in the result, as in mean(e, 10)");
  if (question_.engine == Engine::solve) {
    if (is_sweep) solver_.emplace(question_.options);
    return;
  }
  if (question_.sensitivity) throw InputError("only 'solve' gives derivatives");
  if (question_.engine == Engine::sample && !question_.times.empty())
    throw InputError("'sample' is of the long run, and takes no time", "use 'simulate'");
  SampleOptions& sampling = question_.sampling;
  sampling.validate();
  sampling.lumping = question_.options.lumping;
  sampling.phases = question_.options.phases;
  sampling.resources = question_.options.resources;
  fingerprint_ += fmt::format("-{}-{}-{}-{}", engine_names[static_cast<std::size_t>(question_.engine)], sampling.seed,
                              sampling.samples.value_or(0), sampling.precision.value_or(0));
}

std::vector<std::optional<double>> Study::times() const {
  if (question_.times.empty()) return {std::nullopt};
  return {question_.times.begin(), question_.times.end()};
}

std::vector<Solution> Study::solve(const Parameters& parameters) {
  const auto& [times, sensitivity, options, engine, sampling] = question_;
  const Network network = model_.network(parameters, options.resources);
  if (engine == Engine::sample) return {sample(network, sampling)};
  if (engine == Engine::simulate)
    return times.empty() ? std::vector{simulate(network, sampling)} : simulate_at(network, times, sampling);
  if (!times.empty()) return solver_ ? solver_->solve_at(network, times) : solve_at(network, times, options);
  std::vector<Variation> variations;
  for (const auto& constant : sensitivity ? model_.constants(parameters) : decltype(model_.constants())()) {
    variations.push_back({constant.first, [&, varied = Parameter(constant.first, constant.second)] {
                            return model_.varied_network(parameters, varied, question_.options.resources);
                          }});
  }
  std::vector<Solution> solutions;
  solutions.push_back(sensitivity ? solve_with_derivatives(network, variations, options)
                      : solver_   ? solver_->solve(network)
                                  : peps::solve(network, options));
  return solutions;
}

std::vector<Row> Study::rows(const Parameters& parameters) {
  std::vector<Row> found;
  try {
    found.reserve(question_.times.size());
    for (Solution& solution : solve(parameters))
      found.push_back({parameters, solution.time, Status::ok, {}, std::move(solution)});
  } catch (...) {
    const auto [status, message] = current_failure();
    for (const std::optional<double> time : times()) found.push_back({parameters, time, status, message});
  }
  return found;
}

}  // namespace peps
