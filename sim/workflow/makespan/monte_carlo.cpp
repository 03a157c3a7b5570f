#include <tbb/enumerable_thread_specific.h>

#include "sim/statistics/pulse.hpp"
#include "sim/statistics/values.hpp"
#include "sim/workflow/makespan/methods.hpp"

namespace peps {
namespace {

struct Workspace {
  std::unique_ptr<Runner> runner;
  std::vector<SampleRow> rows;
  std::vector<std::uint64_t> critical;
};

class MonteCarlo {
 public:
  MonteCarlo(const SchedulingProblem& problem, const DrawPlan& plan, const MakeRunner& make_runner, bool is_fixed)
      : problem_(problem), options_(problem.options.sampling), plan_(plan), is_fixed_(is_fixed), workspaces_([&] {
          return Workspace{make_runner(), std::vector<SampleRow>(plan.rows()),
                           std::vector<std::uint64_t>(problem.tasks())};
        }) {}

  std::vector<double> run(Makespan& found) && {
    std::vector<Result>& results = found.solution.results;
    std::uint64_t total = is_fixed_ ? 2 : options_.samples.value_or(SampleOptions::usual_samples);
    for (;;) {
      extend(total);
      const Values values(makespans_, is_fixed_);
      results = values.summary("mean");
      if (const std::optional<double> deadline = problem_.options.deadline)
        results.push_back(on_time(values, *deadline));
      if (!successes_.empty()) results.push_back(Values(successes_, is_fixed_).mean("success"));
      if (const std::optional<std::uint64_t> more = more_samples(total, results, options_)) {
        total = *more;
        continue;
      }
      const double mean = results[0].value;
      if (!is_fixed_)
        found.robustness = {values.excess("lateness", mean),
                            values.share("near_mean", mean / nearness, mean * nearness), values.entropy("entropy")};
      found.cdf = values.cdf();
      break;
    }
    found.solution.sampling = {.samples = total, .seed = options_.seed};
    describe_tasks(found);
    return std::move(makespans_);
  }

 private:
  // A run that fails is never on time.
  [[nodiscard]] Result on_time(const Values& makespans, double deadline) const {
    const double latest = deadline * (1 + 1e-13);  // So that rounding makes no fixed plan late.
    Result share = makespans.share("on_time", 0, latest);
    if (successes_.empty()) return share;
    std::vector<double> chances = successes_;
    for (std::size_t i = 0; i < chances.size(); ++i) chances[i] *= makespans_[i] <= latest ? 1 : 0;
    Result found = Values(chances, is_fixed_).mean("on_time");
    if (share.value == 0 || share.value == 1) found.error += share.error;  // For the other kind of run, never seen.
    return found;
  }

  // A block that was drawn in part is drawn again, so its samples are taken out of the counts first.
  void extend(std::uint64_t total) {
    const double held = static_cast<double>(total) * (problem_.can_fail() ? 24 : 8);
    options_.resources.require(
        held + static_cast<double>(plan_.rows() * sizeof(SampleRow)) * options_.resources.threads, "the samples");
    if (makespans_.size() % block_samples != 0) {
      makespans_.clear();
      for (Workspace& workspace : workspaces_) std::ranges::fill(workspace.critical, 0);
    }
    const std::uint64_t first = makespans_.size();
    makespans_.resize(total);
    if (problem_.can_fail()) successes_.resize(total);
    const std::uint64_t run = block_samples * (1 + 4096 / plan_.rows());
    pulse_.for_each_run(first, total, run, total, [&](std::uint64_t from, std::uint64_t last) {
      Workspace& workspace = workspaces_.local();
      Runner::Outputs outputs{.critical = workspace.critical};
      for (; from < last; from += block_samples) {
        outputs.samples = std::min<std::uint64_t>(block_samples, last - from);
        plan_.draw(from / block_samples, workspace.rows);
        workspace.runner->run(workspace.rows, outputs);
        std::copy_n(outputs.makespan.begin(), outputs.samples, &makespans_[from]);
        for (std::size_t i = 0; i < outputs.samples && !successes_.empty(); ++i)
          successes_[from + i] = std::exp(-outputs.hazard[i]);
      }
    });
  }

  void describe_tasks(Makespan& found) {
    found.by_task.assign(problem_.tasks(), {0, 0, 0});
    for (const Workspace& workspace : workspaces_) {
      for (int task = 0; task < problem_.tasks(); ++task)
        found.by_task[task].criticality += static_cast<double>(workspace.critical[task]);
    }
    const std::size_t count = std::min<std::size_t>(makespans_.size(), std::clamp(200'000 / problem_.tasks(), 32, 256));
    Workspace& workspace = workspaces_.local();
    Runner::Outputs outputs{.critical = workspace.critical};
    std::vector<Moments> finishes(problem_.tasks());
    for (std::size_t sample = 0; sample < count; ++sample) {
      pulse_.beat();
      if (sample % block_samples == 0) {
        plan_.draw(sample / block_samples, workspace.rows);
        workspace.runner->run(workspace.rows, outputs);
      }
      const std::vector<TaskExecution> executions =
          workspace.runner->executions(workspace.rows, sample % block_samples);
      if (sample == 0) found.run = executions;
      for (const TaskExecution& execution : executions) finishes[execution.task].add(execution.finish);
    }
    for (std::size_t task = 0; Makespan::TaskFigures & figures : found.by_task) {
      figures.finish = finishes[task].mean();
      figures.deviation = finishes[task++].deviation();
      figures.criticality /= static_cast<double>(makespans_.size());
    }
  }

  const SchedulingProblem& problem_;
  const SampleOptions& options_;
  const DrawPlan& plan_;
  bool is_fixed_;
  Pulse pulse_{options_.resources, "sampling"};
  tbb::enumerable_thread_specific<Workspace> workspaces_;
  std::vector<double> makespans_;
  std::vector<double> successes_;
};

}  // namespace

std::vector<double> monte_carlo(const SchedulingProblem& problem, const DrawPlan& plan, const MakeRunner& make_runner,
                                bool is_fixed, Makespan& found) {
  return MonteCarlo(problem, plan, make_runner, is_fixed).run(found);
}

}  // namespace peps
