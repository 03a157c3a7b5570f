#include "sim/workflow/makespan.hpp"

#include <algorithm>
#include <numeric>

#include "peps/base/stopwatch.hpp"
#include "sim/statistics/values.hpp"
#include "sim/workflow/makespan/methods.hpp"
#include "sim/workflow/schedulers/schedulers.hpp"

namespace peps {
namespace {

constexpr std::array<std::pair<const char*, Schedule (*)(const SchedulingProblem&)>, 5> static_schedulers{
    {{"heft", heft}, {"cpop", cpop}, {"peft", peft}, {"robust-heft", robust_heft}, {"reliable-heft", reliable_heft}}};

// The figures that no schedule changes.
Makespan outline(const SchedulingProblem& problem, std::string scheduler) {
  Makespan found{.scheduler = std::move(scheduler),
                 .tasks = problem.workflow.tasks.size(),
                 .processors = problem.options.platform.processors.size()};
  std::vector<double> finishes(found.tasks);
  for (const int task : problem.workflow.order) {
    for (const Dependency& input : problem.parents(task))
      finishes[task] = std::max(finishes[task], finishes[input.parent]);
    finishes[task] += problem.duration(task);
  }
  for (int task = 0; task < problem.tasks(); ++task) found.work += problem.duration(task);
  found.critical_path = std::ranges::max(finishes);
  found.solution = {.states = undefined, .warnings = problem.warnings, .statistics = {{problem.options.method}}};
  return found;
}

std::vector<double> run_dynamic(const SchedulingProblem& problem, Makespan& found) {
  if (problem.options.method != makespan_methods()[0] || problem.options.cycle)
    throw InputError("a dynamic run has no fixed order, so only Monte Carlo applies, and it has no cycle time");
  found.is_dynamic = true;
  const DrawPlan plan(problem);
  SampleRow ones;
  ones.fill(1);
  found.plan = dynamic_runner(problem, plan)->executions(std::vector(plan.rows(), ones), 0);
  found.planned = std::ranges::max(found.plan, {}, &TaskExecution::finish).finish;
  return monte_carlo(
      problem, plan, [&] { return dynamic_runner(problem, plan); }, problem.is_fixed(), found);
}

std::vector<double> run_static(const SchedulingProblem& problem, const Schedule& schedule, Makespan& found) {
  const ActivityNetwork activity_network(problem, schedule);
  const std::vector<double> finishes = activity_network.finishes();
  found.run = found.plan = activity_network.executions(finishes);
  found.planned = finishes.back();
  std::vector<double> samples;
  const std::size_t method = index_of_name(problem.options.method, makespan_methods(), "method");
  if (method == 0 || activity_network.is_fixed()) {
    const DrawPlan plan(problem);
    samples = monte_carlo(
        problem, plan, [&] { return static_runner(activity_network, plan); }, activity_network.is_fixed(), found);
  } else {
    analyse(problem, activity_network, found);
  }
  found.robustness.push_back(Result::unproved("slack", activity_network.slack(), 0));
  if (problem.options.cycle) found.solution.results.push_back(cycle_time(problem, activity_network));
  return samples;
}

std::vector<double> run(const SchedulingProblem& problem, const Contender& contender, Makespan& found) {
  const Stopwatch stopwatch(found.solution.statistics.seconds);
  if (contender.schedule) return run_static(problem, *contender.schedule, found);
  const std::size_t scheduler = index_of_name(contender.name, scheduler_names(), "scheduler");
  if (problem.processors() == 0) {
    found.scheduler = "none";
    return run_static(problem, {problem.workflow.order, {}}, found);
  }
  return scheduler == static_schedulers.size()
             ? run_dynamic(problem, found)
             : run_static(problem, static_schedulers[scheduler].second(problem), found);
}

// Samples that cannot vary are few, and stand for any number.
Result difference(std::span<const double> from, std::span<const double> to, bool is_constant) {
  const auto is_few = [](std::span<const double> samples) { return samples.size() == 2 && samples[0] == samples[1]; };
  std::vector<double> differences(is_few(from) || is_few(to) ? std::max(from.size(), to.size())
                                                             : std::min(from.size(), to.size()));
  for (std::size_t i = 0; i < differences.size(); ++i) differences[i] = to[i % to.size()] - from[i % from.size()];
  return Values(differences, is_constant).mean("difference");
}

}  // namespace

const std::vector<std::string>& scheduler_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const auto& [name, scheduler] : static_schedulers) all.emplace_back(name);
    all.emplace_back("dynamic");
    return all;
  }();
  return names;
}

std::vector<std::string> result_names(const MakespanOptions& options) {
  std::vector<std::string> names{"mean", "sd"};
  for (const auto& [name, level] : percentiles) names.emplace_back(name);
  if (options.deadline) names.emplace_back("on_time");
  if (options.platform.can_fail()) names.emplace_back("success");
  if (options.cycle) names.emplace_back("cycle_time");
  return names;
}

Tradeoff tradeoff_named(std::string_view name) {
  return static_cast<Tradeoff>(
      index_of_name(name, std::array<std::string, 2>{"robustness", "reliability"}, "criterion"));
}

Makespan makespan(const Workflow& workflow, const MakespanOptions& options, const Contender& contender) {
  return std::move(compare(workflow, options, {&contender, 1})[0]);
}

std::vector<Makespan> compare(const Workflow& workflow, const MakespanOptions& options,
                              std::span<const Contender> contenders) {
  MakespanOptions given = options;
  for (const Contender& contender : contenders) {  // A schedule implies its processors.
    if (!contender.schedule || contender.schedule->processor.empty() || !options.platform.processors.empty() ||
        !workflow.tasks.at(0).times.empty())
      continue;
    given.platform.processors.resize(
        std::max<std::size_t>(given.platform.processors.size(), std::ranges::max(contender.schedule->processor) + 1));
  }
  const SchedulingProblem problem(workflow, given);
  std::vector<Makespan> all;
  options.sampling.resources.run([&] {
    std::vector<double> first;
    for (const Contender& contender : contenders) {
      Makespan& found = all.emplace_back(outline(problem, contender.name));
      std::vector<double> samples = run(problem, contender, found);
      if (all.size() == 1) {
        first = std::move(samples);
        continue;
      }
      const Result& mean = found["mean"];
      const double error = mean.error + all[0]["mean"].error;
      found.solution.results.push_back(samples.empty() || first.empty()
                                           ? Result{"difference", mean.value - all[0]["mean"].value, error, mean.kind}
                                           : difference(first, samples, error == 0));
    }
  });
  return all;
}

std::vector<Makespan> pareto_front(const Workflow& workflow, const MakespanOptions& options, Tradeoff tradeoff) {
  const SchedulingProblem problem(workflow, options);
  if (problem.processors() == 0)
    throw InputError("there is nothing to choose without processors", "give --processors or --platform");
  if (tradeoff == Tradeoff::reliability && !problem.can_fail())
    throw InputError("no processor can fail", "give each a failure_rate in the --platform file");
  const auto scores = [&](const Makespan& found) {
    return std::pair(found["mean"].value,
                     tradeoff == Tradeoff::reliability ? -found["success"].value : found["sd"].value);
  };
  std::vector<Makespan> front;
  const auto consider = [&](const std::string& name, const Schedule& schedule) {
    Makespan found = outline(problem, name);
    run(problem, {name, schedule}, found);
    const auto covers = [&](const Makespan& a, const Makespan& b) {
      const auto is_no_more = [](double x, double y) { return x <= y + 1e-12 * std::abs(y); };
      return is_no_more(scores(a).first, scores(b).first) && is_no_more(scores(a).second, scores(b).second);
    };
    if (std::ranges::any_of(front, [&](const Makespan& held) { return covers(held, found); })) return;
    std::erase_if(front, [&](const Makespan& held) { return covers(found, held); });
    front.push_back(std::move(found));
  };
  options.sampling.resources.run([&] {
    for (const auto& [name, scheduler] : static_schedulers) consider(name, scheduler(problem));
    for (const Schedule& schedule : meta_greedy(problem, tradeoff)) consider("meta-greedy", schedule);
  });
  std::ranges::sort(front, {}, scores);
  return front;
}

}  // namespace peps
