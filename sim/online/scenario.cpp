#include "sim/online/scenario.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "peps/base/stopwatch.hpp"
#include "sim/online/policy.hpp"
#include "sim/statistics/pulse.hpp"
#include "sim/statistics/values.hpp"
#include "sim/traces/paje.hpp"

namespace peps {
namespace {

const std::array<std::string, 5> policy_names{"work-stealing", "batch", "brokering", "chains", "moldable"};
constexpr std::array readers{work_stealing, batch_queue, brokering, moldable_chains, moldable_tasks};

class ScenarioRuns {
 public:
  ScenarioRuns(const Policy& policy, const SampleOptions& options) : policy_(policy), options_(options) {}

  void play_all(Forecast& found) {
    const bool is_batch = policy_.load == Policy::Load::batch;
    std::uint64_t total = policy_.is_random ? options_.samples.value_or(is_batch ? 1000 : 32) : 1;
    // A thousand values say more than enough of each run's tail, when there are many runs.
    most_kept_ = policy_.is_random ? std::max(1e3, 0x1p19 / static_cast<double>(total)) : infinity;
    for (;;) {
      extend(total);
      if (policy_.load == Policy::Load::stream) require_level();
      found.solution.results = is_batch ? of_makespans(found) : of_responses(found);
      for (std::size_t i = 0; i < policy_.figures.size(); ++i)
        found.solution.results.push_back(
            mean_of(policy_.figures[i], [&](const EventLoop::Record& record) { return record.figures.at(i); }));
      const std::optional<std::uint64_t> more = more_samples(total, found.solution.results, options_);
      if (!more) break;
      total = *more;
    }
    found.solution.sampling = {.samples = total, .seed = options_.seed};
    if (options_.keep) play_first(found);
  }

  void play_first(Forecast& found) const {
    EventLoop loop(options_.seed, 0, pulse_, true, 0);
    policy_.play(loop);
    found.run = std::move(loop.record.executions);
    std::ranges::stable_sort(
        found.run, {}, [](const TaskExecution& execution) { return std::pair(execution.start, execution.finish); });
    seat(found.run);
  }

 private:
  void extend(std::uint64_t total) {
    const double kept = policy_.load == Policy::Load::batch || !policy_.is_random ? 1 : most_kept_;
    options_.resources.require(static_cast<double>(total) * (sizeof(EventLoop::Record) + 64 + 24 * kept), "the runs");
    const std::uint64_t first = records_.size();
    records_.resize(total);
    pulse_.for_each_run(first, total, 1, total, [&](std::uint64_t number, std::uint64_t) {
      EventLoop loop(options_.seed, number, pulse_, false, most_kept_);
      policy_.play(loop);
      records_[number] = std::move(loop.record);
    });
  }

  // A run that cannot vary stands for any number of them.
  template <class Read>
  [[nodiscard]] std::vector<double> column(const Read& read) const {
    std::vector<double> values;
    for (const EventLoop::Record& record : records_) values.push_back(read(record));
    values.resize(std::max<std::size_t>(values.size(), 2), values[0]);
    return values;
  }

  // A figure that is the same in every run was decided beforehand.
  template <class Read>
  [[nodiscard]] Result mean_of(std::string name, const Read& read) const {
    const std::vector<double> values = column(read);
    return Values(values, std::ranges::count(values, values[0]) == std::ssize(values)).mean(std::move(name));
  }

  // Packing can saturate a system below a load of 1. Its responses then grow with time.
  void require_level() const {
    const Result earlier = mean_of("", [](const EventLoop::Record& record) { return record.halves[0]; });
    const Result growth =
        mean_of("", [](const EventLoop::Record& record) { return record.halves[1] - record.halves[0]; });
    if (growth.value <= 1.5 * growth.error || growth.value <= 0.1 * earlier.value) return;
    throw Unstable(fmt::format("the system is unstable, or has not settled: the mean response grows from {:.4g} in the "
                               "first half of a run to {:.4g} in the second",
                               earlier.value, earlier.value + growth.value),
                   "lower the rate; or if it is near its limit, give it more jobs");
  }

  std::vector<Result> of_makespans(Forecast& found) const {
    const std::vector<double> makespans = column([](const EventLoop::Record& record) { return record.main.total; });
    const Values values(makespans, !policy_.is_random);
    found.cdf = values.cdf();
    return values.summary("makespan");
  }

  std::vector<Result> of_responses(Forecast& found) const {
    std::vector<Observations> runs;
    std::vector<double> all;
    for (const EventLoop::Record& record : records_) {
      runs.push_back(record.main);
      all.insert(all.end(), record.main.kept.begin(), record.main.kept.end());
    }
    all.resize(std::max<std::size_t>(all.size(), 2), all.at(0));
    const Values values(all, true);
    found.cdf = values.cdf();
    std::vector<Result> results{
        mean_of("response", [](const EventLoop::Record& record) { return record.main.total / record.main.count; })};
    for (const auto& [name, level] : percentiles) {
      Result& result = results.emplace_back(values.quantile(name, level));
      if (!policy_.is_random) continue;
      const std::vector<double> influences = pseudo_values(runs, level);
      const bool is_constant = std::ranges::count(influences, influences[0]) == std::ssize(influences);
      result = Result::unproved(name, result.value,
                                std::isnan(influences[0]) ? undefined : Values(influences, is_constant).mean("").error);
    }
    return results;
  }

  const Policy& policy_;
  const SampleOptions& options_;
  Pulse pulse_{options_.resources, "simulating"};
  double most_kept_ = 0;
  std::vector<EventLoop::Record> records_;
};

std::size_t policy_of(const Settings& settings) {
  if (!settings.has("policy"))
    settings.refuse("policy", "is missing", fmt::format("choose from {}", fmt::join(policy_names, ", ")));
  return settings.choice("policy", policy_names);
}

template <class Play>
Forecast played(const Source& scenario, const Parameters& parameters, const SampleOptions& options, const Play& play) {
  options.validate();
  const Settings settings(scenario, parameters);
  const std::size_t chosen = policy_of(settings);
  Forecast found{policy_names[chosen], {.states = undefined}};
  options.resources.run([&] {
    const Stopwatch stopwatch(found.solution.statistics.seconds);
    const Policy policy = readers[chosen](settings, options);
    found.plan = policy.plan;
    found.solution.warnings = policy.warnings;
    std::invoke(play, ScenarioRuns(policy, options), found);
  });
  return found;
}

}  // namespace

Forecast forecast(const Source& scenario, const Parameters& parameters, const SampleOptions& options) {
  return played(scenario, parameters, options, &ScenarioRuns::play_all);
}

std::vector<std::string> result_names(const Source& scenario, const Parameters& parameters,
                                      const SampleOptions& options) {
  const Settings settings(scenario, parameters);
  const Policy policy = readers[policy_of(settings)](settings, options);
  std::vector<std::string> names{"response"};
  if (policy.load == Policy::Load::batch) names = {"makespan", "sd"};
  for (const auto& [name, level] : percentiles) names.emplace_back(name);
  names.insert(names.end(), policy.figures.begin(), policy.figures.end());
  return names;
}

std::vector<std::string> scenario_keys(const Source& scenario, const Parameters& parameters,
                                       const SampleOptions& options) {
  const Settings settings(scenario, parameters);
  const std::size_t policy = policy_of(settings);
  try {
    readers[policy](settings, options);
  } catch (
      const InputError&) {  // NOLINT(bugprone-empty-catch): the points may have a key that is missing or wrong here.
  } catch (const LimitError&) {  // NOLINT(bugprone-empty-catch)
  }
  return settings.allowed();
}

std::vector<std::string> scenario_files(const Source& scenario) {
  const Settings settings(scenario);
  std::vector<std::string> files;
  for (const std::string_view key : scenario_file_keys) {
    if (settings.has_file(key)) files.push_back(settings.path(key));
  }
  return files;
}

Forecast first_run(const Source& scenario, const Parameters& parameters, const SampleOptions& options) {
  return played(scenario, parameters, options, &ScenarioRuns::play_first);
}

std::string paje_trace(const Forecast& found) {
  return paje_trace(found.run, [](int job) { return fmt::format("job {}", job + 1); });
}

}  // namespace peps
