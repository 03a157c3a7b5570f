#include "queries.hpp"

#include <fmt/core.h>

#include "arrangement.hpp"
#include "boundaries.hpp"
#include "fitting.hpp"
#include "gaps.hpp"
#include "measures.hpp"
#include "stopwatch.hpp"

namespace peps {
namespace {

// A result this small beside the largest that it could be is tried for to the first floor, and answered at the second.
constexpr double small = 1e-6;
constexpr double aimed_floor = 1e-15;
constexpr double accepted_floor = 1e-12;

std::vector<Estimate> evaluate_queries(const Network& network, std::span<const Estimate> measures) {
  Evaluator<double> value(network.expressions);
  Evaluator<Enclosure> bounds(network.expressions);
  Evaluator<Interval> range(network.expressions);
  std::vector<Estimate> results;
  for (const Query& query : network.queries) {
    Estimate& result = results.emplace_back(Estimate{value(query.formula, [&](int i) { return measures[i].value; }),
                                                     bounds(query.formula, [&](int i) { return measures[i].bounds; }),
                                                     range(query.formula, [&](int i) { return measures[i].range; })});
    if (result.range.is_finite()) continue;
    // A ratio could be anything, but not once its divisor is known.
    result.range = range(query.formula, [&](int i) -> Interval {
      return measures[i].error() < std::abs(measures[i].value) / 1e3 ? Interval(measures[i].bounds) : measures[i].range;
    });
  }
  return results;
}

bool has_value(const Estimate& result) { return std::isfinite(result.value) || result.error() == 0; }

// How many times too large the error is.
double excess(const Estimate& result, double tolerance) {
  const bool is_small = std::abs(result.value) <= small * result.range.magnitude();
  return result.meets(tolerance, is_small ? accepted_floor : 0) ? 0
                                                                : result.error() / (tolerance * std::abs(result.value));
}

[[noreturn]] void refuse(const Query& query, const Estimate& result, double time, double tolerance) {
  const std::string when = time < infinity ? fmt::format(" at time {}", time) : "";
  if (std::isnan(result.value))
    throw InputError(query.place, fmt::format("the result '{}' is undefined{}", query.name, when));
  throw LimitError(query.place,
                   fmt::format("'{}' could not be proved{} to a relative error of {}: it is about {:.6g}, and the best "
                               "bound on its error is {:.2g}",
                               query.name, when, tolerance, result.value, result.error()),
                   std::isfinite(result.error())
                       ? "a larger tolerance may be within reach"
                       : "it may be too large for a double, or divide by a measure that is zero");
}

// Formulas can magnify the errors of their measures. Then the measures are solved again, more tightly.
std::vector<Answers> answer_queries(Workbench& bench, std::span<const int> used, std::span<const double> times) {
  const Network& network = bench.network();
  const double tolerance = bench.options().tolerance;
  const auto is_plain = [&](const Query& query) {
    const Expressions::Node& formula = network.expressions[query.formula];
    return !query.open_range.empty() || formula.op == Op::constant ||
           (formula.op == Op::measure && network.measures[formula.index].from == 0);
  };
  Accuracy accuracy = Accuracy{tolerance, aimed_floor} / (std::ranges::all_of(network.queries, is_plain) ? 1.1 : 8);
  for (double before = infinity, attempt = 1;; ++attempt) {
    std::vector<Answers> all = solve_measures(bench, used, times, accuracy);
    double worst = 0;
    std::pair<const Query*, Estimate> culprit;
    double when = infinity;
    for (Answers& answers : all) answers.means = evaluate_queries(network, answers.means);
    for (std::size_t i = 0; i < network.queries.size(); ++i) {
      const bool ever_has_value = std::ranges::any_of(all, [i](const Answers& at) { return has_value(at.means[i]); });
      for (const Answers& answers : all) {
        if (ever_has_value && !has_value(answers.means[i])) continue;
        const double factor = std::fmin(excess(answers.means[i], tolerance), infinity);
        if (!(factor > worst) || !network.queries[i].open_range.empty()) continue;
        worst = factor;
        culprit = {&network.queries[i], answers.means[i]};
        when = times[&answers - all.data()];
      }
    }
    if (worst == 0) return all;
    // So can classes whose means cancel.
    const bool is_final = is_plain(*culprit.first) && bench.space().closed_classes().count == 1;
    if (is_final || attempt == 4 || (attempt > 1 && std::isfinite(worst) && !(worst < before / 2)))
      refuse(*culprit.first, culprit.second, when, tolerance);
    before = worst;
    accuracy = accuracy / std::min(100 * worst, 1e6);
  }
}

void warn_of_structure(Workbench& bench, std::span<const int> used, bool is_long_run, Solution& solution) {
  StateSpace& space = bench.space();
  const ClosedClasses classes = bench.closed_classes(bench.chain(space.start(), Expr::zero));
  solution.closed_classes = classes.count;
  const auto warn = [&](const Place& place, const std::string& cause, std::string_view fix) {
    solution.warnings.push_back(diagnostic(place, "warning", cause, fix));
  };
  const Network& network = bench.network();
  // Questions that all end before any deadlock show that those are meant.
  const auto ends_before = [&](int i) {
    return space.explorer().select(classes.deadlocks, network.measures[i].goal) == classes.deadlocks;
  };
  const bool are_meant = !used.empty() && classes.cycles.empty() && std::ranges::all_of(used, ends_before);
  if (const double count = space.unlumped_count(classes.deadlocks); count > 0 && space.size() > 1 && !are_meant) {
    warn({},
         fmt::format("the model has {} {} {}", format_count(count), count == 1 ? "deadlock:" : "deadlocks, such as",
                     space.witness(classes.deadlocks)),
         "'peps check' shows a shortest path to one");
  }
  if (classes.count > 1 && !are_meant) {
    warn({},
         fmt::format("the model has {} closed classes, so its long run depends on its start",
                     format_count(classes.count)),
         {});
  }
  const auto is_mean = [&](int i) { return network.measures[i].kind == Measure::Kind::mean; };
  const std::optional<Predicate>& start = network.start ? network.start : network.claim;
  if (start && !(network.start && start->is_uniform) && space.unlumped_count(space.start()) > 1 &&
      (!is_long_run || classes.count > 1 || !std::ranges::all_of(used, is_mean))) {
    warn(start->place, "the results depend on the start, which is taken as uniform over these states",
         network.start ? "" : "state it with 'initial = ...;'");
  }
}

std::vector<Solution> solve_chain(const Network& network, std::span<const double> times, const SolveOptions& options,
                                  Recall* recall) {
  options.validate();
  if (times.empty()) return {};
  const bool is_long_run = times[0] == infinity;
  const std::vector<int> used = network.measures_of(network.queries);
  if (is_long_run) network.require_long_run();
  const auto is_timed = [&](int i) { return network.measures[i].until.value_or(times[0]) < infinity; };
  Solution common{.is_long_run = network.is_long_run(times[0])};
  std::vector<Answers> all;
  std::vector<Solution> solutions;
  options.resources.run([&] {
    std::optional<Stopwatch> stopwatch(common.effort.seconds);
    Arrangement arrangement(network, std::ranges::all_of(used, is_timed) ? Use::products : Use::sweeps, options,
                            common.effort, recall);
    Workbench& bench = arrangement.bench();
    common.states = arrangement.written_states();
    common.solved_states = bench.space().size();
    common.warnings = bench.space().warnings();
    all = answer_queries(bench, used, times);
    warn_of_structure(bench, used, is_long_run, common);
    stopwatch.reset();
    for (std::size_t t = 0; t < times.size(); ++t) {
      Solution& solution = solutions.emplace_back(common);
      if (!is_long_run) solution.time = times[t];
      for (std::size_t i = 0; i < network.queries.size(); ++i) {
        const Estimate& found = all[t].means[i];
        solution.results.push_back({network.queries[i].name, has_value(found) ? found.value : undefined,
                                    has_value(found) ? found.error() : undefined});
      }
      check_boundaries(network, solution, options.tolerance);
      if (std::optional<Probabilities>& found = all[t].distribution) {
        solution.distribution.emplace(bench.network().automata, bench.space().shared_diagram(),
                                      bench.space().reachable(), std::move(found->p), found->bound.total_variation());
      }
    }
  });
  warn_of_gaps(network, solutions);
  return solutions;
}

}  // namespace

std::vector<Solution> solve_queries(const Network& network, std::span<const double> times, const SolveOptions& options,
                                    Recall* recall) {
  for (const int index : network.measures_of(network.queries)) {
    if (network.measures[index].kind != Measure::Kind::sojourn) continue;
    throw LimitError(network.measures[index].place,
                     "a sojourn is not a function of the state, so 'solve' cannot give it",
                     "use 'peps simulate'; its mean is also the mean number waiting over the throughput");
  }
  return with_phases(network, {options.phases, options.lumping},
                     [&](const Network& expanded) { return solve_chain(expanded, times, options, recall); });
}

std::optional<std::vector<double>> replay_queries(const Network& network, const SolveOptions& options, Recall& recall) {
  std::optional<std::vector<double>> values;
  options.resources.run([&] {
    Effort effort;
    try {
      const Network expanded = expand_delays(network, {.for_lumping = options.lumping});
      Arrangement arrangement(expanded, Use::sweeps, options, effort, &recall);
      Workbench& bench = arrangement.bench();
      const std::vector<Answers> all =
          solve_measures(bench, network.measures_of(network.queries), std::array{infinity}, {1e-13, aimed_floor});
      values.emplace();
      for (const Estimate& result : evaluate_queries(bench.network(), all[0].means)) values->push_back(result.value);
    } catch (const Unlike&) {
      values.reset();
    }
  });
  return values;
}

}  // namespace peps
