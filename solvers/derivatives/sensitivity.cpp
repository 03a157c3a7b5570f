// Each parameter's network is expanded and lumped with the parameter still in it, so that it stays right for nearby
// values. Those that come to the same states then share their solves.
#include "solvers/derivatives/sensitivity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "peps/base/stopwatch.hpp"
#include "peps/model/differentiation.hpp"
#include "peps/rewrite/complements.hpp"
#include "peps/rewrite/phases.hpp"
#include "solvers/chain/prepared_network.hpp"
#include "solvers/derivatives/slopes.hpp"
#include "solvers/proof/formulas.hpp"
#include "solvers/queries/queries.hpp"

namespace peps {
namespace {

// A derivative is held to the tolerance of its own size. One that is small beside its result over its parameter, or is
// zero, is aimed at the tolerance of this share of that quotient, and given at the tolerance of all of it.
constexpr double aimed_elasticity = 1e-3;
// A parameter that tells replicas apart gets no derivative if that makes more states than this.
constexpr double most_unlumped = 1e6;

struct Varied {
  std::string name;
  double value;
  Network network;
  Direction direction = {};
  std::vector<Expr> formulas = {};  // By query: its derivative.
};

// None for a parameter that sets a size, or the start.
std::optional<Varied> prepare(const Variation& variation, const SolveOptions& options) {
  try {
    Network network = variation.network();
    const double value = parameter_of(network.expressions);
    for (const std::optional<Predicate>& given : {network.start, network.claim}) {
      if (given && network.expressions[given->holds].reads_parameter) return std::nullopt;
    }
    if (std::optional<Network> rewritten = with_complements(network)) network = std::move(*rewritten);
    network = expand_delays(std::move(network), {.for_lumping = options.lumping});
    Lumping lumping = options.lumping ? lump(network, options.resources) : Lumping();
    return Varied{variation.name, value, lumping.network ? std::move(*lumping.network) : std::move(network)};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Differentiates its rates, functions and formulas. False if a guard, a target or a goal jumps in one of these states.
bool differentiate(Varied& varied, SolveContext& context, StateSet states) {
  Network& network = varied.network;
  Expressions& pool = network.expressions;
  Differentiator differentiator(pool, static_cast<int>(network.measures.size()));
  ParameterValue value(pool, varied.value);
  const auto derivative = [&](Expr e) { return value(differentiator(e)); };
  std::vector<Expr> jumps;
  for (const Event& event : network.events) {
    for (const Participant& party : event.participants) {
      for (const Arc& arc : party.arcs) {
        jumps.push_back(derivative(pool.truth(arc.guard)));
        for (const Assignment& to : arc.assignments) jumps.push_back(derivative(to.target));
      }
    }
  }
  for (const Measure& measure : network.measures) {
    jumps.insert(jumps.end(), {derivative(measure.goal), derivative(measure.during)});
    varied.direction.functions.push_back(derivative(measure.function));
  }
  for (const Query& query : network.queries) varied.formulas.push_back(derivative(query.formula));
  varied.direction.pool = pool;
  varied.direction.tangent = tangent_of(network);
  const Expr any_jump = pool.make(Op::any, jumps);
  return any_jump == Expr::zero ||
         Explorer(with_parameter(network, varied.value), context.diagram(), context.options().resources)
                 .select(states, any_jump) == StateSet::empty;
}

// The parameters whose networks have the same automata.
class Family {
 public:
  Family(std::vector<Varied> members, const SolveOptions& options, WarmStart& warm_start, Solution& solution)
      : members_(std::move(members)),
        options_(options),
        solution_(solution),
        network_(with_parameter(members_[0].network, members_[0].value)),
        prepared_(network_, Use::sweeps, options, solution.statistics, &warm_start) {}

  void solve() && {
    if (context_.space().size() > std::max(solution_.solved_states, most_unlumped))
      throw LimitError(
          fmt::format("it tells replicas apart, which makes {} states", format_count(context_.space().size())));
    const std::map<int, Layout> own = layouts_of(context_);
    std::vector<Varied*> usual;
    for (Varied& varied : members_) {
      if (prepared_.rotation() > 0) varied.network = rotate(varied.network, prepared_.rotation());
      const std::optional<Nearby> nearby = look_around(varied, own);
      if (!nearby || !differentiate(varied, context_, nearby->reachable)) continue;
      nearby->layouts == own ? usual.push_back(&varied) : solve_together(nearby->layouts, std::array{&varied});
    }
    if (!usual.empty()) solve_together(own, usual);
  }

 private:
  struct Nearby {
    StateSet reachable;
    std::map<int, Layout> layouts;
  };

  // The chain just beside the parameter's value, on a side where it differs if there is one. None if no side is valid.
  std::optional<Nearby> look_around(const Varied& varied, const std::map<int, Layout>& own) {
    const Skeleton here = skeleton_of(with_parameter(varied.network, varied.value));
    const Interval sides = neighbourhood(varied.value);
    std::optional<Nearby> found;
    for (const double value : {sides.high, sides.low}) {
      if (found && found->layouts != own) break;
      const Network near = with_parameter(varied.network, value);
      if (skeleton_of(near) == here) {
        found = {context_.space().reachable(), own};
        continue;
      }
      try {
        WarmStart shared{.states = context_.space().known()};
        SolveContext beside(near, options_, solution_.statistics, &shared);
        found = {beside.space().reachable(), layouts_of(beside)};
      } catch (const InputError&) {
        continue;  // That side is out of its range.
      }
    }
    return found;
  }

  [[nodiscard]] double allowed_error(const Varied& varied, std::size_t query, double slope, double elasticity) const {
    constexpr double underflow = 1e-280;
    const Result& result = solution_.results[query];
    const double size = std::max(std::abs(result.value), result.error / options_.tolerance);
    const double natural = size / (varied.value == 0 ? 1 : std::abs(varied.value));
    return options_.tolerance * std::max(std::abs(slope), elasticity * natural) + underflow;
  }

  // By query.
  [[nodiscard]] static std::vector<Estimate> derivatives_for(const Varied& varied, std::size_t direction,
                                                             const Slopes& slopes) {
    const std::size_t count = varied.network.measures.size();
    std::vector<Estimate> measures(2 * count, no_derivative);
    for (const auto& [index, sloped] : slopes.by_measure)
      std::tie(measures[index], measures[count + index]) = std::pair(sloped.value, sloped.slopes[direction]);
    FormulaEvaluator evaluate(varied.network.expressions);
    std::vector<Estimate> derivatives;
    for (const Expr formula : varied.formulas) derivatives.push_back(evaluate(formula, measures));
    return derivatives;
  }

  // Keeps each derivative that meets the tolerance. If some do not, the chain is solved again more tightly.
  void solve_together(const std::map<int, Layout>& layouts, std::span<Varied* const> together) {
    constexpr double first_margin = 1e-4;
    constexpr double least_accuracy = 1e-15;
    std::vector<Direction*> directions;
    for (Varied* varied : together) directions.push_back(&varied->direction);
    for (double accuracy = std::max(first_margin * options_.tolerance, least_accuracy);;) {
      const Slopes slopes = solve_slopes(context_, layouts, directions, accuracy);
      std::vector<std::string> missed;
      double worst = 0;
      for (std::size_t k = 0; k < together.size(); ++k)
        worst = std::max(worst, keep(*together[k], derivatives_for(*together[k], k, slopes), missed));
      if (worst <= 1 || !slopes.can_improve || accuracy == least_accuracy) return warn_of(missed);
      accuracy = std::max(accuracy / (100 * worst), least_accuracy);
    }
  }

  // Returns by what factor the worst is looser than the aim.
  double keep(const Varied& varied, std::span<const Estimate> derivatives, std::vector<std::string>& missed) {
    double worst = 0;
    for (std::size_t i = 0; i < derivatives.size(); ++i) {
      Result& result = solution_.results[i];
      const Estimate& slope = derivatives[i];
      if (!std::isfinite(result.value) || std::isnan(slope.value) || !network_.queries[i].open_range.empty()) continue;
      const double size = std::isfinite(slope.value) ? slope.value : 0;
      worst = std::max(worst, slope.error() / allowed_error(varied, i, size, aimed_elasticity));
      if (std::isfinite(slope.value) && slope.error() <= allowed_error(varied, i, size, 1)) {
        result.derivatives[varied.name] = slope.value;
        result.derivative_errors[varied.name] = slope.error();
      } else if (!result.derivatives.contains(varied.name)) {
        missed.push_back(fmt::format("d({})/d({})", result.name, varied.name));
      }
    }
    return worst;
  }

  void warn_of(std::span<const std::string> missed) {
    if (missed.empty()) return;
    solution_.warnings.push_back(
        diagnostic({}, "warning",
                   fmt::format("{}{} could not be proved to the tolerance, and {} left out", missed[0],
                               missed.size() > 1 ? fmt::format(" and {} more derivatives", missed.size() - 1) : "",
                               missed.size() > 1 ? "are" : "is"),
                   "a larger tolerance may be within reach"));
  }

  std::vector<Varied> members_;
  const SolveOptions& options_;
  Solution& solution_;
  Network network_;
  PreparedNetwork prepared_;
  SolveContext& context_ = prepared_.context();
};

void warn_of_other_results(const Network& network, Solution& solution) {
  const auto other = std::ranges::find_if(network.queries, [&](const Query& query) {
    return !std::ranges::all_of(network.measures_of({&query, 1}),
                                [&](int i) { return has_derivative(network.measures[i]); });
  });
  if (other == network.queries.end()) return;
  solution.warnings.push_back(
      diagnostic(other->place, "warning",
                 fmt::format("results such as '{}', a percentile or a goal from some later time on, get no derivative",
                             other->name)));
}

void add_derivatives(std::span<const Variation> variations, SolveOptions options, WarmStart& warm_start,
                     Solution& solution) {
  std::map<std::vector<std::string>, std::vector<Varied>> families;
  for (const Variation& variation : variations) {
    options.resources.report("differentiating");
    std::optional<Varied> varied = prepare(variation, options);
    if (!varied) continue;
    std::vector<std::string> names;
    for (const Automaton& automaton : varied->network.automata)
      names.push_back(fmt::format("{} {}", automaton.name, automaton.size));
    families[names].push_back(std::move(*varied));
  }
  options.lumping = options.distribution = false;
  for (auto& [automata, members] : families) {
    std::vector<std::string> names;
    for (const Varied& varied : members) names.push_back(varied.name);
    try {
      Family(std::move(members), options, warm_start, solution).solve();
    } catch (const LimitError& error) {
      solution.warnings.push_back(diagnostic(
          {}, "warning", fmt::format("the derivatives for {} are left out", fmt::join(names, ", ")), error.what()));
    }
  }
}

}  // namespace

Solution solve_with_derivatives(const Network& network, std::span<const Variation> variations,
                                const SolveOptions& options) {
  if (options.phases) throw InputError("derivatives are of exact results, so they take no phases");
  WarmStart warm_start;
  Solution solution = std::move(solve_queries(network, std::array{infinity}, options, &warm_start)[0]);
  warn_of_other_results(network, solution);
  options.resources.run([&] {
    const Stopwatch stopwatch(solution.statistics.seconds);
    add_derivatives(variations, options, warm_start, solution);
  });
  return solution;
}

}  // namespace peps
