// What a study needs to know of the thing that it asks about.
#pragma once

#include "study/json.hpp"

namespace peps {

class Subject {
 public:
  explicit Subject(Question asked) : question(std::move(asked)) {}
  /// For one that only samples.
  explicit Subject(const SampleOptions& sampling)
      : question{.options = {.resources = sampling.resources}, .engine = Engine::simulate, .sampling = sampling} {}
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  virtual ~Subject() = default;

  Question question;

  /// These are as in `Study`. The rows need not have their parameters.
  virtual std::vector<Row> answer(const Parameters& parameters) = 0;
  virtual void add_points(Grid& grid, const Source& csv) const = 0;
  virtual void check(const Parameters& /*parameters*/) const {}
  [[nodiscard]] virtual std::vector<std::string> labels() const { return {}; }
  [[nodiscard]] virtual std::string fingerprint() const = 0;
  /// Of the files that a point names.
  [[nodiscard]] virtual std::string files_fingerprint(const Parameters& /*parameters*/) const { return {}; }

  /// Adds what a row that is ok has found. It includes each label, under its name.
  virtual void describe(const Row& row, Json& json) const = 0;
  /// A row that is ok, for a person who asked for no other.
  [[nodiscard]] virtual std::string page(const Row& row) const = 0;
  /// What a table of several rows says of this one, below them.
  [[nodiscard]] virtual std::string note(const Row& /*row*/) const { return {}; }
  /// What `--save` and `--trace` write for a row that is ok, unless that is states.
  [[nodiscard]] virtual std::string schedule(const Row& /*row*/) const { return {}; }
  [[nodiscard]] virtual std::string trace(const Row& /*row*/) const { return {}; }

  /// Whether a point's rows are told apart by their number, and not their time.
  [[nodiscard]] virtual bool numbers_rows() const { return false; }
  /// Those of a point, found without answering it. Throws as `answer` does.
  [[nodiscard]] virtual std::vector<std::string> result_names(const Parameters& parameters) const = 0;
  /// True only if two points surely have the same.
  [[nodiscard]] virtual bool has_same_results(const Parameters& /*a*/, const Parameters& /*b*/) const { return false; }
  /// The parameters that results may have derivatives for.
  [[nodiscard]] virtual std::vector<std::string> varied(const Parameters& /*parameters*/) const { return {}; }
};

/// The part of a fingerprint that says how samples are drawn.
std::string sampling_fingerprint(const SampleOptions& sampling);

std::shared_ptr<Subject> model_subject(Model model, Question question, bool is_sweep);
std::shared_ptr<Subject> workflow_subject(std::shared_ptr<const Workflow> workflow, WorkflowQuestion question);
std::shared_ptr<Subject> scenario_subject(Source scenario, const SampleOptions& options);

}  // namespace peps
