// The forecast of a scenario.
#include "input/fingerprint.hpp"
#include "study/subject.hpp"
#include "study/text.hpp"

namespace peps {
namespace {

class ScenarioSubject : public Subject {
 public:
  ScenarioSubject(Source scenario, const SampleOptions& options) : Subject(options), scenario_(std::move(scenario)) {
    options.validate();
  }

  std::vector<Row> answer(const Parameters& parameters) override {
    const auto found = std::make_shared<const Forecast>(forecast(scenario_, parameters, question.sampling));
    return {{.solution = found->solution, .forecast = found}};
  }

  void add_points(Grid& grid, const Source& csv) const override {
    peps::add_points(grid, csv, scenario_keys(scenario_, grid[0], question.sampling), question.options.resources,
                     PointValues::words);
  }

  [[nodiscard]] std::string fingerprint() const override {
    Fingerprint hash;
    hash.add(scenario_.text);
    for (const std::string& file : scenario_files(scenario_)) hash.add(read_source(file).text);
    return hash.text('s') + sampling_fingerprint(question.sampling);
  }

  [[nodiscard]] std::string files_fingerprint(const Parameters& parameters) const override {
    std::string text;
    for (const Parameter& parameter : parameters) {
      const std::string path = parameter.text();
      if (std::error_code ignored; std::ranges::count(scenario_file_keys, parameter.name) == 0 ||
                                   !std::filesystem::is_regular_file(path, ignored))
        continue;
      if (!files_.contains(path)) {
        Fingerprint hash;
        hash.add(read_source(path).text);
        files_[path] = hash.text('f');
      }
      text += '-' + files_[path];
    }
    return text;
  }

  void describe(const Row& row, Json& json) const override {
    json["policy"] = row.forecast->policy;
    json["results"] = to_json(row.solution.results);
    json["plan"] = row.forecast->plan;
    json["seconds"] = row.solution.statistics.seconds;
    json["warnings"] = row.solution.warnings;
    add_sampling(json, row.solution.sampling.value());
  }

  [[nodiscard]] std::string page(const Row& row) const override {
    return summary(*row.forecast) + "\n\n" + result_table(row.solution.results);
  }
  [[nodiscard]] std::string trace(const Row& row) const override { return paje_trace(*row.forecast); }

  [[nodiscard]] std::vector<std::string> result_names(const Parameters& parameters) const override {
    return peps::result_names(scenario_, parameters, question.sampling);
  }

  // They depend on the policy and on which keys there are.
  [[nodiscard]] bool has_same_results(const Parameters& a, const Parameters& b) const override {
    return std::ranges::equal(
        a, b, [](const Parameter& x, const Parameter& y) { return x.name != "policy" || x.value == y.value; });
  }

 private:
  Source scenario_;
  mutable std::map<std::string, std::string> files_;  // Their fingerprints, by path.
};

}  // namespace

std::shared_ptr<Subject> scenario_subject(Source scenario, const SampleOptions& options) {
  return std::make_shared<ScenarioSubject>(std::move(scenario), options);
}

}  // namespace peps
