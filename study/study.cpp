#include "study.hpp"

#include "../solvers/sensitivity.hpp"

namespace peps {

std::string_view name_of(Status status) {
  return std::array{"ok", "bad_input", "no_answer"}[static_cast<std::size_t>(status)];
}

std::pair<Status, std::string> current_failure() {
  try {
    throw;
  } catch (const InputError& error) {
    return {Status::bad_input, error.what()};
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
  if (question_.sensitivity && !question_.times.empty())
    throw InputError("derivatives are of long-run results, so they take no time");
  if (is_sweep) solver_.emplace(question_.options);
}

std::vector<std::optional<double>> Study::times() const {
  if (question_.times.empty()) return {std::nullopt};
  return {question_.times.begin(), question_.times.end()};
}

std::vector<Solution> Study::solve(const Parameters& parameters) {
  const Network network = model_.network(parameters);
  const auto& [times, sensitivity, options] = question_;
  if (!times.empty()) return solver_ ? solver_->solve_at(network, times) : solve_at(network, times, options);
  std::vector<Variation> variations;
  for (const auto& constant : sensitivity ? model_.constants(parameters) : decltype(model_.constants())()) {
    variations.push_back({constant.first, constant.second, [&, name = constant.first](double value) {
                            Parameters changed = parameters;
                            changed.emplace_back(name, value);
                            return model_.network(changed);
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
    for (Solution& solution : solve(parameters))
      found.push_back({parameters, solution.time, Status::ok, {}, std::move(solution)});
  } catch (...) {
    const auto [status, message] = current_failure();
    for (const std::optional<double> time : times()) found.push_back({parameters, time, status, message});
  }
  return found;
}

}  // namespace peps
