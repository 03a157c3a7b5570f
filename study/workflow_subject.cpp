// A workflow's makespan under some schedulers, or its Pareto front.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "input/fingerprint.hpp"
#include "input/law_text.hpp"
#include "input/settings.hpp"
#include "study/makespans.hpp"
#include "study/subject.hpp"

namespace peps {
namespace {

const std::vector<std::string> workflow_keys{"processors", "bandwidth", "latency",   "durations",
                                             "transfers",  "deadline",  "scheduler", "method"};

double number_of(const Parameter& parameter) {
  if (const double* const number = std::get_if<double>(&parameter.value)) return *number;
  throw InputError(fmt::format("'{}' must be a number, not '{}'", parameter.name, parameter.text()));
}

std::string described(const Shape& shape) {
  const std::vector<double> none;
  return fmt::format("{} {} {} {} {}", static_cast<int>(shape.base), shape.a, shape.b, shape.floor,
                     fmt::join(shape.values ? *shape.values : none, ","));
}

void add_workflow(const Workflow& workflow, Fingerprint& hash) {
  for (const Task& task : workflow.tasks)
    hash.add(fmt::format("{} {} {} {} {}", task.name, task.duration, task.cores, fmt::join(task.times, ","),
                         task.shape ? described(*task.shape) : ""));
  for (const auto* links : {&workflow.dependencies, &workflow.carried}) {
    hash.add(std::to_string(links->size()));
    for (const Dependency& link : *links)
      hash.add(fmt::format("{} {} {} {}", link.parent, link.child, link.bytes, link.time));
  }
}

void add_question(const WorkflowQuestion& asked, Fingerprint& hash) {
  const MakespanOptions& options = asked.options;
  hash.add(asked.platform ? asked.platform->text : "");
  for (const Platform::Processor& processor : options.platform.processors)
    hash.add(fmt::format("{} {}", processor.speed, processor.failure_rate));
  hash.add(fmt::format("{} {} {} {} {} {} {} {}", options.platform.bandwidth, options.platform.latency,
                       described(options.durations), described(options.transfers), options.method,
                       options.deadline.value_or(infinity), options.cycle,
                       asked.front ? static_cast<int>(*asked.front) : -1));
  for (const auto& [name, schedule] : asked.contenders)
    hash.add(schedule ? fmt::format("{};{}", fmt::join(schedule->order, ","), fmt::join(schedule->processor, ","))
                      : name);
}

class WorkflowSubject : public Subject {
 public:
  WorkflowSubject(std::shared_ptr<const Workflow> workflow, WorkflowQuestion asked)
      : Subject(asked.options.sampling), workflow_(std::move(workflow)), asked_(std::move(asked)) {
    asked_.options.sampling.validate();
    if (asked_.front && !asked_.contenders.empty()) throw InputError("a Pareto front chooses its own schedulers");
    if (asked_.contenders.empty()) asked_.contenders.emplace_back();
  }

  std::vector<Row> answer(const Parameters& parameters) override {
    const WorkflowQuestion asked = at(parameters);
    std::vector<Makespan> all = asked.front ? pareto_front(*workflow_, asked.options, *asked.front)
                                            : compare(*workflow_, asked.options, asked.contenders);
    std::vector<Row> rows;
    for (Makespan& found : all) {
      Row& row = rows.emplace_back(Row{.solution = found.solution, .number = rows.size() + 1, .count = all.size()});
      row.labels.resize(1);
      if (found.processors > 0) row.labels[0] = static_cast<std::int64_t>(found.processors);
      row.labels.emplace_back(found.scheduler);
      row.labels.emplace_back(found.is_dynamic ? "dynamic" : "static");
      row.labels.emplace_back(found.planned);
      row.makespan = std::make_shared<const Makespan>(std::move(found));
    }
    return rows;
  }

  void add_points(Grid& grid, const Source& csv) const override {
    std::vector<std::string> keys = workflow_keys;
    if (asked_.platform) {
      const Settings settings(*asked_.platform);
      read_platform_alone(settings);
      std::ranges::copy_if(settings.allowed(), std::back_inserter(keys),
                           [](const std::string& key) { return key.find('.') != std::string::npos; });
    }
    peps::add_points(grid, csv, keys, question.options.resources, PointValues::words);
  }

  void check(const Parameters& parameters) const override {
    for (const Parameter& parameter : parameters) {
      index_of_name(parameter.name.substr(0, parameter.name.find('.')), workflow_keys, "parameter");
      if (parameter.name == "processors" && asked_.platform && Settings(*asked_.platform).has_tables("processors"))
        throw InputError("a count of processors would drop the speeds and failure rates of the platform's",
                         "sweep processors.count, or processors.1.count");
      if (parameter.name == "scheduler" &&
          (asked_.front || asked_.contenders.size() > 1 || asked_.contenders[0].schedule))
        throw InputError("'scheduler' cannot be swept where schedules are compared, given or searched for");
    }
  }

  [[nodiscard]] std::vector<std::string> labels() const override {
    return {"processors", "scheduler", "kind", "planned"};
  }

  [[nodiscard]] std::string fingerprint() const override {
    Fingerprint hash;
    add_workflow(*workflow_, hash);
    add_question(asked_, hash);
    return hash.text('w') + sampling_fingerprint(question.sampling);
  }

  void describe(const Row& row, Json& json) const override { json.update(to_json(*row.makespan, *workflow_)); }
  [[nodiscard]] std::string page(const Row& row) const override { return page_of(*row.makespan, *workflow_); }
  [[nodiscard]] std::string note(const Row& row) const override {
    return asked_.front ? plan_of(*row.makespan, *workflow_) : "";
  }
  [[nodiscard]] std::string schedule(const Row& row) const override {
    return schedule_table(*row.makespan, *workflow_);
  }
  [[nodiscard]] std::string trace(const Row& row) const override { return paje_trace(*row.makespan, *workflow_); }
  [[nodiscard]] bool numbers_rows() const override { return true; }

  [[nodiscard]] std::vector<std::string> result_names(const Parameters& parameters) const override {
    std::vector<std::string> names = peps::result_names(at(parameters).options);
    if (!asked_.front && asked_.contenders.size() > 1) names.emplace_back("difference");
    return names;
  }

 private:
  [[nodiscard]] WorkflowQuestion at(const Parameters& parameters) const {
    check(parameters);
    WorkflowQuestion asked = asked_;
    Parameters of_platform;
    for (const Parameter& parameter : parameters) {
      if (parameter.name == "durations") {
        asked.options.durations = parse_law(parameter.text()).shape;
      } else if (parameter.name == "transfers") {
        asked.options.transfers = parse_law(parameter.text()).shape;
      } else if (parameter.name == "deadline") {
        asked.options.deadline = number_of(parameter);
      } else if (parameter.name == "scheduler") {
        asked.contenders = {{parameter.text()}};
      } else if (parameter.name == "method") {
        asked.options.method = parameter.text();
      } else {
        of_platform.push_back(parameter);
      }
    }
    if (asked.platform || !of_platform.empty()) asked.options.platform = platform_with(of_platform);
    return asked;
  }

  [[nodiscard]] Platform platform_with(const Parameters& keys) const {
    if (asked_.platform) return read_platform_alone(Settings(*asked_.platform, keys));
    if (!asked_.options.platform.processors.empty())
      throw InputError(fmt::format("'{}' can be swept only on a platform that is given as TOML", keys[0].name));
    if (keys.size() == 1 && keys[0].name == "processors") return Platform::alike(number_of(keys[0]));
    return read_platform_alone(Settings({"-D", ""}, keys));
  }

  std::shared_ptr<const Workflow> workflow_;
  WorkflowQuestion asked_;
};

}  // namespace

std::shared_ptr<Subject> workflow_subject(std::shared_ptr<const Workflow> workflow, WorkflowQuestion question) {
  return std::make_shared<WorkflowSubject>(std::move(workflow), std::move(question));
}

}  // namespace peps
