// Repeated, a project is a (max,+) recurrence. Each strongly connected part of it has a time for each round, and the
// slowest sets the pace of the whole.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

#include <utility>

#include "sim/statistics/pulse.hpp"
#include "sim/statistics/values.hpp"
#include "sim/workflow/makespan/methods.hpp"

namespace peps {
namespace {

struct Wait {
  int from;
  double delay;
  bool is_carried;  // From the round before.
};

class Recurrence {
 public:
  Recurrence(const SchedulingProblem& problem, const ActivityNetwork& activity_network)
      : problem_(problem),
        activities_(activity_network.activities),
        waits_(activities_.size()),
        part_of_(waits_.size()) {
    std::vector<std::pair<int, int>> ends(problem.processors(), {-1, -1});
    for (int i = 0; const ActivityNetwork::Activity& activity : activities_) {
      for (const ActivityNetwork::Link& link : activity_network.links_of(activity))
        waits_[i].push_back({link.from, link.delay, false});
      if (const int processor = activity.task < 0 ? -1 : activity_network.processor_of[activity.task]; processor >= 0)
        ends[processor] = {ends[processor].first < 0 ? i : ends[processor].first, i};
      ++i;
    }
    for (const auto& [first, last] : ends) {
      if (first >= 0) waits_[first].push_back({last, 0, true});
    }
    for (const Dependency& each : problem.workflow.carried) {
      const double delay =
          problem.transfer(each, activity_network.processor_of[each.parent], activity_network.processor_of[each.child]);
      waits_[activity_network.activity_of[each.child]].push_back(
          {activity_network.activity_of[each.parent], delay, true});
    }
    boost::adjacency_list<> graph(waits_.size());
    for (std::size_t to = 0; to < waits_.size(); ++to) {
      for (const Wait& wait : waits_[to]) add_edge(wait.from, to, graph);
    }
    parts_ = strong_components(graph, part_of_.data());
    for (int i = 0; i < std::ssize(waits_); ++i) {
      std::erase_if(waits_[i], [&](const Wait& wait) { return part_of_[wait.from] != part_of_[i]; });
      if (!waits_[i].empty()) cyclic_.push_back(i);
    }
    if (cyclic_.empty()) {
      throw InputError("no task waits for its own earlier rounds, so all rounds could run at once",
                       "give processors, or a 'previous' column in a task table");
    }
  }

  // Howard's policy iteration: each activity follows one of its waits, and changes it while another leads back to a
  // slower cycle, or to the same by a longer way.
  double solve() {
    std::vector<const Wait*> policy(waits_.size());
    for (const int i : cyclic_) policy[i] = waits_[i].data();
    std::vector<double> pace(waits_.size());
    std::vector<double> lead(waits_.size());
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      problem_.options.sampling.resources.report("cycling");
      evaluate(policy, pace, lead);
      for (const bool by_lead : {false, true}) {
        if (has_changed) break;
        for (const int i : cyclic_) {
          const double noise = 1e-12 * (pace[i] + std::abs(lead[i]));
          for (const Wait& wait : waits_[i]) {
            if (by_lead ? lead_by(i, wait, pace, lead) > lead_by(i, *policy[i], pace, lead) + noise
                        : pace[wait.from] > pace[policy[i]->from] * (1 + 1e-13)) {
              policy[i] = &wait;
              has_changed = true;
            }
          }
        }
      }
    }
    return std::ranges::max(pace);
  }

  // Each run's pace in each part, over the last three quarters of its rounds.
  Result simulate() const {
    constexpr std::uint64_t runs = 64;
    const SampleOptions& options = problem_.options.sampling;
    const std::uint64_t rounds =
        std::max<std::uint64_t>(options.samples.value_or(SampleOptions::usual_samples) / runs, 512) / 4 * 4;
    const DrawPlan plan(problem_);
    std::vector<std::vector<double>> paces(parts_);
    for (const int i : cyclic_) paces[part_of_[i]].resize(runs);
    Pulse pulse(options.resources, "cycling");
    pulse.for_each_run(0, runs, block_samples, runs, [&](std::uint64_t first, std::uint64_t) {
      std::vector<SampleRow> rows(plan.rows());
      std::vector<SampleRow> now(waits_.size());
      std::vector<SampleRow> before(waits_.size());
      std::vector<SampleRow> warm;
      for (std::uint64_t round = 0; round < rounds; ++round) {
        pulse.beat();
        if (round == rounds / 4) warm = now;
        plan.draw((first + 1) << 32U | round, rows);
        std::swap(now, before);
        for (const int i : cyclic_) now[i] = finish(i, now, before, rows[plan.row_of(activities_[i].variate)]);
      }
      for (const int i : cyclic_) {
        for (std::size_t lane = 0; lane < block_samples; ++lane)
          paces[part_of_[i]][first + lane] = (now[i][lane] - warm[i][lane]) / (0.75 * static_cast<double>(rounds));
      }
    });
    Result slowest{.value = -1};
    for (const std::vector<double>& part : paces) {
      if (!part.empty())
        slowest = std::max(slowest, Values(part).mean("cycle_time"),
                           [](const Result& a, const Result& b) { return a.value < b.value; });
    }
    return slowest;
  }

 private:
  [[nodiscard]] SampleRow finish(int i, std::span<const SampleRow> now, std::span<const SampleRow> before,
                                 const SampleRow& variates) const {
    SampleRow times{};
    for (const Wait& wait : waits_[i]) {
      for (std::size_t lane = 0; lane < block_samples; ++lane)
        times[lane] = std::max(times[lane], (wait.is_carried ? before : now)[wait.from][lane] + wait.delay);
    }
    for (std::size_t lane = 0; lane < block_samples; ++lane) times[lane] += activities_[i].mean * variates[lane];
    return times;
  }

  [[nodiscard]] double lead_by(int i, const Wait& wait, std::span<const double> pace,
                               std::span<const double> lead) const {
    return lead[wait.from] + wait.delay + activities_[i].mean - (wait.is_carried ? pace[wait.from] : 0);
  }

  // One activity of each cycle keeps its lead from before, which makes the iteration end.
  void evaluate(std::span<const Wait* const> policy, std::span<double> pace, std::span<double> lead) const {
    std::vector<int> seen_from(waits_.size(), -1);
    std::vector<int> path;
    for (const int root : cyclic_) {
      int i = root;
      for (; seen_from[i] < 0; i = policy[i]->from) seen_from[path.emplace_back(i)] = root;
      if (seen_from[i] == root) {
        double time = 0;
        double rounds = 0;
        for (const int member : std::span(std::ranges::find(path, i), path.end())) {
          time += policy[member]->delay + activities_[member].mean;
          rounds += policy[member]->is_carried ? 1 : 0;
        }
        pace[i] = time / rounds;
      }
      for (; !path.empty(); path.pop_back()) {
        if (path.back() == i) continue;
        pace[path.back()] = pace[i];
        lead[path.back()] = lead_by(path.back(), *policy[path.back()], pace, lead);
      }
    }
  }

  const SchedulingProblem& problem_;
  const std::vector<ActivityNetwork::Activity>& activities_;
  std::vector<std::vector<Wait>> waits_;  // By activity, within its part.
  std::vector<std::size_t> part_of_;
  std::size_t parts_ = 0;
  std::vector<int> cyclic_;
};

}  // namespace

Result cycle_time(const SchedulingProblem& problem, const ActivityNetwork& activity_network) {
  Recurrence recurrence(problem, activity_network);
  return activity_network.is_fixed() ? Result::unproved("cycle_time", recurrence.solve(), 0) : recurrence.simulate();
}

}  // namespace peps
