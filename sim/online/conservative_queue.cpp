#include <algorithm>
#include <set>
#include <utility>

#include "peps/model/operators.hpp"
#include "sim/online/backfilling.hpp"

namespace peps {
namespace {

// Even a job that asks for no time needs its processors for an instant.
double end_of(const RigidJob& job, double start) {
  return std::max(start + job.requested, std::nextafter(start, infinity));
}

// How many processors are free from each time on.
class Profile {
 public:
  explicit Profile(int processors) : steps_{{-infinity, processors}} {}

  [[nodiscard]] double earliest(const RigidJob& job, double now) const {
    double start = now;
    for (auto step = std::ranges::upper_bound(steps_, now, {}, &Step::time) - 1;
         step != steps_.end() && step->time < end_of(job, start); ++step) {
      if (step->free < job.size) start = (step + 1)->time;
    }
    return start;
  }

  void add(double from, double until, int processors) {
    if (from >= until) return;
    const std::ptrdiff_t first = step_at(from);
    const std::ptrdiff_t last = step_at(until);
    for (std::ptrdiff_t i = first; i < last; ++i) steps_[i].free += processors;
    for (const std::ptrdiff_t i : {last, first}) {
      if (steps_[i].free == steps_[i - 1].free) steps_.erase(steps_.begin() + i);
    }
  }

  void forget_before(double now) {
    steps_.erase(steps_.begin(), std::ranges::upper_bound(steps_, now, {}, &Step::time) - 1);
    steps_[0].time = -infinity;
  }

 private:
  struct Step {
    double time;
    int free;
  };

  std::ptrdiff_t step_at(double time) {
    auto step = std::ranges::lower_bound(steps_, time, {}, &Step::time);
    if (step == steps_.end() || step->time != time) step = steps_.insert(step, {time, (step - 1)->free});
    return step - steps_.begin();
  }

  std::vector<Step> steps_;
};

class ConservativeQueue : public Queue {
 public:
  ConservativeQueue(std::span<const RigidJob> jobs, int processors)
      : jobs_(jobs), profile_(processors), ends_(jobs.size()) {}

  void submit(int job, double now) override {
    compress(now);
    reserve(job, now);
  }

  void end(int job, double now) override {
    profile_.add(now, ends_[job], jobs_[job].size);
    has_room_ = has_room_ || now < ends_[job];
  }

  double schedule(double now, std::vector<int>& started) override {
    compress(now);
    profile_.forget_before(now);
    for (; !promised_.empty() && promised_.begin()->first <= now; promised_.erase(promised_.begin()))
      started.push_back(promised_.begin()->second);
    return promised_.empty() ? infinity : promised_.begin()->first;
  }

 private:
  void reserve(int job, double now) {
    const double start = profile_.earliest(jobs_[job], now);
    profile_.add(start, ends_[job] = end_of(jobs_[job], start), -jobs_[job].size);
    promised_.emplace(start, job);
  }

  // After a job ends early, each promise in turn is taken back and made again.
  void compress(double now) {
    if (!std::exchange(has_room_, false)) return;
    for (const auto& [start, job] : std::exchange(promised_, {})) {
      profile_.add(start, ends_[job], jobs_[job].size);
      reserve(job, now);
    }
  }

  std::span<const RigidJob> jobs_;
  Profile profile_;
  std::vector<double> ends_;  // As planned.
  std::set<std::pair<double, int>> promised_;
  bool has_room_ = false;
};

}  // namespace

std::unique_ptr<Queue> conservative_queue(std::span<const RigidJob> jobs, int processors) {
  return std::make_unique<ConservativeQueue>(jobs, processors);
}

}  // namespace peps
