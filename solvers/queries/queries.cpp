#include "solvers/queries/queries.hpp"

#include <fmt/format.h>

#include "peps/base/stopwatch.hpp"
#include "peps/base/tuning.hpp"
#include "peps/results/fitted_phases.hpp"
#include "peps/results/truncation.hpp"
#include "peps/results/undefined_results.hpp"
#include "peps/rewrite/complements.hpp"
#include "solvers/chain/prepared_network.hpp"
#include "solvers/proof/formulas.hpp"
#include "solvers/queries/measures.hpp"

namespace peps {
namespace {

// A result this small beside the largest that it could be is tried for to the first floor, and answered at the second.
constexpr double small = 1e-6;
constexpr double aimed_floor = 1e-15;
constexpr double accepted_floor = 1e-12;
// A ratio with a divisor below this share of its range counts as small only if solving more tightly has failed.
constexpr double usual_divisor = 1e-2;
// The solutions at further times go without a copy of that record, which may be long.
constexpr std::size_t most_with_convergence = 1000;

bool has_value(const Estimate& result) { return std::isfinite(result.value) || result.error() == 0; }

// A divisor that is only too small to have been seen yet does not make a result undefined.
bool is_undefined(const Network& network, const Query& query, const Estimate& result,
                  std::span<const Estimate> measures) {
  return !has_value(result) && std::ranges::all_of(network.measures_of(std::span(&query, 1)), [&](int i) {
    return measures[i].value != 0 || measures[i].error() == 0;
  });
}

// A ratio could be anything, but not once its divisor is known, if that is at least this share of its own range.
Interval narrowed_range(Evaluator<Interval>& range, const Query& query, std::span<const Estimate> measures,
                        double least_divisor) {
  return range(query.formula, [&](int i) -> Interval {
    const Estimate& measure = measures[i];
    const double size = std::abs(measure.value);
    const bool is_small = measure.range.is_finite() && size <= least_divisor * measure.range.magnitude();
    return measure.error() < size / 1e3 && !is_small ? Interval(measure.bounds) : measure.range;
  });
}

// How many times too large the error is.
double excess(const Estimate& result, double tolerance) {
  const bool is_small = std::abs(result.value) <= small * result.range.magnitude();
  return result.meets(tolerance, is_small ? accepted_floor : 0) ? 0
                                                                : result.error() / (tolerance * std::abs(result.value));
}

// The result that is furthest from the tolerance.
struct Culprit {
  double excess = 0;
  const Query* query = nullptr;
  Estimate result = {};
  double time = infinity;
  bool is_undefined = false;
};

// `solved` has the measures at each time, and `results` the queries. A result may have a gap at all times but one.
Culprit find_culprit(const Network& network, std::span<const Answers> solved,
                     std::span<const std::vector<Estimate>> results, std::span<const double> times, double tolerance,
                     double least_divisor) {
  Evaluator<Interval> range(network.expressions);
  Culprit culprit;
  for (std::size_t i = 0; i < network.queries.size(); ++i) {
    const Query& query = network.queries[i];
    const bool ever_has_value = std::ranges::any_of(results, [i](const auto& at) { return has_value(at[i]); });
    for (std::size_t t = 0; t < times.size() && query.open_range.empty(); ++t) {
      Estimate result = results[t][i];
      const bool gap = is_undefined(network, query, result, solved[t].means);
      if (gap && ever_has_value) continue;
      if (!result.range.is_finite()) result.range = narrowed_range(range, query, solved[t].means, least_divisor);
      const double factor = std::fmin(excess(result, tolerance), infinity);
      if (factor > culprit.excess) culprit = {factor, &query, result, times[t], gap};
    }
  }
  return culprit;
}

[[noreturn]] void refuse(const Culprit& culprit, double tolerance) {
  const Query& query = *culprit.query;
  const Estimate& result = culprit.result;
  const std::string when = culprit.time < infinity ? fmt::format(" at time {}", culprit.time) : "";
  if (std::isnan(result.value) && culprit.is_undefined)
    throw InputError(query.place, fmt::format("the result '{}' is undefined{}", query.name, when));
  if (std::isnan(result.value)) {
    throw LimitError(query.place,
                     fmt::format("'{}' could not be proved{}: it divides by a measure that is zero, or too near it",
                                 query.name, when));
  }
  throw LimitError(query.place,
                   fmt::format("'{}' could not be proved{} to a relative error of {}: it is about {:.6g}, and the best "
                               "bound on its error is {:.2g}",
                               query.name, when, tolerance, result.value, result.error()),
                   std::isfinite(result.error())
                       ? "a larger tolerance may be within reach"
                       : "it may be too large for a double, or divide by a measure that is zero");
}

// Whether its error is that of one measure, which is solved to the tolerance at once.
bool is_plain(const Network& network, const Query& query) {
  const Expressions::Node& formula = network.expressions[query.formula];
  return !query.open_range.empty() || formula.op == Op::constant ||
         (formula.op == Op::measure && network.measures[formula.index].from == 0);
}

Accuracy first_accuracy(const Network& network, double tolerance) {
  const bool all_are_plain =
      std::ranges::all_of(network.queries, [&](const Query& query) { return is_plain(network, query); });
  return Accuracy{tolerance, aimed_floor} /
         (all_are_plain ? tuning::queries::plain_margin : tuning::queries::formula_margin);
}

// By time, and then by query.
std::vector<std::vector<Estimate>> evaluate_queries(const Network& network, std::span<const Answers> solved) {
  std::vector<std::vector<Estimate>> results;
  FormulaEvaluator evaluate(network.expressions);
  for (const Answers& answers : solved) {
    std::vector<Estimate>& at = results.emplace_back();
    for (const Query& query : network.queries) at.push_back(evaluate(query.formula, answers.means));
  }
  return results;
}

// Only a formula, or closed classes whose means cancel, can magnify an error that was itself small enough.
bool may_tighten(SolveContext& context, const Culprit& culprit, double last_excess, int attempt) {
  const bool is_magnified = !is_plain(context.network(), *culprit.query) || context.space().closed_classes().count != 1;
  const bool is_falling = !std::isfinite(culprit.excess) || culprit.excess < last_excess / 2;
  return is_magnified && is_falling && attempt < tuning::queries::most_attempts;
}

// Solves the measures, evaluates the queries on their bounds, and solves again more tightly while the worst is too
// loose. It returns only results that meet the tolerance or the floor, in place of the measures.
std::vector<Answers> answer_queries(SolveContext& context, std::span<const int> used, std::span<const double> times) {
  const Network& network = context.network();
  const double tolerance = context.options().tolerance;
  Accuracy accuracy = first_accuracy(network, tolerance);
  double last_excess = infinity;
  for (int attempt = 1;; ++attempt) {
    std::vector<Answers> solved = solve_measures(context, used, times, accuracy);
    std::vector<std::vector<Estimate>> results = evaluate_queries(network, solved);
    Culprit culprit = find_culprit(network, solved, results, times, tolerance, usual_divisor);
    if (culprit.excess > 0 && may_tighten(context, culprit, last_excess, attempt)) {
      last_excess = culprit.excess;
      accuracy = accuracy / std::min(tuning::queries::retry_margin * last_excess, tuning::queries::most_tightening);
      continue;
    }
    if (culprit.excess > 0) culprit = find_culprit(network, solved, results, times, tolerance, small);
    if (culprit.excess > 0) refuse(culprit, tolerance);
    for (std::size_t t = 0; t < solved.size(); ++t) solved[t].means = std::move(results[t]);
    return solved;
  }
}

void warn_of_structure(SolveContext& context, std::span<const int> used, bool is_long_run, Solution& solution) {
  StateSpace& space = context.space();
  const ClosedClasses classes = context.closed_classes(context.chain(space.start(), Expr::zero));
  solution.closed_classes = classes.count;
  const auto warn = [&](const Place& place, const std::string& cause, std::string_view fix) {
    solution.warnings.push_back(diagnostic(place, "warning", cause, fix));
  };
  const Network& network = context.network();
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
                                  WarmStart* warm_start) {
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
    std::optional<Stopwatch> stopwatch(common.statistics.seconds);
    PreparedNetwork prepared(network, std::ranges::all_of(used, is_timed) ? Use::products : Use::sweeps, options,
                             common.statistics, warm_start);
    SolveContext& context = prepared.context();
    common.states = prepared.written_states();
    common.solved_states = context.space().size();
    common.warnings = context.space().warnings();
    all = answer_queries(context, used, times);
    warn_of_structure(context, used, is_long_run, common);
    stopwatch.reset();
    solutions.reserve(times.size());
    for (std::size_t t = 0; t < times.size(); ++t) {
      if (t == most_with_convergence) common.statistics.convergence = {};
      Solution& solution = solutions.emplace_back(common);
      if (!is_long_run) solution.time = times[t];
      for (std::size_t i = 0; i < network.queries.size(); ++i) {
        const Estimate& found = all[t].means[i];
        solution.results.push_back({network.queries[i].name, has_value(found) ? found.value : undefined,
                                    has_value(found) ? found.error() : undefined});
      }
      check_truncation(network, solution, options.tolerance);
      if (std::optional<Probabilities>& found = all[t].distribution) {
        solution.distribution.emplace(context.network().automata, context.space().shared_diagram(),
                                      context.space().reachable(), std::move(found->p), found->bound.total_variation());
      }
    }
  });
  warn_of_undefined_results(network, solutions);
  return solutions;
}

}  // namespace

std::vector<Solution> solve_queries(const Network& network, std::span<const double> times, const SolveOptions& options,
                                    WarmStart* warm_start) {
  for (const int index : network.measures_of(network.queries)) {
    if (network.measures[index].kind != Measure::Kind::sojourn) continue;
    throw LimitError(network.measures[index].place,
                     "a sojourn is not a function of the state, so 'solve' cannot give it",
                     "use 'peps simulate'; its mean is also the mean number waiting over the throughput");
  }

  const std::optional<Network> rewritten = with_complements(network);
  return with_phases(rewritten ? *rewritten : network, {options.phases, options.lumping},
                     [&](const Network& expanded) { return solve_chain(expanded, times, options, warm_start); });
}

}  // namespace peps
