#include "solvers/chain/long_run.hpp"

#include "peps/base/double_double.hpp"

namespace peps {
namespace {

// Drops negative entries, which can only bring it nearer to the truth, and scales it. Returns its total variation from
// the true distribution, given that before.
double normalise(std::span<double> p, double error) {
  DoubleDouble mass;
  DoubleDouble kept;
  for (double& entry : p) {
    mass += entry;
    kept += entry = std::max(entry, 0.0);
  }
  for (double& entry : p) entry /= kept.value();
  return safety * (error + (kept.value() - mass.value()) / kept.value() + 8 * unit_roundoff);
}

Answers solve_class(SolveContext& context, StateSet states, bool moves, std::span<const Integrand> integrands,
                    Accuracy accuracy, std::optional<double> distribution_error) {
  Request request{{}, [&](std::span<const Estimate> means, const ErrorBound& bound) {
                    return accuracy.is_met_by(means) &&
                           bound.total_variation() <= distribution_error.value_or(infinity);
                  }};
  for (const Integrand& integrand : integrands) {
    request.functions.emplace_back([&](Vector& values) { context.tabulate(integrand, states, states, values); });
  }
  Stationary solved = context.solve({states, moves ? states : StateSet::empty}, request);
  if (!distribution_error) return {std::move(solved.means)};
  const double error = normalise(solved.p, solved.bound.total_variation());
  return {std::move(solved.means), Probabilities{std::move(solved.p), {error}}};
}

// The chain ends in one of several classes. The long-run mean is the mean, over where it is absorbed, of each class's.
class Mixture {
 public:
  Mixture(SolveContext& context, const Chain& chain, ClosedClasses classes, std::span<const Integrand> integrands)
      : context_(context),
        diagram_(context.diagram()),
        chain_(chain),
        classes_(std::move(classes)),
        integrands_(integrands),
        ranges_(integrands.size(), Interval{infinity, -infinity}) {
    const Absorption absorption = absorption_of(context, chain, classes_);
    std::tie(transient_, states_) = std::pair(absorption.transient, absorption.states);
    entries_ = diagram_.subtract(states_, transient_);
    if (classes_.deadlocks == StateSet::empty) return;
    context.space().require_room(states_, least_bytes_per_state);
    Vector values(context.count(classes_.deadlocks));
    for (std::size_t i = 0; i < integrands.size(); ++i) {
      context.tabulate(integrands[i], classes_.deadlocks, classes_.deadlocks, values);
      ranges_[i] = {std::ranges::min(values), std::ranges::max(values)};
    }
  }

  Answers solve(Accuracy accuracy, std::optional<double> distribution_error) && {
    const std::optional<double> share = distribution_error ? std::optional(*distribution_error / 2) : std::nullopt;
    for (const StateSet cycle : classes_.cycles) {
      cycles_.push_back(solve_class(context_, cycle, true, integrands_, accuracy / 4, share));
      for (std::size_t i = 0; i < ranges_.size(); ++i) ranges_[i] = hull(ranges_[i], cycles_.back().means[i].range);
    }
    if (!share && std::ranges::all_of(ranges_, &Interval::is_point)) {
      Answers answers;
      for (const Interval range : ranges_) answers.means.push_back(Estimate::exactly(range.low));
      return answers;
    }
    Request request{functions(), [&](std::span<const Estimate> means, const ErrorBound& bound) {
                      return accuracy.is_met_by(mix(means)) &&
                             absorption_error(means, bound) <= share.value_or(infinity);
                    }};

    const Stationary solved = context_.solve(context_.restarting(chain_, states_, transient_), request);
    return {mix(solved.means), share ? std::optional(assemble(solved)) : std::nullopt};
  }

 private:
  // First the indicator of the entries; then, for each integrand, its class's mean at each entry and that mean's error.
  std::vector<StateFunction> functions() {
    std::vector<StateFunction> functions{
        [&](Vector& values) { context_.tabulate({Expr::one}, states_, entries_, values); }};
    for (std::size_t i = 0; i < integrands_.size(); ++i) {
      for (const bool is_error : {false, true}) {
        functions.emplace_back([this, i, is_error](Vector& values) {
          context_.tabulate(integrands_[i], states_, is_error ? StateSet::empty : classes_.deadlocks, values);
          for (std::size_t c = 0; c < cycles_.size(); ++c) {
            const Estimate& mean = cycles_[c].means[i];
            context_.fill(states_, diagram_.intersect(classes_.cycles[c], entries_),
                          is_error ? mean.error() : mean.value, values);
          }
        });
      }
    }
    return functions;
  }

  [[nodiscard]] std::vector<Estimate> mix(std::span<const Estimate> means) const {
    std::vector<Estimate> mixed;
    for (std::size_t i = 0; i < integrands_.size(); ++i) {
      const double spread = means[2 * i + 2].bounds.high;
      const Estimate total = apply(Op::add, means[2 * i + 1], Estimate::near(0, spread, {-spread, spread}));
      mixed.push_back(apply(Op::divide, total, means[0]).within(ranges_[i]));
    }
    return mixed;
  }

  static double absorption_error(std::span<const Estimate> means, const ErrorBound& bound) {
    return 2 * bound.error(1, means[0].bounds.high) / means[0].bounds.low;
  }

  Probabilities assemble(const Stationary& solved) {
    context_.space().require_room(chain_.states, least_bytes_per_state);
    std::vector<double> absorbed(context_.count(entries_));
    context_.gather(states_, entries_, solved.p.data(), absorbed.data());
    const double error = normalise(absorbed, absorption_error(solved.means, solved.bound));
    Probabilities all{Vector(context_.count(chain_.states))};
    context_.scatter(chain_.states, entries_, absorbed.data(), all.p.data());
    double worst = 0;
    for (std::size_t c = 0; c < cycles_.size(); ++c) {
      Probabilities& within = cycles_[c].distribution.value();
      DoubleDouble mass;
      diagram_.for_each_run(chain_.states, classes_.cycles[c], [&](std::size_t first, std::size_t size) {
        for (std::size_t i = first; i < first + size; ++i) mass += all.p[i];
      });
      combine(within.p, {{mass.value(), &within.p}});
      context_.scatter(chain_.states, classes_.cycles[c], within.p.data(), all.p.data());
      worst = std::max(worst, within.bound.absolute);
    }
    all.bound.absolute = error + worst + 4 * unit_roundoff;
    return all;
  }

  SolveContext& context_;
  DecisionDiagram& diagram_;
  const Chain& chain_;
  ClosedClasses classes_;
  std::span<const Integrand> integrands_;
  std::vector<Interval> ranges_;  // Of each integrand over the closed classes.
  StateSet transient_;
  StateSet entries_;  // Where the closed classes are first entered.
  StateSet states_;   // Those two together.
  std::vector<Answers> cycles_;
};

}  // namespace

Absorption absorption_of(SolveContext& context, const Chain& chain, const ClosedClasses& classes) {
  DecisionDiagram& diagram = context.diagram();
  StateSet transient = diagram.subtract(chain.states, classes.deadlocks);
  for (const StateSet cycle : classes.cycles) transient = diagram.subtract(transient, cycle);
  return {transient,
          diagram.unite(diagram.unite(transient, chain.start), context.space().explorer().successors(transient))};
}

Answers long_run_means(SolveContext& context, const Chain& chain, std::span<const Integrand> integrands,
                       Accuracy accuracy, std::optional<double> distribution_error) {
  ClosedClasses classes = context.closed_classes(chain);
  if (classes.count > 1)
    return Mixture(context, chain, std::move(classes), integrands).solve(accuracy, distribution_error);
  const bool moves = !classes.cycles.empty();
  const StateSet only = moves ? classes.cycles[0] : classes.deadlocks;
  Answers answers = solve_class(context, only, moves, integrands, accuracy, distribution_error);
  if (answers.distribution && only != chain.states) {
    context.space().require_room(chain.states, least_bytes_per_state);
    Vector all(context.count(chain.states));
    context.scatter(chain.states, only, answers.distribution->p.data(), all.data());
    answers.distribution->p = std::move(all);
  }
  return answers;
}

// By renewal: the integral over one run is the long-run mean over the rate at which runs end.
std::vector<Estimate> totals_until_stopped(SolveContext& context, const Chain& chain,
                                           std::span<const Integrand> integrands, Accuracy accuracy) {
  const ClosedClasses classes = context.closed_classes(chain);
  const StateSet moving = context.diagram().subtract(chain.states, chain.stopped);
  const bool may_go_on = !classes.cycles.empty() || classes.deadlocks != chain.stopped;
  if (may_go_on || moving == StateSet::empty) return {integrands.size(), Estimate::exactly(may_go_on ? infinity : 0)};

  const Subchain restarting = context.restarting(chain, chain.states, moving);
  const auto totals = [&](std::span<const Estimate> means) {
    const Estimate endings = apply(Op::multiply, means[0], Estimate::exactly(restarting.restart_rate));
    const Interval time = apply(Op::divide, Estimate::exactly(1), endings).bounds;
    std::vector<Estimate> found;
    for (const Estimate& mean : means.subspan(1)) {
      found.push_back(apply(Op::divide, mean, endings));
      found.back().range = apply(Op::multiply, mean.range, time);
    }
    return found;
  };
  Request request{{[&](Vector& values) { context.tabulate({Expr::one}, chain.states, chain.stopped, values); }},
                  [&](std::span<const Estimate> means, const ErrorBound&) {
                    return means[0].meets(accuracy.tolerance, 0) && accuracy.is_met_by(totals(means));
                  }};
  for (const Integrand& integrand : integrands) {
    request.functions.emplace_back([&](Vector& values) { context.tabulate(integrand, chain.states, moving, values); });
  }
  return totals(context.solve(restarting, request).means);
}

}  // namespace peps
