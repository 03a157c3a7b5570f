#include "solvers/stationary/iteration.hpp"

#include <algorithm>
#include <cfloat>

#include "peps/base/tuning.hpp"

namespace peps {

Iteration::Iteration(const Operator& q, Side side, const Vector* b, Smoother smoother)
    : q_(q), side_(side), b_(b), smoother_(std::move(smoother)) {
  if (smoother_.vectors() > 0) between_ = Vector(q.size());
  if (smoother_.sweeps.empty()) step_length_ = 0.98 / q.max_exit_rate();
  if (side == Side::forward) return;
  std::ranges::reverse(smoother_.sweeps);  // The transpose, which converges at the same rate.
  for (Order& order : smoother_.sweeps) order = order == Order::ascending ? Order::descending : Order::ascending;
}

double Iteration::level(const Vector& x) {
  constexpr std::size_t samples = 61;
  double total = 0;
  for (std::size_t i = 0; i < samples; ++i) total += x[(2 * i + 1) * x.size() / (2 * samples)];
  return total;
}

// The feedback is such that one step undoes about half of an error in the level.
void Iteration::seek_mean(const Vector& zeros, Vector& scratch) {
  apply(nullptr, 1, zeros, scratch);
  feedback_ = 0.5 / level(scratch);
}

void Iteration::apply(const Vector* b, double constant, const Vector& x, Vector& y) {
  const auto sweep = [&](Order order, const Vector& from, Vector& to) {
    q_.sweep({side_, order, b, &to == &y ? smoother_.relaxation : 1, constant}, from, to);
  };
  const auto multiply = [&](double keep, double scale, const Vector& from) {
    q_.multiply({side_, keep, scale}, from, y);
    if (b != nullptr) combine(y, {{1, &y}, {scale, b}});
  };
  sweeps_ += std::max<long>(1, std::ssize(smoother_.sweeps));
  if (smoother_.sweeps.empty()) {
    multiply(1, step_length_, x);
  } else if (smoother_.sweeps.size() == 1) {
    sweep(smoother_.sweeps[0], x, y);
  }
  for (std::size_t i = 0; i + 1 < smoother_.sweeps.size(); i += 2) {
    sweep(smoother_.sweeps[i], i == 0 ? x : y, between_);
    if (smoother_.aggregation != nullptr && i == 0) {
      multiply(0, 1, between_);
      smoother_.aggregation->correct(side_, y, between_);
      sweeps_ += 2;
    }
    sweep(smoother_.sweeps[i + 1], between_, y);
  }
}

bool Monitor::stops(double residual, const Vector& x, Vector& scratch) {
  const double best = history_.empty() ? residual : std::min(history_.back().best, residual);
  if (history_.size() % 16 == 1 || is_due(residual)) noise_ = 4 * DBL_EPSILON * std::sqrt(dot(x, x));
  history_.push_back({iteration_.sweeps(), best});
  if (!(residual <= tuning::monitor::breakdown_growth * best && residual < infinity)) {
    outcome_ = Outcome::broke_down;
  } else if (is_due(residual)) {
    outcome_ = check(residual, x, scratch);
  }
  if (outcome_ == Outcome::running && residual < tuning::monitor::near_best * best && has_stalled())
    outcome_ = Outcome::at_floor;
  const bool has_had_time = static_cast<double>(iteration_.sweeps()) >=
                            std::min(tuning::monitor::trial_share * patience_, tuning::monitor::longest_trial);
  if (outcome_ == Outcome::running && has_had_time && !(sweeps_to_go() <= patience_)) {
    outcome_ = residual > tuning::monitor::divergence * history_[0].best ? Outcome::broke_down : Outcome::too_slow;
  }
  if (outcome_ == Outcome::running)
    report_(residual / history_[0].best, std::log(history_[0].best / best) / std::log(history_[0].best / goal_));
  return outcome_ != Outcome::running;
}

Outcome Monitor::check(double residual, const Vector& x, Vector& scratch) {
  const double shortfall = shortfall_(x, scratch);
  if (shortfall <= 1) return Outcome::reached;
  if (std::isnan(shortfall)) return Outcome::broke_down;
  if (shortfall < least_shortfall_ / 2) std::tie(least_shortfall_, residual_then_) = std::pair(shortfall, residual);
  if (residual <= noise_ || residual < residual_then_ / tuning::monitor::floor_gap) return Outcome::at_floor;
  goal_ = residual / shortfall;
  due_at_ =
      std::min(residual / 2, std::max(tuning::iterative::aim * goal_, residual / tuning::monitor::longest_stride));
  return Outcome::running;
}

// After good progress, none at all for as long again: rounding has made the singular system inconsistent.
bool Monitor::has_stalled() const {
  const double best = history_.back().best;
  return history_.size() > tuning::monitor::least_stall_steps &&
         best < tuning::monitor::progress_before_stall * history_[0].best &&
         history_[history_.size() / 2].best < tuning::monitor::stall * best;
}

// Judged without the first quarter of the run, since residuals fall fastest at first. Less than the rest could be one
// of the plateaus that Krylov methods cross.
double Monitor::sweeps_to_go() const {
  const Record& now = history_.back();
  const Record& then = history_[(history_.size() - 1) / 4];
  const double rate = std::log(then.best / now.best) / static_cast<double>(std::max(1L, now.sweeps - then.sweeps));
  return std::log(now.best / std::min(goal_, now.best / 2)) / rate;
}

}  // namespace peps
