#include "sim/trajectory/replications.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <utility>

#include "peps/base/intern.hpp"

namespace peps {
namespace {

using Takes = Checkpoint::Takes;

Survey survey_of(const Network& network, std::span<const int> used) {
  Survey survey;
  for (const int index : used) survey.probes.push_back(network.measures[index]);
  return survey;
}

}  // namespace

Replications::Replications(Network network, std::span<const double> times, const SampleOptions& options)
    : options_(options),
      times_(times),
      used_(network.measures_of(network.queries)),
      survey_(survey_of(network, used_)),
      plan_(std::move(network), survey_.watched(), options.resources) {
  require_room_for_results(network_, times.size(), options.resources,
                           Tally::bytes_per_column(options.resources.threads) + 2 * sizeof(Checkpoint));
}

bool Replications::needs_long_run(const Measure& measure) const {
  return measure.kind == Measure::Kind::sojourn ||
         (measure.kind == Measure::Kind::mean && measure.until.value_or(times_[0]) == infinity);
}

void Replications::integrate(std::size_t probe, std::size_t column, double from, double until, double scale) {
  if (from > 0) survey_.checkpoints.push_back({std::min(from, until), probe, column, -scale, Takes::integral});
  survey_.checkpoints.push_back({until, probe, column, scale, Takes::integral});
}

// Returns what the column could be.
Interval Replications::add_checkpoints(std::size_t probe, double time, std::size_t column) {
  const Measure& measure = survey_.probes[probe];
  const double until = measure.until.value_or(time);
  const Interval range = measure.counted == 0 ? network_.expressions[measure.function].range : Interval();
  if (measure.kind == Measure::Kind::quantile || measure.kind == Measure::Kind::sojourn) {
    if (pools_.try_emplace(probe).second && measure.kind == Measure::Kind::quantile)
      survey_.checkpoints.push_back({infinity, probe, column, 0, Takes::passage});
    return {0, 0};
  }
  if (needs_long_run(measure)) {
    integrate(probe, column, horizon_ / 4, horizon_, 4 / (3 * horizon_));
    return range;
  }
  if (measure.kind == Measure::Kind::accumulated) {
    integrate(probe, column, measure.from, until, 1);
    const double length = std::max(0.0, until - measure.from);
    return apply(Op::multiply, range, Interval{measure.goal == Expr::zero ? length : 0, length});
  }
  if (measure.counted != 0)
    throw InputError(measure.place, "an event with a delay has no rate at one time",
                     "count its firings with accumulated(throughput(...))");
  if (measure.from > 0) survey_.checkpoints.push_back({measure.from, probe, column, 0});
  survey_.checkpoints.push_back({until, probe, column});
  return measure.kind == Measure::Kind::reach ? Interval{0, until < measure.from ? 0.0 : 1.0} : range;
}

void Replications::add_drift(std::size_t probe, std::size_t column) {
  if (survey_.probes[probe].kind == Measure::Kind::sojourn) {
    survey_.checkpoints.insert(survey_.checkpoints.end(), {{horizon_ / 8, probe, column, 0, Takes::sojourn},
                                                           {horizon_ / 4, probe, column, 1, Takes::sojourn},
                                                           {horizon_, probe, column, -1, Takes::pool}});
  } else {
    integrate(probe, column, horizon_ / 8, horizon_ / 4, 8 / horizon_);
    integrate(probe, column, horizon_ / 4, horizon_, -4 / (3 * horizon_));
  }
}

void Replications::restart(double horizon) {
  sojourns_each_ =
      horizon_ > 0 && tally_ ? sojourns_seen() / static_cast<double>(tally_->count()) * horizon / horizon_ : 0;
  pools_.clear();
  survey_.kept_share = 1;
  horizon_ = horizon;
  steps_ = 0;
  rows_.clear();
  ranges_.clear();
  drifting_.clear();
  survey_.checkpoints.clear();
  for (const double time : times_) {
    for (std::size_t probe = 0; probe < used_.size(); ++probe)
      ranges_.push_back(add_checkpoints(probe, time, ranges_.size()));
  }
  for (std::size_t probe = 0; probe < used_.size(); ++probe) {
    if (!needs_long_run(survey_.probes[probe])) continue;
    add_drift(drifting_.emplace_back(probe), ranges_.size());
    ranges_.push_back({0, 0});
  }
  std::ranges::stable_sort(survey_.checkpoints, {}, &Checkpoint::time);
  tally_.emplace(ranges_);
}

double Replications::sojourns_seen() const {
  double seen = 0;
  for (const auto& [probe, trajectories] : pools_) {
    if (survey_.probes[probe].kind != Measure::Kind::sojourn || survey_.probes[probe].level == 0) continue;
    for (const Observations& each : trajectories) seen += each.count;
  }
  return seen;
}

// Each sojourn is kept with the same probability, which falls as more are expected.
void Replications::thin(double expected) {
  constexpr double usually_kept = 1 << 23;
  constexpr double bytes_per_value = 32;  // With room to grow, and a copy to sort.
  const double share =
      std::min(options_.precision ? infinity : usually_kept, options_.resources.memory / bytes_per_value) / expected;
  if (!(share < survey_.kept_share)) return;
  const double surviving = share / std::exchange(survey_.kept_share, share);
  for (auto& [probe, trajectories] : pools_) {
    if (survey_.probes[probe].kind != Measure::Kind::sojourn) continue;
    for (std::uint64_t number = 0; Observations & each : trajectories) {
      std::erase_if(each.kept, [&](double) { return Hasher().add(share, number++).value() >= surviving * 0x1p32; });
      each.kept.shrink_to_fit();
    }
  }
}

// A few trajectories go first, to show how many sojourns each has.
void Replications::extend(std::uint64_t total) {
  constexpr std::uint64_t few = 64;
  if (!pools_.empty() && tally_.value().count() == 0 && total > few) run_trajectories(few);
  run_trajectories(total);
  if (!pools_.empty()) pool();
}

void Replications::run_trajectories(std::uint64_t total) {
  const std::size_t width = ranges_.size();
  if (tally_.value().count() > 0) sojourns_each_ = sojourns_seen() / static_cast<double>(tally_->count());
  thin(sojourns_each_ * static_cast<double>(total));
  if (!pools_.empty()) {
    options_.resources.require(
        static_cast<double>(total * (width * sizeof(double) + 3 * pools_.size() * sizeof(Observations))),
        "the percentiles");
    rows_.resize(total * width);
  }
  for (auto& [probe, trajectories] : pools_) trajectories.resize(total);
  tbb::enumerable_thread_specific<TrajectorySimulator> simulators(std::cref(plan_), options_.seed, std::cref(pulse_));
  const auto draw = [&](std::uint64_t first, std::uint64_t last, std::span<double> rows) {
    TrajectorySimulator& simulator = simulators.local();
    Observer observer(network_, survey_);
    std::uint64_t steps = 0;
    for (std::uint64_t sample = first; sample < last; ++sample) {
      simulator.begin(sample);
      observer.observe(simulator, rows.subspan((sample - first) * width, width),
                       [&](std::size_t probe) -> Observations& { return pools_.at(probe)[sample]; });
      steps += simulator.steps();
    }
    steps_ += steps;
    if (!pools_.empty()) std::ranges::copy(rows, &rows_[first * width]);
  };
  tally_.value().extend(total, std::clamp<std::uint64_t>(total / 1024, 1, 256), pulse_, draw);
}

void Replications::pool() {
  const std::size_t width = ranges_.size();
  has_enough_ = true;
  for (const auto& [probe, trajectories] : pools_) {
    const std::vector<double> values = pseudo_values(trajectories, survey_.probes[probe].level);
    has_enough_ = has_enough_ && (std::isfinite(values[0]) || values[0] == values[1]);
    for (std::size_t sample = 0; sample < values.size(); ++sample) {
      for (std::size_t t = 0; t < times_.size(); ++t) rows_[sample * width + t * used_.size() + probe] = values[sample];
    }
  }
  Tally& tally = tally_.emplace(ranges_);
  for (std::size_t first = 0; first < rows_.size(); first += width) tally.add(std::span(rows_).subspan(first, width));
}

bool Replications::has_settled(double precision) const {
  const double leniency =
      1.5 + 0.1 * std::log2(static_cast<double>(drifting_.size()) + 1);  // Many tests fail one by chance.
  const Tally& tally = tally_.value();
  return std::ranges::all_of(drifting_, [&, column = times_.size() * used_.size()](std::size_t probe) mutable {
    const Result drift = tally.estimate(column++);
    return std::abs(drift.value) <=
           std::fmax(leniency * drift.error, 1e-3 * precision * std::abs(tally.estimate(probe).value));
  });
}

std::vector<Solution> Replications::solutions() const {
  std::vector<Solution> solutions;
  std::vector<std::size_t> column_of(network_.measures.size());
  for (std::size_t column = 0; const double time : times_) {
    pulse_.beat();
    for (const int measure : used_) column_of[measure] = column++;
    solutions.push_back({.time = time < infinity ? std::optional(time) : std::nullopt,
                         .is_long_run = network_.is_long_run(time),
                         .states = undefined,
                         .solved_states = undefined,
                         .closed_classes = undefined,
                         .results = tally_.value().estimate(network_, column_of),
                         .warnings = network_.warnings,
                         .statistics = {{"trajectories"}}});
  }
  tally_.value().require_values(network_, solutions);
  return solutions;
}

double Replications::first_length() {
  TrajectorySimulator simulator(plan_, options_.seed, pulse_);
  simulator.begin(0);
  std::vector<double> row(ranges_.size());
  Observations ignored;
  Observer(network_, survey_).observe(simulator, row, [&](std::size_t) -> Observations& { return ignored; });
  double length = simulator.time();
  for (const Checkpoint& checkpoint : survey_.checkpoints)
    length = std::max(length, checkpoint.time < infinity ? checkpoint.time : 0);
  return length;
}

}  // namespace peps
