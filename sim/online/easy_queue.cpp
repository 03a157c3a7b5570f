#include <algorithm>
#include <bit>
#include <climits>
#include <set>
#include <utility>

#include "peps/model/operators.hpp"
#include "sim/online/backfilling.hpp"

namespace peps {
namespace {

// The waiting jobs, in a tree that knows the least size and request below each node. A search passes over long
// stretches of jobs that are all too wide or too long.
class Waiting {
 public:
  explicit Waiting(std::size_t jobs) : leaves_(std::bit_ceil(jobs + 1)), nodes_(2 * leaves_) {}

  void set(int job, int size = INT_MAX, double requested = infinity) {
    std::size_t node = leaves_ + job;
    for (nodes_[node] = {size, requested}; (node /= 2) > 0;) {
      const Least least{std::min(nodes_[2 * node].size, nodes_[2 * node + 1].size),
                        std::min(nodes_[2 * node].requested, nodes_[2 * node + 1].requested)};
      if (std::exchange(nodes_[node], least) == least) break;
    }
  }

  // The first from `job` on that fits; -1 if there is none.
  template <class Fits>
  [[nodiscard]] int find(int job, const Fits& fits) const {
    for (std::size_t node = leaves_ + job;;) {
      if (!fits(nodes_[node].size, nodes_[node].requested)) {
        node = (node + 1) >> std::countr_one(node);
        if (node == 1) return -1;
      } else if (node >= leaves_) {
        return static_cast<int>(node - leaves_);
      } else {
        node *= 2;
      }
    }
  }

 private:
  struct Least {
    int size = INT_MAX;
    double requested = infinity;

    bool operator==(const Least&) const = default;
  };

  std::size_t leaves_;
  std::vector<Least> nodes_;
};

class EasyQueue : public Queue {
 public:
  EasyQueue(std::span<const RigidJob> jobs, int processors, bool backfills)
      : jobs_(jobs), backfills_(backfills), free_(processors), waiting_(jobs.size()), ends_(jobs.size()) {}

  void submit(int job, double /*now*/) override {
    waiting_.set(job, jobs_[job].size, jobs_[job].requested);
    if (head_ < 0) head_ = job;
  }

  void end(int job, double /*now*/) override {
    running_.erase({ends_[job], job});
    free_ += jobs_[job].size;
  }

  double schedule(double now, std::vector<int>& started) override {
    const auto start = [&](int job) {
      waiting_.set(started.emplace_back(job));
      running_.emplace(ends_[job] = now + jobs_[job].requested, job);
      free_ -= jobs_[job].size;
    };
    for (; head_ >= 0 && jobs_[head_].size <= free_;
         head_ = waiting_.find(head_, [](int size, double) { return size < INT_MAX; }))
      start(head_);
    if (head_ < 0 || !backfills_ || waiting_.find(head_, [&](int size, double) { return size <= free_; }) < 0)
      return infinity;
    // The first job can start at the shadow time, and will leave some processors over.
    double shadow = now;
    int extra = free_ - jobs_[head_].size;
    for (auto job = running_.begin(); job != running_.end() && (extra < 0 || job->first == shadow); ++job) {
      shadow = job->first;
      extra += jobs_[job->second].size;
    }
    const auto fits = [&](int size, double requested) {
      return size <= free_ && (size <= extra || now + requested <= shadow);
    };
    for (int job = head_; (job = waiting_.find(job, fits)) >= 0; start(job)) {
      if (now + jobs_[job].requested > shadow) extra -= jobs_[job].size;
    }
    return infinity;
  }

 private:
  std::span<const RigidJob> jobs_;
  bool backfills_;
  int free_;
  int head_ = -1;
  Waiting waiting_;
  std::vector<double> ends_;  // As planned.
  std::set<std::pair<double, int>> running_;
};

}  // namespace

std::unique_ptr<Queue> first_come_queue(std::span<const RigidJob> jobs, int processors) {
  return std::make_unique<EasyQueue>(jobs, processors, false);
}

std::unique_ptr<Queue> easy_queue(std::span<const RigidJob> jobs, int processors) {
  return std::make_unique<EasyQueue>(jobs, processors, true);
}

}  // namespace peps
