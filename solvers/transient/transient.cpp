// Uniformisation: the distribution at time t is a Poisson mixture of those after each step of P = I + Q / rate.
// Nothing is subtracted, so the rounding error of every probability is relative. All times share one pass, which
// ends as soon as what later steps could still add is known well enough.
#include "solvers/transient/transient.hpp"

#include <fmt/format.h>
#include <numeric>

#include "peps/base/tuning.hpp"
#include "solvers/proof/certificate.hpp"
#include "solvers/transient/squaring.hpp"
#include "solvers/transient/step_means.hpp"

namespace peps {
namespace {

constexpr std::array readings{Reading::instant, Reading::integral};

class Uniformisation {
 public:
  Uniformisation(SolveContext& context, const Chain& chain, const TransientQuestion& question, Accuracy accuracy)
      : context_(context),
        chain_(chain),
        question_(question),
        accuracy_(accuracy),
        moving_(context.diagram().subtract(chain.states, chain.stopped)),
        q_(context.compile({chain.states, moving_})),
        p_(start()),
        scratch_(q_->size()),
        answers_(question.times.size()),
        by_time_(question.times.size()) {
    const bool discrete = context.network().discrete;
    // Many steps repay a descriptor with longer blocks, while that stays in the cache.
    if (q_->size() > max_block_size && q_->size() < tuning::transient::short_block * q_->blocks() &&
        q_->max_exit_rate() * std::ranges::max(question.times) > tuning::transient::steps_worth_repacking)
      q_ = context.compile({chain.states, moving_}, tuning::transient::repacked_size);
    const double fastest = q_->max_exit_rate();
    step_ = discrete || fastest == 0 ? 1 : 1 / (margin * fastest);
    per_step_ = step_rounding(*q_);
    least_stay_ = 1 - step_ * fastest - 2 * per_step_;
    hopeless_ = std::max(accuracy_.tolerance, 1e-6) / per_step_;
    for (const double time : question.times) weights_by_time_.emplace_back(time, step_, discrete);
    std::iota(by_time_.begin(), by_time_.end(), 0);
    std::ranges::sort(by_time_, {}, [&](std::size_t t) { return question.times[t]; });
    plan_memory();
  }

  std::vector<Answers> solve() && {
    const double last = weights_by_time_[by_time_.back()].last_step();
    const double squaring = squaring_cost(*q_, question_, last, context_.options().resources) /
                            (q_->transitions / 2 + tuning::transient::step_overhead);
    double next_tail = tuning::transient::first_tail * accuracy_.tolerance;
    for (double next_look = tuning::transient::first_look;; ++steps_) {
      record();
      const double tail = weights_by_time_[by_time_.back()].weight_after(Reading::instant, steps_);
      if (tail <= next_tail || steps_ >= next_look) {
        if (tail <= next_tail) next_tail = tail / tuning::transient::tail_fall;
        if (steps_ >= next_look) next_look = std::ceil(tuning::transient::look_growth * steps_);
        if (conclude(tail, last)) break;
        if (steps_ >= squaring && last > 2 * steps_) return square();
      }
      q_->multiply({Side::forward, 1, step_}, p_, scratch_);
      std::swap(p_, scratch_);
      ++context_.statistics().sweeps;
      context_.options().resources.report("stepping", steps_ / last);
    }
    context_.statistics().used("uniformisation");
    if (!meets(tuning::transient::leniency) && squaring < tuning::transient::most_squaring_steps) return square();
    return std::move(answers_);
  }

 private:
  // Stepping a little faster than any state is left limits the cancellation in P's diagonal.
  static constexpr double margin = 1.04;

  // The weighted sums so far for one time: of each item's means, or else of the distributions.
  struct Sums {
    std::vector<WeightedSum> of_items;
    std::array<Vector, 2> of_distributions;
  };

  Vector start() {
    Vector p(q_->size());
    context_.write_start(chain_, chain_.states, p);
    return p;
  }

  [[nodiscard]] bool needs(Reading reading) const {
    return (reading == Reading::instant && question_.wants_distribution) ||
           std::ranges::count(question_.items, reading, &TransientQuestion::Item::reading) > 0;
  }

  void tabulate(std::size_t item, Vector& values) {
    const TransientQuestion::Item& asked = question_.items[item];
    context_.tabulate(asked.integrand, chain_.states, asked.reading == Reading::integral ? moving_ : chain_.states,
                      values);
  }

  // Keeps a vector for each item or for each time, whichever are fewer.
  void plan_memory() {
    const std::size_t by_time = question_.times.size() * static_cast<std::size_t>(std::ranges::count_if(
                                                             readings, [&](Reading r) { return needs(r); }));
    const bool by_item = !question_.wants_distribution && question_.items.size() <= by_time;
    const auto vectors = static_cast<double>((by_item ? question_.items.size() : by_time) + 2);
    context_.space().require_room(chain_.states, vectors * sizeof(double));
    spare_vectors_ = context_.memory_for(*q_) / static_cast<double>(sizeof(double) * q_->size()) - vectors;
    sums_.resize(question_.times.size());
    for (Sums& sums : sums_) {
      sums.of_items.resize(by_item ? question_.items.size() : 0);
      for (const Reading reading : readings) {
        if (!by_item && needs(reading)) sums.of_distributions[static_cast<std::size_t>(reading)] = Vector(q_->size());
      }
    }
    for (std::size_t i = 0; by_item && i < question_.items.size(); ++i) tabulate(i, tables_.emplace_back(q_->size()));
    step_means_.resize(tables_.size());
  }

  // Weights are held only for the times in hand, so memory does not grow with their number.
  void record() {
    for (; passed_ + 1 < by_time_.size() && steps_ > weights_by_time_[by_time_[passed_]].last_step(); ++passed_) {
      add_up(by_time_[passed_]);
      weights_by_time_[by_time_[passed_]].release();
    }
    const double bytes = tables_.empty() ? record_distribution() : record_means();
    context_.options().resources.require(bytes, "the weights of these times", "ask for fewer at once");
  }

  // These two return the memory that they hold.
  double record_means() {
    const double first_needed = weights_by_time_[by_time_[passed_]].first_step();
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      const bool counts = steps_ >= first_needed || question_.items[i].reading == Reading::integral;
      step_means_[i].add(counts ? weigh(p_, tables_[i]) : WeightedSum());
      step_means_[i].merge_before(first_needed);
    }
    return step_means_[0].bytes() * static_cast<double>(step_means_.size());
  }

  double record_distribution() {
    double bytes = 0;
    for (const std::size_t t : std::span(by_time_).subspan(passed_)) {
      for (const Reading reading : readings) {
        Vector& sum = sums_[t].of_distributions[static_cast<std::size_t>(reading)];
        const double weight = sum.size() > 0 ? weights_by_time_[t].weight(reading, steps_) : 0;
        if (weight > 0) combine(sum, {{1, &sum}, {weight, &p_}});
      }
      bytes += weights_by_time_[t].bytes();
    }
    return bytes;
  }

  void add_up(std::size_t t) {
    for (std::size_t i = 0; i < step_means_.size(); ++i)
      sums_[t].of_items[i] = step_means_[i].weighted(weights_by_time_[t], question_.items[i].reading);
  }

  // The rounding of the steps so far: in total variation, or else relative to each probability.
  [[nodiscard]] ErrorBound::Either rounding() const {
    const double error = (steps_ + 1) * per_step_;
    return {std::expm1(2 * error), least_stay_ > 0 ? std::fmin(std::expm1(error / least_stay_), DBL_MAX) : DBL_MAX};
  }

  // A distribution, and how far in total variation every later step is from it.
  struct Future {
    const Vector* near;
    double distance;
  };

  Future look_ahead(double last) {
    if (!classes_) classes_ = context_.closed_classes(chain_);
    if (classes_->cycles.empty()) {  // Only the probability that is not yet absorbed can still move.
      context_.tabulate({Expr::one}, chain_.states, context_.diagram().subtract(chain_.states, classes_->deadlocks),
                        scratch_);
      const double moving = safety * weigh(p_, scratch_).magnitude + DBL_MIN * steps_ * q_->transitions;
      return {&p_, std::min(moving * (1 + rounding().relative), moving + rounding().absolute)};
    }
    // The limit costs a solve, so it waits until the steps have all but stopped changing, with many still to go.
    if (!tried_limit_ && last - steps_ > tuning::transient::steps_worth_a_limit + steps_ &&
        spare_vectors_ >= tuning::transient::vectors_for_a_limit) {
      q_->multiply({Side::forward, 0, step_}, p_, scratch_);
      tried_limit_ = norm(scratch_) * steps_ < tuning::transient::settled_change;
      if (tried_limit_) find_limit();
    }
    if (!limit_) return {&p_, 1};
    combine(scratch_, {{1, &p_}, {-1, &limit_->p}});  // Steps never take the chain further from its limit.
    return {&limit_->p, safety * norm(scratch_) + 2 * limit_->bound.absolute + rounding().absolute};
  }

  void find_limit() {
    double wanted = question_.wants_distribution ? 0 : accuracy_.tolerance;
    for (const Estimate& mean : answers_[by_time_.back()].means)
      wanted = std::min(wanted, accuracy_.tolerance * std::abs(mean.value) / mean.range.magnitude());
    context_.without_warm_start([&] {
      try {
        limit_ = long_run_means(context_, chain_, {}, accuracy_,
                                std::max(wanted / tuning::transient::limit_margin, SolveOptions::least_tolerance))
                     .distribution;
      } catch (const LimitError&) {
        limit_.reset();  // Stepping on still gives an answer.
      }
    });
  }

  // Whether the answers are accurate enough, with a floor this many times higher.
  [[nodiscard]] bool meets(double leniency) const {
    const Accuracy lenient{accuracy_.tolerance, leniency * accuracy_.floor};
    return std::ranges::all_of(answers_, [&](const Answers& answers) { return lenient.is_met_by(answers.means); }) &&
           (!question_.wants_distribution || (unknown_ <= lenient.floor && (rounding().absolute <= lenient.floor ||
                                                                            rounding().relative <= lenient.tolerance)));
  }

  // Estimates everything as if this step were the last. True if more steps would not help.
  bool conclude(double tail, double last) {
    const Future future = last > 2 * steps_ || limit_ ? look_ahead(last) : Future{&p_, 1};
    unknown_ = tail * std::min(1.0, future.distance);
    const bool is_mixed = future.distance < (limit_            ? 4 * (rounding().absolute + limit_->bound.absolute)
                                             : least_stay_ > 0 ? 1e-100
                                                               : 2 * rounding().absolute);
    const bool is_last = tail == 0 || steps_ > hopeless_ || (is_mixed && last > hopeless_);
    const double leniency = is_mixed ? tuning::transient::leniency : 1;
    // The latest time is the last to be settled, so the others wait for it.
    estimate_at(by_time_.size() - 1, future);
    if (!is_last &&
        !Accuracy{accuracy_.tolerance, leniency * accuracy_.floor}.is_met_by(answers_[by_time_.back()].means))
      return false;
    if (by_time_.size() > 1) estimate_at(0, future);
    const bool done = is_last || meets(leniency);
    for (std::size_t t = 0; done && question_.wants_distribution && t < sums_.size(); ++t) {
      Vector& sum = sums_[t].of_distributions[0];
      combine(sum, {{1, &sum}, {weights_by_time_[t].weight_after(Reading::instant, steps_), future.near}});
      for (double& entry : sum) entry = std::max(entry, 0.0);
      answers_[t].distribution = {std::move(sum),
                                  {unknown_ + PoissonWeights::lost, weights_by_time_[t].relative_error(), rounding()}};
    }
    return done;
  }

  // For the times from this one on, in their order.
  void estimate_at(std::size_t first, const Future& future) {
    const std::span<const std::size_t> times = std::span(by_time_).subspan(first);
    for (const std::size_t t : times) answers_[t].means.clear();
    if (tables_.empty()) {
      for (std::size_t i = 0; i < question_.items.size(); ++i) {
        context_.options().resources.report("stepping");
        tabulate(i, scratch_);
        const WeightedSum ahead = weigh(*future.near, scratch_);
        for (const std::size_t t : times) answers_[t].means.push_back(estimate(t, i, scratch_, ahead, future.distance));
      }
      return;
    }
    std::vector<WeightedSum> ahead;
    for (const Vector& table : tables_) ahead.push_back(weigh(*future.near, table));
    for (std::size_t rank = first; const std::size_t t : times) {
      context_.options().resources.report("stepping");
      if (rank++ >= passed_) add_up(t);
      for (std::size_t i = 0; i < tables_.size(); ++i)
        answers_[t].means.push_back(estimate(t, i, tables_[i], ahead[i], future.distance));
      if (t != by_time_.back()) weights_by_time_[t].release();
    }
  }

  Estimate estimate(std::size_t t, std::size_t item, const Vector& values, const WeightedSum& ahead, double distance) {
    const Reading reading = question_.items[item].reading;
    PoissonWeights& weights = weights_by_time_[t];
    const WeightedSum past = tables_.empty()
                                 ? weigh(sums_[t].of_distributions[static_cast<std::size_t>(reading)], values)
                                 : sums_[t].of_items[item];
    const Interval range{ahead.least, ahead.most};
    const double total = weights.total(reading);
    const double rest = weights.weight_after(reading, steps_);
    const double value = past.total.value() + rest * ahead.total.value();
    const double future = std::min(distance * range.magnitude(), range.magnitude() + ahead.magnitude);
    // Rounding grows with the steps, and their mean number under the weights is at most the horizon's.
    const double share = std::min(1.0, (weights.mean_steps() + 1) / (steps_ + 1));
    const double drift = std::min(rounding().absolute * share * range.magnitude() * total,
                                  rounding().relative * (past.magnitude + rest * ahead.magnitude));
    const double error = drift + rest * 2 * future +
                         (weights.mean_steps() > 0 ? PoissonWeights::lost * total * range.magnitude() : 0) +
                         (weights.relative_error() + 10 * unit_roundoff) * (past.magnitude + rest * ahead.magnitude);
    return Estimate::near(value, safety * error, range_over(reading, total, range));
  }

  std::vector<Answers> square() {
    context_.statistics().used("squaring");
    return solve_by_squaring(
        *q_, start(), question_, context_.network().discrete,
        [&](std::size_t item, Vector& values) { tabulate(item, values); }, context_.options().resources);
  }

  SolveContext& context_;
  const Chain& chain_;
  const TransientQuestion& question_;
  Accuracy accuracy_;
  StateSet moving_;
  std::unique_ptr<const Operator> q_;
  Vector p_;
  Vector scratch_;
  std::vector<Answers> answers_;
  std::vector<std::size_t> by_time_;  // The question's times, in order.
  std::size_t passed_ = 0;            // How many of those no later step counts towards.
  double step_ = 1;
  double per_step_ = 0;    // The relative rounding of one step's sums.
  double least_stay_ = 0;  // The smallest entry on the diagonal of P.
  double hopeless_ = 0;    // After this many steps their rounding alone is too much.
  double steps_ = 0;
  double unknown_ = 1;  // How much of any distribution later steps may still move.
  double spare_vectors_ = 0;
  std::vector<PoissonWeights> weights_by_time_;
  std::vector<Vector> tables_;
  std::vector<StepMeans> step_means_;
  std::vector<Sums> sums_;
  std::optional<ClosedClasses> classes_;
  bool tried_limit_ = false;
  std::optional<Probabilities> limit_;
};

}  // namespace

Interval range_over(Reading reading, double time, Interval range) {
  return reading == Reading::instant ? range : apply(Op::multiply, Enclosure{range}, Enclosure{{time, time}});
}

std::vector<Answers> solve_transient(SolveContext& context, const Chain& chain, const TransientQuestion& question,
                                     Accuracy accuracy) {
  return Uniformisation(context, chain, question, accuracy).solve();
}

}  // namespace peps
