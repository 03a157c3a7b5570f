#include "study/study.hpp"

#include <fmt/format.h>

#include "study/subject.hpp"

namespace peps {

namespace {

const std::array<std::string, 3> engine_names{"solve", "sample", "simulate"};

}  // namespace

Engine engine_named(std::string_view name) { return static_cast<Engine>(index_of_name(name, engine_names, "engine")); }

const std::string& name_of(Engine engine) { return engine_names[static_cast<std::size_t>(engine)]; }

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

std::string sampling_fingerprint(const SampleOptions& sampling) {
  return fmt::format("-{}-{}-{}", sampling.seed, sampling.samples.value_or(0), sampling.precision.value_or(0));
}

Study::Study(Model model, Question question, bool is_sweep)
    : subject_(model_subject(std::move(model), std::move(question), is_sweep)) {}

Study::Study(std::shared_ptr<const Workflow> workflow, WorkflowQuestion question)
    : subject_(workflow_subject(std::move(workflow), std::move(question))) {}

Study::Study(Source scenario, const SampleOptions& options)
    : subject_(scenario_subject(std::move(scenario), options)) {}

void Study::add_points(Grid& grid, const Source& csv) const { subject_->add_points(grid, csv); }

void Study::check(const Parameters& parameters) const { subject_->check(parameters); }

const Question& Study::question() const { return subject_->question; }

std::vector<std::string> Study::labels() const { return subject_->labels(); }

std::string Study::fingerprint(const Parameters& parameters) const {
  if (fingerprint_.empty()) fingerprint_ = subject_->fingerprint();
  return fingerprint_ + subject_->files_fingerprint(parameters);
}

std::vector<std::optional<double>> Study::times() const {
  if (question().times.empty()) return {std::nullopt};
  return {question().times.begin(), question().times.end()};
}

std::vector<Row> Study::answer(const Parameters& parameters) {
  std::vector<Row> found = subject_->answer(parameters);
  for (Row& row : found) row.parameters = parameters;
  return found;
}

std::vector<Solution> Study::solve(const Parameters& parameters) {
  std::vector<Solution> solutions;
  for (Row& row : subject_->answer(parameters)) solutions.push_back(std::move(row.solution));
  return solutions;
}

std::vector<Row> Study::rows(const Parameters& parameters) {
  try {
    return answer(parameters);
  } catch (...) {
    const auto [status, message] = current_failure();
    std::vector<Row> failures;
    for (const std::optional<double> time : times()) failures.push_back({parameters, time, status, message});
    return failures;
  }
}

}  // namespace peps
