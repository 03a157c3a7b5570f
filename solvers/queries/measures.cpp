#include "solvers/queries/measures.hpp"

#include <map>
#include <utility>

#include "peps/base/double_double.hpp"
#include "solvers/proof/certificate.hpp"
#include "solvers/transient/quantile.hpp"
#include "solvers/transient/transient.hpp"

namespace peps {
namespace {

// Gathers what is asked of one chain, solves it all at once, and then gives out the answers.
class Batch {
 public:
  void ask(const Integrand& integrand, Reading reading, double time) {
    TransientQuestion& question = question_for(time);
    if (index_[time < infinity].emplace(std::pair(integrand.function, reading), question.items.size()).second) {
      question.items.push_back({integrand, reading});
    }
  }

  void ask_distribution(double time) { question_for(time).wants_distribution = true; }

  void solve(SolveContext& context, const Chain& chain, Accuracy accuracy) {
    if (answers_.contains(infinity)) solve_unbounded(context, chain, accuracy);
    if (bounded_.times.empty()) return;
    std::vector<Answers> all = solve_transient(context, chain, bounded_, accuracy);
    for (std::size_t t = 0; t < all.size(); ++t) answers_[bounded_.times[t]] = std::move(all[t]);
  }

  [[nodiscard]] Estimate answer(Expr function, Reading reading, double time) const {
    return answers_.at(time).means[index_[time < infinity].at({function, reading})];
  }

  Probabilities take_distribution(double time) { return std::move(answers_.at(time).distribution.value()); }

 private:
  TransientQuestion& question_for(double time) {
    TransientQuestion& question = time < infinity ? bounded_ : unbounded_;
    if (answers_.try_emplace(time).second) question.times.push_back(time);
    return question;
  }

  void solve_unbounded(SolveContext& context, const Chain& chain, Accuracy accuracy) {
    std::vector<Integrand> instants;
    std::vector<Integrand> integrals;
    for (const auto& [integrand, reading] : unbounded_.items)
      (reading == Reading::instant ? instants : integrals).push_back(integrand);
    Answers limit;
    if (!instants.empty() || unbounded_.wants_distribution) {
      limit = long_run_means(context, chain, instants, accuracy,
                             unbounded_.wants_distribution ? std::optional(accuracy.tolerance) : std::nullopt);
    }
    const std::vector<Estimate> totals =
        integrals.empty() ? std::vector<Estimate>() : totals_until_stopped(context, chain, integrals, accuracy);
    Answers& answers = answers_[infinity];
    std::array next{limit.means.cbegin(), totals.cbegin()};
    for (const auto& item : unbounded_.items) answers.means.push_back(*next[static_cast<std::size_t>(item.reading)]++);
    answers.distribution = std::move(limit.distribution);
  }

  TransientQuestion bounded_;
  TransientQuestion unbounded_;
  std::array<std::map<std::pair<Expr, Reading>, std::size_t>, 2> index_;
  std::map<double, Answers> answers_;
};

// For the roundings in a measure's function, and in the weights of the start.
double slack_of(const Measure& measure, const Estimate& estimate, double start_rounding) {
  if (std::isinf(estimate.value)) return 0;
  double slack = measure.noise + measure.roundings * unit_roundoff * estimate.bounds.magnitude();
  if (start_rounding > 0 && !estimate.range.is_point()) {
    slack += start_rounding * (estimate.range.low >= 0 ? estimate.bounds.high : estimate.range.magnitude()) +
             SolveContext::weight_error * estimate.range.magnitude();
  }
  return safety * slack;
}

bool starts_late(const Measure& measure) { return measure.kind == Measure::Kind::reach && measure.from > 0; }

// The chain must keep to `during` up to the first time, and then the question starts afresh from where it is.
std::vector<Estimate> solve_late_reach(SolveContext& context, const Measure& measure, std::span<const double> times,
                                       Accuracy accuracy) {
  const Plan plan = plan_of(measure, context.expressions());
  const bool discrete = context.network().discrete;
  const Chain first = context.chain(context.expressions().negation(measure.during));
  // In discrete time the state at the first time need not be in `during`, so the first part ends a slot earlier.
  Probabilities there =
      std::move(solve_transient(context, first, {{}, {measure.from - (discrete ? 1 : 0)}, true}, accuracy / 8)[0]
                    .distribution.value());
  const StateSet alive = context.diagram().subtract(first.states, first.stopped);
  const Estimate never = Estimate::exactly(measure.is_complement ? 1 : 0);
  if (alive == StateSet::empty) return {times.size(), never};
  const StateSet counted_early = measure.is_complement ? first.stopped : StateSet::empty;
  DoubleDouble early;
  context.diagram().for_each_run(first.states, counted_early, [&](std::size_t from, std::size_t size) {
    for (std::size_t i = from; i < from + size; ++i) early += there.p[i];
  });
  if (discrete) {
    const std::unique_ptr<const Operator> q = context.compile({first.states, alive});
    Vector before = std::exchange(there.p, Vector(q->size()));
    context.fill(first.states, first.stopped, 0, before);
    q->multiply({Side::forward, 1, 1}, before, there.p);
    there.bound.absolute += 2 * step_rounding(*q);
  }
  Chain second = context.chain(discrete ? first.states : alive, plan.stop);
  second.weights.resize(context.count(second.start));
  context.gather(first.states, second.start, there.p.data(), second.weights.data());
  const double mass = SolveContext::normalise_weights(second.weights);

  Batch batch;
  const auto left = [&](double time) { return measure.until.value_or(time) - measure.from; };
  for (const double time : times) batch.ask(plan.integrand, plan.reading, std::max(0.0, left(time)));
  batch.solve(context, second, accuracy / 2);
  std::vector<Estimate> found;
  for (const double time : times) {
    const Estimate later = batch.answer(plan.integrand.function, plan.reading, std::max(0.0, left(time)));
    const Estimate chance =
        apply(Op::add, apply(Op::multiply, later, Estimate::exactly(mass)), Estimate::exactly(early.value()));
    const double error =
        there.bound.error(1, chance.bounds.high) + 8 * unit_roundoff * chance.bounds.high + SolveContext::weight_error;
    found.push_back(left(time) < 0 ? never
                    : later.range.is_zero() && counted_early == StateSet::empty
                        ? Estimate::exactly(0)
                        : Estimate::near(chance.value, safety * (chance.error() + error), {0, 1}));
  }
  return found;
}

}  // namespace

Plan plan_of(const Measure& measure, Expressions& pool) {
  if (measure.kind == Measure::Kind::reach) {
    return {pool.make(Op::any, {measure.goal, pool.negation(measure.during)}),
            {measure.is_complement ? pool.negation(measure.goal) : measure.goal, measure.place},
            Reading::instant};
  }
  return {measure.goal,
          {measure.function, measure.place},
          measure.kind == Measure::Kind::mean ? Reading::instant : Reading::integral};
}

std::vector<Answers> solve_measures(SolveContext& context, std::span<const int> wanted, std::span<const double> times,
                                    Accuracy accuracy) {
  const std::vector<Measure>& measures = context.network().measures;
  std::map<Expr, Batch> batches;
  std::vector<Expr> stops;  // In the order of the measures, which no parameter changes.
  const auto batch_for = [&](Expr stop) -> Batch& {
    if (!batches.contains(stop)) stops.push_back(stop);
    return batches[stop];
  };
  for (const double time : times) {
    if (context.options().distribution) batch_for(Expr::zero).ask_distribution(time);
    for (const int index : wanted) {
      const Measure& measure = measures[index];
      if (starts_late(measure) || measure.kind == Measure::Kind::quantile) continue;
      const Plan plan = plan_of(measure, context.expressions());
      batch_for(plan.stop).ask(plan.integrand, plan.reading, measure.until.value_or(time));
      if (measure.from > 0) batches[plan.stop].ask(plan.integrand, plan.reading, measure.from);
    }
  }

  for (const Expr stop : stops) batches[stop].solve(context, context.chain(stop), accuracy);

  std::vector<Answers> all(times.size());
  for (std::size_t t = 0; t < times.size(); ++t) {
    all[t].means.resize(measures.size());
    if (!context.options().distribution) continue;
    all[t].distribution = batches[Expr::zero].take_distribution(times[t]);
    all[t].distribution->bound.relative += context.start_rounding();
  }
  for (const int index : wanted) {
    const Measure& measure = measures[index];
    if (measure.kind == Measure::Kind::quantile) {
      const Estimate time = solve_quantile(context, measure, accuracy.tolerance);
      for (Answers& answers : all) answers.means[index] = time;
      continue;
    }
    const Plan plan = plan_of(measure, context.expressions());
    const std::vector<Estimate> late =
        starts_late(measure) ? solve_late_reach(context, measure, times, accuracy) : std::vector<Estimate>();
    for (std::size_t t = 0; t < times.size(); ++t) {
      const auto at = [&](double time) {
        return batches[plan.stop].answer(plan.integrand.function, plan.reading, time);
      };
      Estimate& estimate = all[t].means[index];
      estimate = late.empty() ? at(measure.until.value_or(times[t])) : late[t];
      const auto widen = [&](Estimate& found) {
        const double slack = slack_of(measure, found, context.start_rounding());
        if (slack > 0) found.bounds = apply(Op::add, found.bounds, Enclosure{{-slack, slack}});
      };
      widen(estimate);
      if (!late.empty() || measure.from == 0) continue;
      Estimate before = at(measure.from);
      widen(before);
      estimate = measure.until == measure.from ? Estimate::exactly(0)
                                               : apply(Op::add, estimate, apply(Op::negate, before, before));
    }
  }
  return all;
}

}  // namespace peps
