#include "solvers/derivatives/slopes.hpp"

#include <utility>

#include "solvers/derivatives/poisson_equation.hpp"
#include "solvers/derivatives/timed_slopes.hpp"
#include "solvers/queries/measures.hpp"

namespace peps {
namespace {

Estimate minus(const Estimate& a, const Estimate& b) { return apply(Op::add, a, apply(Op::negate, b, b)); }

Sloped divide(const Sloped& a, const Sloped& b) {
  Sloped ratio{apply(Op::divide, a.value, b.value), {}};
  for (std::size_t k = 0; k < a.slopes.size(); ++k)
    ratio.slopes.push_back(
        apply(Op::divide, minus(a.slopes[k], apply(Op::multiply, ratio.value, b.slopes[k])), b.value));
  return ratio;
}

std::vector<Tangent> compile_tangents(SolveContext& context, const Subchain& chain,
                                      std::span<Direction* const> directions) {
  std::vector<Tangent> tangents;
  for (const Direction* direction : directions) {
    Tangent& tangent = tangents.emplace_back(std::in_place);
    for (const auto& [coefficient, network] : direction->tangent) {
      Compiler compiler(network, context.diagram(), context.options().resources);
      tangent->emplace_back(coefficient,
                            std::make_unique<const Descriptor>(compiler.compile({chain.states, chain.moving})));
      if (!compiler.saw_fault()) continue;
      tangent.reset();
      break;
    }
  }
  return tangents;
}

// The means over one subchain that has a single closed class.
class ClassSlopes {
 public:
  // `recurrent` is the closed class. It is smaller than `whole` where a parameter opens the way to more states.
  ClassSlopes(SolveContext& context, const Subchain& whole, const Subchain& recurrent,
              std::span<Direction* const> directions, double accuracy)
      : q_(context.compile(whole)),
        p_(distribution(context, whole, recurrent, accuracy)),
        options_(with_memory(context.options(), context.memory_for(*q_))),
        solver_(*q_, p_, whole.restart_weights.empty() ? 0 : context.start_rounding(),
                p_.bound.relative > 0 && (whole.states == recurrent.states || q_->size() < most_opened_to_eliminate),
                options_, context.statistics()),
        accuracy_(accuracy),
        tangents_(compile_tangents(context, whole, directions)) {}

  [[nodiscard]] bool iterates() const { return solver_.iterates(); }

  Sloped mean(const SlopedFunction& function) {
    Tabulated f(q_->size());
    function(std::nullopt, f);
    const std::optional<Potential> potential = solver_.solve(f, accuracy_);
    Sloped found{potential ? potential->mean : unproved, {}};
    for (std::size_t k = 0; k < tangents_.size(); ++k) {
      options_.resources.report("differentiating");
      f = Tabulated(q_->size());
      function(k, f);
      if (!tangents_[k] || !potential) {
        found.slopes.push_back(tangents_[k] ? unproved : no_derivative);
        continue;
      }
      for (const auto& [coefficient, term] : *tangents_[k])
        add_drift(*term, coefficient, potential->w, &potential->v, f);
      found.slopes.push_back(mean_of(f, p_));
    }
    return found;
  }

 private:
  static constexpr std::size_t most_opened_to_eliminate = 20'000;

  static SolveOptions with_memory(SolveOptions options, double memory) {
    options.resources.memory = memory;
    return options;
  }

  static Probabilities distribution(SolveContext& context, const Subchain& whole, const Subchain& recurrent,
                                    double accuracy) {
    const Request request{
        {}, [=](std::span<const Estimate>, const ErrorBound& bound) { return bound.absolute <= accuracy; }};
    const Stationary solved = context.solve(recurrent, request);
    const bool has_hub = whole.restart != StateSet::empty;
    Probabilities found{Vector(context.count(whole.states) + (has_hub ? 1 : 0)), solved.bound};
    context.scatter(whole.states, recurrent.states, solved.p.data(), found.p.data());
    if (has_hub) found.p[found.p.size() - 1] = solved.p[solved.p.size() - 1];
    combine(found.p, {{1 / sum(found.p), &found.p}});
    // That scaling is rounded, and the weights of a start that is lumped are too.

    (solved.bound.relative > 0 ? found.bound.relative : found.bound.absolute) +=
        4 * unit_roundoff + (has_hub ? 2 * context.start_rounding() : 0);
    return found;
  }

  std::unique_ptr<const Operator> q_;
  Probabilities p_;
  SolveOptions options_;
  PoissonSolver solver_;
  double accuracy_;
  std::vector<Tangent> tangents_;  // By direction.
};

// The measures that stop in the same states, and are read in the same way at the same times.
class Batch {
 public:
  Batch(SolveContext& context, const Layout& layout, std::vector<int> measures, std::span<Direction* const> directions,
        double accuracy, Slopes& found)
      : context_(context),
        diagram_(context.diagram()),
        layout_(layout),
        measures_(std::move(measures)),
        directions_(directions),
        accuracy_(accuracy),
        found_(found),
        chain_(context.chain(plan(measures_[0]).stop)) {}

  // A measure that it leaves out has no derivative.
  void solve() && {
    const Measure& first = context_.network().measures[measures_[0]];
    if (first.until.value_or(infinity) < infinity) return solve_timed(first.from, *first.until);
    if (plan(measures_[0]).reading == Reading::integral) return solve_totals();
    if (layout_.cycles.size() + context_.count(layout_.deadlocks) > 1) return solve_mixture();
    const std::optional<std::vector<Sloped>> means = solve_class(
        layout_.cycles.empty() ? Subchain{layout_.deadlocks, StateSet::empty} : Subchain{layout_.cycles[0]});
    for (std::size_t i = 0; means && i < measures_.size(); ++i) found_.by_measure[measures_[i]] = (*means)[i];
  }

 private:
  Plan plan(int measure) { return plan_of(context_.network().measures[measure], context_.expressions()); }

  // A measure's function in the members of `part`, a subset of `states`.
  void tabulate(int index, StateSet states, StateSet part, std::optional<std::size_t> direction, Tabulated& f) {
    const Measure& measure = context_.network().measures[index];
    context_.tabulate(plan(index).integrand, states, part, f.values);
    const double rounding = measure.roundings * unit_roundoff;
    if (!direction) {
      for (std::size_t i = 0; i < context_.count(states); ++i)
        f.errors[i] = rounding * std::abs(f.values[i]) + measure.noise;
      return;
    }
    Direction& varied = *directions_[*direction];
    std::vector<double> packed(context_.count(part));
    if (!packed.empty())
      Tabulator(diagram_, varied.pool, context_.options().resources)(part, varied.functions[index], packed.data());
    // In discrete time, the derivative of a throughput is a difference of terms as large as these.
    double cancelled = 0;
    for (const TangentTerm& term : varied.tangent)
      cancelled += context_.network().discrete ? std::abs(term.coefficient) : 0;
    for (std::size_t i = 0; i < f.values.size(); ++i)
      f.errors[i] = rounding * cancelled * std::abs(std::exchange(f.values[i], 0));
    context_.scatter(states, part, packed.data(), f.values.data());
    for (std::size_t i = 0; i < f.values.size(); ++i) f.errors[i] += rounding * std::abs(f.values[i]);
  }

  // The network's own closed class within one of the layout, if there is just one.
  std::optional<Subchain> recurrent_in(const Subchain& whole) {
    const ClosedClasses& own = context_.space().closed_classes();
    if (whole.moving == StateSet::empty || std::ranges::count(own.cycles, whole.states) > 0) return whole;
    std::vector<Subchain> within;
    const StateSet deadlocks = diagram_.intersect(own.deadlocks, whole.states);
    if (deadlocks != StateSet::empty)
      within.assign(std::min<std::size_t>(context_.count(deadlocks), 2), {deadlocks, StateSet::empty});
    for (const StateSet cycle : own.cycles) {
      if (diagram_.intersect(cycle, whole.states) == cycle) within.push_back({cycle});
    }
    return within.size() == 1 ? std::optional(within[0]) : std::nullopt;
  }

  std::optional<std::vector<Sloped>> solve_class(const Subchain& whole) {
    const std::optional<Subchain> recurrent = recurrent_in(whole);
    if (!recurrent) return std::nullopt;
    ClassSlopes slopes(context_, whole, *recurrent, directions_, accuracy_);
    found_.can_improve = found_.can_improve || slopes.iterates();
    std::vector<Sloped> means;
    for (const int index : measures_) {
      means.push_back(slopes.mean(
          [&](auto direction, Tabulated& f) { tabulate(index, whole.states, whole.states, direction, f); }));
    }
    return means;
  }

  // Each function's mean over the share of time in the states that end a run; or if `is_per_time`, over the rate of
  // runs.
  void solve_restarting(StateSet states, StateSet moving, const std::function<SlopedFunction(std::size_t)>& function_of,
                        bool is_per_time) {
    const Subchain whole = context_.restarting(chain_, states, moving);
    Subchain recurrent = whole;
    Explorer& explorer = context_.space().explorer();
    recurrent.moving = explorer.descendants(moving, chain_.start);
    recurrent.states =
        diagram_.unite(chain_.start, diagram_.unite(recurrent.moving, explorer.successors(recurrent.moving)));
    const bool always_ends =
        explorer.ancestors(recurrent.states, diagram_.subtract(recurrent.states, recurrent.moving)) == recurrent.states;
    if (!always_ends) return;
    ClassSlopes slopes(context_, whole, recurrent, directions_, accuracy_);
    found_.can_improve = found_.can_improve || slopes.iterates();
    Sloped endings = slopes.mean([&](auto direction, Tabulated& f) {
      if (!direction) context_.fill(states, diagram_.subtract(states, moving), 1, f.values);
    });
    const Estimate scale = Estimate::exactly(is_per_time ? whole.restart_rate : 1);
    endings.value = apply(Op::multiply, endings.value, scale);
    for (Estimate& slope : endings.slopes) slope = apply(Op::multiply, slope, scale);
    // A start that is too unlikely for a double's weight was made likelier, which no bound here allows for.
    if (!chain_.weights.empty() && std::ranges::min(chain_.weights) <= 2 * SolveContext::least_weight)
      endings.value.bounds = {};
    for (std::size_t i = 0; i < measures_.size(); ++i)
      found_.by_measure[measures_[i]] = divide(slopes.mean(function_of(i)), endings);
  }

  void solve_timed(double from, double until) {
    const Subchain chain{layout_.states, diagram_.subtract(layout_.states, layout_.stopped)};
    const Reading reading = plan(measures_[0]).reading;
    constexpr double vectors = 14;
    context_.space().require_room(chain.states, vectors * sizeof(double));
    TimedChain timed{context_.compile(chain), compile_tangents(context_, chain, directions_),
                     Vector(context_.count(chain.states)), context_.start_rounding(), context_.network().discrete};
    context_.write_start(chain_, chain.states, timed.start);
    std::vector<SlopedFunction> functions;
    for (const int index : measures_) {
      functions.emplace_back([&, index](auto direction, Tabulated& f) {
        tabulate(index, chain.states, reading == Reading::integral ? chain.moving : chain.states, direction, f);
      });
    }
    const auto at = [&](double time) { return timed_means(timed, time, reading, functions, context_.options()); };
    std::vector<Sloped> means = at(until);
    const std::vector<Sloped> before = from > 0 ? at(from) : std::vector<Sloped>();
    for (std::size_t i = 0; i < before.size(); ++i) {
      means[i].value = minus(means[i].value, before[i].value);
      std::ranges::transform(means[i].slopes, before[i].slopes, means[i].slopes.begin(), minus);
    }
    for (std::size_t i = 0; i < measures_.size(); ++i) found_.by_measure[measures_[i]] = means[i];
  }

  void solve_totals() {
    if (!layout_.cycles.empty() || layout_.deadlocks != layout_.stopped) return;
    const StateSet moving = diagram_.subtract(layout_.states, layout_.stopped);
    const auto function_of = [&](std::size_t i) -> SlopedFunction {
      return [=, this](auto direction, Tabulated& f) { tabulate(measures_[i], layout_.states, moving, direction, f); };
    };
    solve_restarting(layout_.states, moving, function_of, true);
  }

  // Each class stands for its mean, in the states where it is entered.
  void solve_mixture() {
    const auto [transient, states] = layout_.absorption;
    std::vector<std::vector<Sloped>> by_class;
    for (const StateSet cycle : layout_.cycles) {
      std::optional<std::vector<Sloped>> means = solve_class({cycle});
      if (!means) return;
      by_class.push_back(std::move(*means));
    }
    const auto function_of = [&, states = states](std::size_t i) -> SlopedFunction {
      return [&, states, i](auto direction, Tabulated& f) {
        tabulate(measures_[i], states, layout_.deadlocks, direction, f);
        for (std::size_t c = 0; c < by_class.size(); ++c) {
          const Estimate& mean = direction ? by_class[c][i].slopes[*direction] : by_class[c][i].value;
          const StateSet entries = diagram_.intersect(layout_.cycles[c], states);
          context_.fill(states, entries, mean.value, f.values);
          context_.fill(states, entries, mean.error(), f.errors);
        }
      };
    };
    solve_restarting(states, transient, function_of, false);
  }

  SolveContext& context_;
  DecisionDiagram& diagram_;
  const Layout& layout_;
  std::vector<int> measures_;
  std::span<Direction* const> directions_;
  double accuracy_;
  Slopes& found_;
  Chain chain_;
};

}  // namespace

bool has_derivative(const Measure& measure) {
  const bool is_bounded_integral =
      measure.kind == Measure::Kind::accumulated && measure.until.value_or(infinity) < infinity;
  return measure.kind != Measure::Kind::quantile && (measure.from == 0 || is_bounded_integral);
}

std::map<int, Layout> layouts_of(SolveContext& context) {
  const Network& network = context.network();
  std::map<Expr, Layout> by_stop;
  std::map<int, Layout> layouts;
  for (const int index : network.measures_of(network.queries)) {
    if (!has_derivative(network.measures[index])) continue;
    const Expr stop = plan_of(network.measures[index], context.expressions()).stop;
    if (!by_stop.contains(stop)) {
      const Chain chain = context.chain(stop);
      const ClosedClasses classes = context.closed_classes(chain);
      by_stop[stop] = {chain.states, chain.stopped, classes.deadlocks, classes.cycles,
                       absorption_of(context, chain, classes)};
    }
    layouts[index] = by_stop[stop];
  }
  return layouts;
}

Slopes solve_slopes(SolveContext& context, const std::map<int, Layout>& layouts, std::span<Direction* const> directions,
                    double accuracy) {
  std::map<std::tuple<Expr, Reading, double, double>, std::vector<int>> batches;
  for (const auto& [index, layout] : layouts) {
    const Measure& measure = context.network().measures[index];
    const Plan plan = plan_of(measure, context.expressions());
    batches[{plan.stop, plan.reading, measure.from, measure.until.value_or(infinity)}].push_back(index);
  }
  Slopes found;
  for (const auto& [key, measures] : batches)
    Batch(context, layouts.at(measures[0]), measures, directions, accuracy, found).solve();
  return found;
}

}  // namespace peps
