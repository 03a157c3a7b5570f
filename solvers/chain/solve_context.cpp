#include "solvers/chain/solve_context.hpp"

#include <utility>

#include "peps/base/double_double.hpp"
#include "peps/base/stopwatch.hpp"
#include "peps/model/fault.hpp"
#include "solvers/stationary/extended_range.hpp"

namespace peps {
namespace {

StateSpace explore(const Network& network, const SolveOptions& options, SolveStatistics& statistics,
                   WarmStart* warm_start) {
  if (warm_start != nullptr && !(warm_start->states.diagram && warm_start->states.diagram->suits(network)))
    warm_start->chains.clear();
  const Stopwatch stopwatch(statistics.compile_seconds);
  return {network, options.resources, least_bytes_per_state, warm_start != nullptr ? &warm_start->states : nullptr};
}

}  // namespace

SolveContext::SolveContext(const Network& network, const SolveOptions& options, SolveStatistics& statistics,
                           WarmStart* warm_start)
    : options_(options),
      statistics_(statistics),
      warm_start_(warm_start),
      space_(explore(network, options, statistics, warm_start)),
      compiler_(network, space_.diagram(), options.resources),
      tabulator_(space_.diagram(), expressions(), options.resources) {}

SolveContext::~SolveContext() {
  if (warm_start_ != nullptr) warm_start_->states = space_.known();
}

// Asking the system would take a tenth of the time of a small solve.
double SolveContext::memory_for(const Operator& q) {
  return q.size() < 1000 ? options_.resources.memory : options_.resources.spare(space_.explorer().bytes());
}

Stationary SolveContext::solve(const Subchain& chain, const Request& request) {
  const std::unique_ptr<const Operator> compiled = compile(chain);
  const Operator& q = *compiled;
  SolveOptions options = options_;
  options.resources.memory = memory_for(q);
  if (warm_start_ == nullptr) return solve_stationary(q, request, options, statistics_, nullptr);
  ChainWarmStart& known = warm_start_->chains[{chain.states, chain.moving, chain.restart}];
  known.is_fresh = true;
  known.restart_rate = chain.restart_rate;
  return solve_stationary(q, request, options, statistics_, &known);
}

void SolveContext::without_warm_start(const std::function<void()>& work) {
  WarmStart* const kept = std::exchange(warm_start_, nullptr);
  work();
  warm_start_ = kept;
}

// A lumped state weighs as much as the states that it stands for: in proportion, one over the factorials of its counts.
void SolveContext::weigh_start() {
  const StateSet start = space_.start();
  space_.require_room(start, least_bytes_per_state);
  std::vector<ExtendedRangeDouble> factorials{1};
  int replicas = 0;
  for (const ReplicaGroup& group : network().groups) {
    while (std::ssize(factorials) <= group.replicas)
      factorials.push_back(factorials.back() * static_cast<double>(factorials.size()));
    replicas += group.replicas + group.states;
  }
  std::vector<ExtendedRangeDouble> weights(count(start), 1);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const State state = diagram().unrank(start, static_cast<double>(i));
    for (const ReplicaGroup& group : network().groups) {
      for (int s = 0; s < group.states; ++s) weights[i] = weights[i] / factorials[state[group.first_counter + s]];
    }
  }
  const ExtendedRangeDouble largest = *std::max_element(weights.begin(), weights.end());
  for (const ExtendedRangeDouble weight : weights) start_weights_.push_back(static_cast<double>(weight / largest));
  normalise_weights(start_weights_);
  start_rounding_ = 2 * (replicas + 4) * unit_roundoff;
}

double SolveContext::normalise_weights(std::span<double> weights) {
  DoubleDouble mass;
  for (double& weight : weights) mass += weight = std::max(weight, least_weight);
  for (double& weight : weights) weight /= mass.value();
  return mass.value();
}

Chain SolveContext::chain(Expr stop) {
  if (start_weights_.empty() && !network().groups.empty() && count(space_.start()) > 1) weigh_start();
  Chain found = chain(space_.start(), stop);
  found.weights = start_weights_;
  return found;
}

Chain SolveContext::chain(StateSet start, Expr stop) {
  if (stop == Expr::zero && start == space_.start()) return {space_.reachable(), StateSet::empty, start};
  const Stopwatch stopwatch(statistics_.compile_seconds);
  Explorer& explorer = space_.explorer();
  const StateSet moving =
      explorer.descendants(explorer.select(space_.reachable(), expressions().negation(stop)), start);
  const StateSet states = diagram().unite(start, diagram().unite(moving, explorer.successors(moving)));
  return {states, diagram().subtract(states, moving), start};
}

ClosedClasses SolveContext::closed_classes(const Chain& chain) {
  const Stopwatch stopwatch(statistics_.compile_seconds);
  const ClosedClasses& all = space_.closed_classes();
  const StateSet moving = diagram().subtract(chain.states, chain.stopped);
  ClosedClasses classes{diagram().unite(chain.stopped, diagram().intersect(all.deadlocks, moving))};
  for (const StateSet cycle : all.cycles) {
    if (diagram().intersect(cycle, moving) == cycle) classes.cycles.push_back(cycle);
  }
  classes.count = diagram().count(classes.deadlocks) + static_cast<double>(classes.cycles.size());
  return classes;
}

std::unique_ptr<const Operator> SolveContext::compile(const Subchain& chain, double affordable) {
  const Stopwatch stopwatch(statistics_.compile_seconds);
  space_.require_room(chain.states, least_bytes_per_state);
  Descriptor q = compiler_.compile(chain, best_cut(diagram(), chain.states, affordable).level);
  statistics_.descriptor_bytes = std::max(statistics_.descriptor_bytes, static_cast<double>(q.bytes()));
  return std::make_unique<const Descriptor>(std::move(q));
}

// A restart about as fast as an ordinary move keeps the chain's scale, whatever the unit of time.
Subchain SolveContext::restarting(const Chain& chain, StateSet states, StateSet moving) {
  if (warm_start_ != nullptr) {
    const auto known = warm_start_->chains.find({states, moving, chain.start});
    if (known != warm_start_->chains.end())
      return {states, moving, chain.start, chain.weights, known->second.restart_rate};
  }
  return {states, moving, chain.start, chain.weights, usual_rate(moving)};
}

double SolveContext::usual_rate(StateSet states) {
  const StateSet leaving = diagram().subtract(states, space_.closed_classes().deadlocks);
  const double rate = leaving == StateSet::empty ? 0 : compiler_.exit_rate(diagram().unrank(leaving, 0));
  return rate > 0 ? std::ldexp(1, std::ilogb(rate)) : 1;
}

void SolveContext::tabulate(const Integrand& integrand, StateSet states, StateSet part, Vector& values) {
  const std::span<double> packed(values.data() + (count(states) - count(part)), count(part));
  if (!packed.empty()) tabulator_(part, integrand.function, packed.data());
  if (!expressions()[integrand.function].range.is_finite()) {
    const auto bad = std::ranges::find_if(packed, [](double value) { return !std::isfinite(value); });
    if (bad != packed.end()) {
      const State state = diagram().unrank(part, static_cast<double>(bad - packed.begin()));
      refuse_value(network(), integrand.place, *bad, state);
    }
  }
  // The values were written at the far end, so moving each run down overwrites none that is still to move.
  double* end = values.data();
  const double* next = packed.data();
  diagram().for_each_run(states, part, [&](std::size_t first, std::size_t size) {
    std::fill(end, values.data() + first, 0.0);
    if (next != values.data() + first) std::copy(next, next + size, values.data() + first);
    next += size;
    end = values.data() + first + size;
  });
  std::fill(end, values.end(), 0.0);
}

void SolveContext::write_start(const Chain& chain, StateSet states, Vector& p) {
  fill(states, chain.start, 1 / static_cast<double>(count(chain.start)), p);
  if (!chain.weights.empty()) scatter(states, chain.start, chain.weights.data(), p.data());
}

void SolveContext::fill(StateSet states, StateSet part, double value, Vector& values) {
  diagram().for_each_run(states, part,
                         [&](std::size_t first, std::size_t size) { std::fill_n(&values[first], size, value); });
}

void SolveContext::gather(StateSet states, StateSet part, const double* whole, double* packed) {
  diagram().for_each_run(
      states, part, [&](std::size_t first, std::size_t size) { packed = std::copy_n(whole + first, size, packed); });
}

void SolveContext::scatter(StateSet states, StateSet part, const double* packed, double* whole) {
  diagram().for_each_run(states, part, [&](std::size_t first, std::size_t size) {
    std::copy_n(packed, size, whole + first);
    packed += size;
  });
}

}  // namespace peps
