#include "iteration.hpp"

#include <algorithm>

namespace peps {

Iteration::Iteration(const Descriptor& q, Side side, const Vector* b, Smoother smoother)
    : q_(q), side_(side), b_(b), smoother_(std::move(smoother)) {
  if (smoother_.vectors() > 0) between_ = Vector(q.size());
  if (smoother_.sweeps.empty()) step_length_ = 0.98 / q.max_exit_rate();
  if (side == Side::forward) return;
  std::ranges::reverse(smoother_.sweeps);  // The transpose, which converges at the same rate.
  for (Order& order : smoother_.sweeps) order = order == Order::ascending ? Order::descending : Order::ascending;
}

void Iteration::apply(const Vector* b, const Vector& x, Vector& y) {
  const auto sweep = [&](Order order, const Vector& from, Vector& to) {
    q_.sweep({side_, order, b, smoother_.relaxation}, from, to);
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
  } else {
    sweep(smoother_.sweeps[0], x, between_);
    if (smoother_.aggregation != nullptr) {
      multiply(0, 1, between_);
      smoother_.aggregation->correct(side_, y, between_);
      sweeps_ += 2;
    }
    sweep(smoother_.sweeps[1], between_, y);
  }
}

bool Monitor::stops(double residual, const Vector& x, Vector& scratch) {
  const double best = history_.empty() ? residual : std::min(history_.back().best, residual);
  history_.push_back({iteration_.sweeps(), best});
  if (!(residual <= 1e12 * best)) {
    outcome_ = Outcome::broke_down;
  } else if (is_due(residual)) {
    outcome_ = check(residual, x, scratch);
  }
  if (outcome_ == Outcome::running && is_too_slow()) outcome_ = Outcome::too_slow;
  if (outcome_ == Outcome::running) report_(std::log(history_[0].best / best) / std::log(history_[0].best / goal_));
  return outcome_ != Outcome::running;
}

Outcome Monitor::check(double residual, const Vector& x, Vector& scratch) {
  constexpr double longest_stride = 1000;
  const double shortfall = shortfall_(x, scratch);
  if (shortfall <= 1) return Outcome::reached;
  if (std::isnan(shortfall)) return Outcome::broke_down;
  fruitless_ = shortfall > 0.9 * std::exchange(last_shortfall_, std::min(shortfall, last_shortfall_)) ? fruitless_ + 1 : 0;
  if (residual == 0 || fruitless_ >= 2) return Outcome::at_floor;
  goal_ = residual / shortfall;
  due_at_ = std::min(residual / 2, std::max(0.8 * goal_, residual / longest_stride));
  return Outcome::running;
}

// Judged on the later half of the run, since residuals fall fastest at first.
bool Monitor::is_too_slow() const {
  const Record& now = history_.back();
  if (static_cast<double>(now.sweeps) < std::min(patience_ / 8, 4000.0)) return false;
  const Record& then = history_[(history_.size() - 1) / 2];
  const double rate = std::log(then.best / now.best) / static_cast<double>(std::max(1L, now.sweeps - then.sweeps));
  return !(std::log(now.best / std::min(goal_, now.best / 2)) <= rate * patience_);
}

}  // namespace peps
