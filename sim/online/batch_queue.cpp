// A cluster's queue of rigid jobs. Best-effort jobs fill what is idle, unseen by the queue, and the youngest are killed
// when it needs their processors.
#include <fmt/format.h>

#include <cfloat>
#include <map>
#include <numeric>
#include <utility>

#include "input/source.hpp"
#include "sim/online/backfilling.hpp"
#include "sim/online/policy.hpp"

namespace peps {
namespace {

constexpr std::array queues{easy_queue, conservative_queue, first_come_queue};

struct Centre {
  int processors = 0;
  std::size_t backfilling = 0;
  int most_waiting = INT_MAX;  // Beyond it, and a tenth of all that have come, the system is taken as overloaded.
  std::vector<RigidJob> best_effort = {};  // From a trace. One that is killed waits to run again.
  std::optional<Law> filler = {};          // Or else an endless supply, for one processor each.
};

class Cluster {
 public:
  // The jobs from `first` to before `last` are measured.
  Cluster(const Centre& centre, EventLoop& loop, std::span<const RigidJob> jobs, int first, int last)
      : centre_(centre),
        loop_(loop),
        jobs_(jobs),
        first_(first),
        last_(last),
        queue_(queues[centre.backfilling](jobs, centre.processors)),
        fillers_(loop.variates(centre.filler.value_or(Law()).shape)),
        idle_(centre.processors),
        left_(last - first) {}

  void play() {
    loop_.plan(jobs_[0].submitted, arrival, 0);
    if (!centre_.best_effort.empty()) loop_.plan(centre_.best_effort[0].submitted, spare_arrival, 0);
    while (left_ > 0) {
      bool is_news = false;
      do is_news = take(loop_.next()) || is_news;
      while (loop_.is_due());
      if (is_news) schedule();
      fill();
    }
    for (const auto& [number, job] : spare_) loop_.trace(job.name, -1, job.start, loop_.now(), job.size);
    for (const auto& [job, start] : running_) note_busy(job, start);
    const double length =
        loop_.now() -
        std::min(jobs_[0].submitted, centre_.best_effort.empty() ? infinity : centre_.best_effort[0].submitted);
    const double capacity = std::max(length * centre_.processors, DBL_MIN);
    loop_.record.figures = {waits_ / (last_ - first_), slowdowns_ / (last_ - first_), busy_ / capacity,
                            useful_ / capacity, lost_ / capacity};
  }

 private:
  enum Kind : std::uint8_t { ending, spare_ending, arrival, spare_arrival, reminder };

  struct Spare {
    int job;  // Among the best-effort jobs of the trace, or -1.
    int name;
    int size;
    double start;
  };

  // Whether the queue has to know.
  bool take(const EventLoop::Event& event) {
    const int job = event.subject;
    if (event.kind == arrival) {
      queue_->submit(job, loop_.now());
      if (++waiting_ > std::max(centre_.most_waiting, job / 10)) {
        throw Unstable(
            fmt::format("the system is unstable, or has not settled: {} of the first {} jobs are still waiting",
                        format_count(waiting_), format_count(job + 1)),
            "lower the rate");
      }
      if (job + 1 < std::ssize(jobs_)) loop_.plan(jobs_[job + 1].submitted, arrival, job + 1);
    } else if (event.kind == ending) {
      queue_->end(job, loop_.now());
      note_busy(job, running_.extract(job).mapped());
      left_ -= job >= first_ && job < last_ ? 1 : 0;
    } else if (event.kind == spare_arrival) {
      spare_waiting_.push_back(job);
      if (job + 1 < std::ssize(centre_.best_effort))
        loop_.plan(centre_.best_effort[job + 1].submitted, spare_arrival, job + 1);
    } else if (event.kind == spare_ending && spare_.contains(job)) {
      useful_ += stop(spare_.extract(job).mapped());
    }
    return event.kind != spare_arrival && event.kind != spare_ending;
  }

  void note_busy(int job, double start) {
    idle_ += jobs_[job].size;
    busy_ += (loop_.now() - start) * jobs_[job].size;
    loop_.trace(job, -1, start, loop_.now(), jobs_[job].size);
  }

  void schedule() {
    constexpr double least_runtime = 10;  // In the bounded slowdown.
    started_.clear();
    const double again = queue_->schedule(loop_.now(), started_);
    if (again < infinity && std::exchange(reminder_, again) != again) loop_.plan(again, reminder, 0);
    waiting_ -= static_cast<int>(started_.size());
    loop_.spend(waiting_);
    for (const int number : started_) {
      const RigidJob& job = jobs_[number];
      idle_ -= job.size;
      running_.emplace(number, loop_.now());
      loop_.plan(loop_.now() + job.runtime, ending, number);
      if (number < first_ || number >= last_) continue;
      const double wait = loop_.now() - job.submitted;
      waits_ += wait;
      slowdowns_ += std::max(1.0, (wait + job.runtime) / std::max(job.runtime, least_runtime));
      loop_.respond(wait + job.runtime, number - first_, last_ - first_);
    }
    while (idle_ < 0) {
      const Spare youngest = spare_.extract(std::prev(spare_.end())).mapped();
      lost_ += stop(youngest);
      if (youngest.job >= 0) spare_waiting_.push_front(youngest.job);
    }
  }

  // Returns the work that it had done.
  double stop(const Spare& job) {
    idle_ += job.size;
    loop_.trace(job.name, -1, job.start, loop_.now(), job.size);
    return (loop_.now() - job.start) * job.size;
  }

  void fill() {
    const auto start = [&](int job, int size, double runtime) {
      idle_ -= size;
      spare_.emplace_hint(spare_.end(), spare_started_,
                          Spare{job, static_cast<int>(jobs_.size()) + std::max(job, 0), size, loop_.now()});
      loop_.plan(loop_.now() + runtime, spare_ending, spare_started_++);
      if (spare_started_ == INT_MAX)
        throw LimitError("the best-effort jobs are too short beside the others to be simulated");
    };
    for (; !spare_waiting_.empty() && centre_.best_effort[spare_waiting_[0]].size <= idle_; spare_waiting_.pop_front())
      start(spare_waiting_[0], centre_.best_effort[spare_waiting_[0]].size,
            centre_.best_effort[spare_waiting_[0]].runtime);
    while (centre_.filler && idle_ > 0) start(-1, 1, centre_.filler->mean * fillers_.next());
  }

  const Centre& centre_;
  EventLoop& loop_;
  std::span<const RigidJob> jobs_;
  int first_;
  int last_;
  std::unique_ptr<Queue> queue_;
  Variates& fillers_;
  int idle_;
  int left_;
  int waiting_ = 0;
  std::vector<int> started_;
  std::map<int, double> running_;  // With their starts.
  std::map<int, Spare> spare_;     // In the order in which they started.
  std::deque<int> spare_waiting_;
  int spare_started_ = 0;
  double reminder_ = infinity;
  double waits_ = 0;
  double slowdowns_ = 0;
  double busy_ = 0;
  double useful_ = 0;
  double lost_ = 0;
};

void add_replay(const Settings& settings, const Resources& resources, std::optional<int> spare_queue, Centre centre,
                Policy& policy) {
  settings.allow({"policy", "backfilling", "best_effort", "processors", "trace"});
  Log log =
      read_swf(read_source(settings.path("trace")),
               settings.has("processors") ? std::optional(settings.count("processors", 1, Platform::most_processors))
                                          : std::nullopt,
               resources);
  centre.processors = log.processors;
  const auto is_spare = [&](const RigidJob& job) { return job.queue == spare_queue; };
  std::ranges::copy_if(log.jobs, std::back_inserter(centre.best_effort), is_spare);
  std::erase_if(log.jobs, is_spare);
  if (log.jobs.empty() || (spare_queue && centre.best_effort.empty()))
    settings.refuse("best_effort", "must name the queue of some jobs of the trace, and not of all");
  policy.load = Policy::Load::replay;
  policy.is_random = centre.filler && !centre.filler->is_fixed();
  policy.warnings = std::move(log.warnings);
  policy.plan = {format_count(static_cast<double>(log.jobs.size())) + " jobs on " + format_count(log.processors) +
                 " processors"};
  policy.play = [centre = std::move(centre), jobs = std::move(log.jobs)](EventLoop& loop) {
    Cluster(centre, loop, jobs, 0, static_cast<int>(jobs.size())).play();
  };
}

// A tenth more jobs come after those that are measured, so that the last of them have company.
void add_generated(const Settings& settings, const Resources& resources, Centre centre, Policy& policy) {
  settings.allow({"policy", "backfilling", "best_effort", "processors", "trace", "rate", "arrivals", "jobs", "runtime",
                  "sizes", "overestimate"});
  centre.processors = settings.count("processors", 1, Platform::most_processors);
  const Arrivals arrivals(settings);
  const Law runtime = timed_law(settings, "runtime");
  const std::vector<double> sizes =
      settings.has("sizes") ? settings.numbers("sizes", {1, 1.0 * centre.processors, true}) : std::vector{1.0};
  const double overestimate = settings.number("overestimate", {1, 1e6}, 1);
  const double mean_size = std::accumulate(sizes.begin(), sizes.end(), 0.0) / static_cast<double>(sizes.size());
  arrivals.require_stable(mean_size * runtime.mean / centre.processors, "the cluster");
  constexpr double bytes_per_job = 100;
  resources.require(bytes_per_job * arrivals.end() * resources.threads, "a run on each thread", "give it fewer jobs");
  // It plans a long queue too slowly for an overloaded run to reach its end.
  if (queues[centre.backfilling] == conservative_queue) centre.most_waiting = 1000;
  policy.play = [=](EventLoop& loop) {
    Variates& gaps = loop.variates(arrivals.gap.shape);
    Variates& runtimes = loop.variates(runtime.shape);
    std::vector<RigidJob> jobs(arrivals.end() + arrivals.first);
    double now = 0;
    for (RigidJob& job : jobs) {
      const double length = runtime.mean * runtimes.next();
      job = {now += arrivals.gap.mean * gaps.next(), length, length * overestimate,
             static_cast<int>(sizes[loop.choices().below(sizes.size())])};
    }
    Cluster(centre, loop, jobs, arrivals.first, arrivals.end()).play();
  };
}

}  // namespace

Policy batch_queue(const Settings& settings, const SampleOptions& options) {
  Policy policy{Policy::Load::stream, true, {"wait", "slowdown", "utilisation"}};
  Centre centre{.backfilling =
                    settings.choice("backfilling", std::array<std::string, 3>{"easy", "conservative", "none"})};
  std::optional<int> spare_queue;
  for (const Settings& spare : settings.tables("best_effort")) {
    spare.allow(settings.has("trace") ? std::vector<std::string>{"runtime", "queue"}
                                      : std::vector<std::string>{"runtime"});
    if (spare.has("queue")) spare_queue = spare.count("queue", 0, 1'000'000'000);
    if (spare.has("runtime") || !spare_queue) centre.filler = timed_law(spare, "runtime");
    policy.figures = {"wait", "slowdown", "utilisation", "best_effort_done", "best_effort_lost"};
  }
  settings.has("trace") ? add_replay(settings, options.resources, spare_queue, centre, policy)
                        : add_generated(settings, options.resources, centre, policy);
  return policy;
}

}  // namespace peps
