// A state says how many phases of each activity are done. Every move does one more, so states found breadth first are
// in order, and the moments of the time left follow by one backward pass that never subtracts.
#include <fmt/format.h>

#include <algorithm>

#include "peps/base/intern.hpp"
#include "sim/workflow/makespan/methods.hpp"
#include "solvers/generator.hpp"
#include "solvers/proof/estimate.hpp"
#include "solvers/solve.hpp"

namespace peps {
namespace {

class PhaseChain {
 public:
  PhaseChain(const SchedulingProblem& problem, const ActivityNetwork& activity_network)
      : activity_network_(activity_network),
        resources_(problem.options.sampling.resources),
        width_(activity_network.activities.size()) {
    for (const ActivityNetwork::Activity& activity : activity_network.activities)
      phases_.push_back(phases_of(problem, activity));
    std::vector<std::uint16_t> state(width_);
    number_of(state);
    for (std::size_t next = 0; next < size(); ++next) {
      if (next % 1024 == 0) resources_.report("exploring");
      std::copy_n(&states_[next * width_], width_, state.begin());
      add_moves(state);
    }
  }

  [[nodiscard]] std::size_t size() const { return states_.size() / width_; }
  [[nodiscard]] const CompressedRows<>& matrix() const { return matrix_; }

  // The same with one more state, to which a failure leads.
  [[nodiscard]] CompressedRows<> with_failures() const {
    CompressedRows<> rows{{0}};
    for (std::size_t state = 0; state < size(); ++state) {
      for (std::size_t e = matrix_.first[state]; e < matrix_.first[state + 1]; ++e) {
        rows.columns.push_back(matrix_.columns[e]);
        rows.values.push_back(matrix_.values[e]);
      }
      rows.columns.push_back(static_cast<std::int64_t>(size()));
      rows.values.push_back(failure_rates_[state]);
      rows.first.push_back(std::ssize(rows.values));
    }
    rows.first.push_back(rows.first.back());
    return rows;
  }

  // The mean and the mean square. Each move adds a few roundings for each that it competes with.
  [[nodiscard]] std::pair<Estimate, Estimate> moments() const {
    std::vector<std::array<double, 3>> left(size());  // The two, and the roundings in the first.
    for (std::size_t state = size() - 1; state-- > 0;) {
      double exit = 0;
      std::array<double, 3> sums{};
      for (std::size_t e = matrix_.first[state]; e < matrix_.first[state + 1]; ++e) {
        const auto [mean, square, roundings] = left[matrix_.columns[e]];
        exit += matrix_.values[e];
        sums = {sums[0] + matrix_.values[e] * mean, sums[1] + matrix_.values[e] * square, std::max(sums[2], roundings)};
      }
      const double mean = (1 + sums[0]) / exit;
      left[state] = {mean, (2 * mean + sums[1]) / exit,
                     sums[2] + 2 * static_cast<double>(matrix_.first[state + 1] - matrix_.first[state]) + 3};
    }
    const auto [mean, square, roundings] = left[0];
    const double error = 1.01 * roundings * unit_roundoff;
    return {Estimate::near(mean, error * mean, {0, infinity}),
            Estimate::near(square, 2 * error * square, {0, infinity})};
  }

 private:
  [[nodiscard]] std::uint16_t phases_of(const SchedulingProblem& problem,
                                        const ActivityNetwork::Activity& activity) const {
    const int phases = activity.mean == 0 ? 0 : activity.shape->erlang_phases();
    const bool has_delay = std::ranges::any_of(activity_network_.links_of(activity),
                                               [](const ActivityNetwork::Link& link) { return link.delay > 0; });
    if (has_delay || (activity.mean > 0 && (phases == 0 || phases > UINT16_MAX))) {
      throw InputError(fmt::format("the exact method needs exponential or Erlang durations, and {} has another law",
                                   has_delay || activity.task < 0
                                       ? "a transfer"
                                       : fmt::format("task '{}'", problem.workflow.tasks[activity.task].name)),
                       "give them with --durations and --transfers");
    }
    return static_cast<std::uint16_t>(phases);
  }

  void require_room() const {
    constexpr std::size_t most_states = 1'000'000;
    constexpr std::size_t most_entries = 10'000'000;
    constexpr std::size_t most_phases = 100'000'000;
    if (size() >= most_states || states_.size() > most_phases || matrix_.values.size() > most_entries) {
      throw LimitError(fmt::format("the exact method needs more than {} states here, as too many tasks can run at once",
                                   format_count(static_cast<double>(size()))),
                       "use Monte Carlo, or fewer processors");
    }
    resources_.require(static_cast<double>(6 * states_.size() + 48 * matrix_.values.size()), "the exact method",
                       "use Monte Carlo");
  }

  std::uint32_t number_of(std::span<const std::uint16_t> state) {
    const auto hash = static_cast<std::uint32_t>(
        std::hash<std::string_view>()({reinterpret_cast<const char*>(state.data()), state.size_bytes()}));
    return table_.intern(
        hash, [&](std::uint32_t id) { return std::equal(state.begin(), state.end(), &states_[id * width_]); },
        [&] {
          require_room();
          states_.insert(states_.end(), state.begin(), state.end());
          return size() - 1;
        });
  }

  void add_moves(std::vector<std::uint16_t>& state) {
    std::vector<bool> is_done(width_);
    double& failure_rate = failure_rates_.emplace_back();
    for (std::size_t i = 0; i < width_; ++i) {
      if (!std::ranges::all_of(activity_network_.links_of(activity_network_.activities[i]),
                               [&](const ActivityNetwork::Link& link) { return is_done[link.from]; }))
        continue;
      is_done[i] = state[i] == phases_[i];
      if (is_done[i]) continue;
      failure_rate += activity_network_.activities[i].hazard / activity_network_.activities[i].mean;
      ++state[i];
      matrix_.columns.push_back(number_of(state));
      matrix_.values.push_back(phases_[i] / activity_network_.activities[i].mean);
      --state[i];
    }
    matrix_.first.push_back(std::ssize(matrix_.values));
  }

  const ActivityNetwork& activity_network_;
  const Resources& resources_;
  std::size_t width_;
  std::vector<std::uint16_t> phases_;
  std::vector<std::uint16_t> states_;
  InternTable table_;
  CompressedRows<> matrix_{{0}};
  std::vector<double> failure_rates_;  // By state.
};

// Questions about the time at which a chain enters the state where all is done.
class Finish {
 public:
  Finish(const CompressedRows<>& matrix, std::size_t state) : network(network_from_generator(matrix, 0, {})) {
    is_over_ = network.expressions.within(network.variable(0), {static_cast<int>(state), static_cast<int>(state)});
  }

  void ask(const char* name, Measure measure) {
    measure.goal = is_over_;
    network.queries.push_back({name, network.add_measure(measure)});
  }

  Network network;

 private:
  Expr is_over_;
};

}  // namespace

void solve_exactly(const SchedulingProblem& problem, const ActivityNetwork& activity_network, Makespan& found) {
  constexpr int points = 200;
  const PhaseChain chain(problem, activity_network);
  const auto [mean, square] = chain.moments();
  const Estimate minus = apply(Op::multiply, mean, apply(Op::negate, mean, mean));
  const Estimate variance = apply(Op::add, square, minus).within({0, infinity});
  const Estimate deviation = apply(Op::sqrt, variance, variance);

  const SolveOptions options{.lumping = false, .resources = problem.options.sampling.resources};
  Finish finish(chain.matrix(), chain.size() - 1);
  std::optional<Finish> failing;
  if (problem.can_fail()) failing.emplace(chain.with_failures(), chain.size() - 1);
  for (const auto& [name, level] : percentiles) finish.ask(name, {.kind = Measure::Kind::quantile, .level = level});
  if (problem.options.deadline)
    (failing ? *failing : finish).ask("on_time", {.kind = Measure::Kind::reach, .until = problem.options.deadline});
  std::vector<Result>& results = found.solution.results = solve(finish.network, options).results;
  if (failing) {
    failing->ask("success", {.kind = Measure::Kind::reach});
    std::ranges::move(solve(failing->network, options).results, std::back_inserter(results));
  }
  results.insert(results.begin(), {{"mean", mean.value, mean.error()}, {"sd", deviation.value, deviation.error()}});
  found.solution.states = static_cast<double>(chain.size());

  finish.network.queries.clear();
  finish.ask("over", {.kind = Measure::Kind::reach});
  std::vector<double> times;
  for (int i = 0; i <= points; ++i)
    times.push_back(
        std::lerp(std::max(0.0, mean.value - 4 * deviation.value), mean.value + 6 * deviation.value, 1.0 * i / points));
  for (const Solution& at : solve_at(finish.network, times, options))
    found.cdf.emplace_back(at.time.value(), at.results[0].value);
}

}  // namespace peps
