// An idle processor asks a victim for work. The request and the answer each take the latency, and a victim that is
// sending answers others with nothing.
#include <numeric>
#include <utility>

#include "sim/online/policy.hpp"
#include "sim/workflow/makespan/runner.hpp"
#include "sim/workflow/task_graph_run.hpp"

namespace peps {
namespace {

enum class Victims : std::uint8_t { random, round_robin, hierarchical };

struct Pool {
  Platform platform;
  Victims victims;
  double latency;
  int cluster_size;
  double remote_latency;
  double local_share;

  [[nodiscard]] int size() const { return static_cast<int>(platform.processors.size()); }
  [[nodiscard]] double between(int a, int b) const {
    return a / cluster_size == b / cluster_size ? latency : remote_latency;
  }
};

// `Work` has what there is to steal. It is told when a processor finishes, and when loot reaches a thief.
template <class Work>
class Thieves {
 public:
  enum Kind : std::uint8_t { answer, finish, request };

  Thieves(const Pool& pool, EventLoop& loop, Work work)
      : pool_(pool), loop_(loop), work_(std::move(work)), hands_(pool.size()) {
    for (int processor = 0; processor < pool.size(); ++processor) hands_[processor].victim = processor;
  }

  // Its time goes on the agenda, which the compiler would not inline by itself.
  [[gnu::flatten]] void play() {
    for (int processor = 0; processor < pool_.size(); ++processor) resume(processor);
    while (!work_.is_done()) {
      const EventLoop::Event event = loop_.next();
      Hand& hand = hands_[event.subject];
      if (event.kind == request) {
        serve(event.subject);
      } else if (event.kind == answer) {
        resume(event.subject);
      } else if (hand.finish == event.time) {
        hand.finish = infinity;
        work_.finish(event.subject);
        resume(event.subject);
        if (work_.has_spare()) wake();
      }
    }
    loop_.finish(loop_.now());
    for (const auto& [thief, since] : sleepers_) requests_ += std::ceil((loop_.now() - since) / (2 * pool_.latency));
    loop_.record.figures = {requests_, steals_};
  }

 private:
  struct Hand {
    int victim = 0;
    double finish = infinity;  // Of what it is running.
    double sends_until = 0;
  };

  void run_until(int processor, double time) { loop_.plan(hands_[processor].finish = time, finish, processor); }

  // While nothing can be stolen, thieves sleep through the requests that would fail.
  void resume(int processor) {
    if (const std::optional<double> time = work_.start(processor)) {
      run_until(processor, *time);
    } else if (!work_.has_spare()) {
      sleepers_.emplace_back(processor, loop_.now());
    } else if (pool_.size() > 1) {
      ask(processor, loop_.now());
    }
  }

  void wake() {
    for (const auto& [thief, since] : std::exchange(sleepers_, {})) {
      const double missed = std::max(0.0, std::ceil((loop_.now() - since - pool_.latency) / (2 * pool_.latency)));
      requests_ += missed;
      ask(thief, since + missed * 2 * pool_.latency);
    }
  }

  void ask(int thief, double time) {
    int& victim = hands_[thief].victim;
    const auto other_than = [&](int first, int last, int skipped, int width) {
      const int drawn = first + static_cast<int>(loop_.choices().below(last - first - width));
      return drawn < skipped ? drawn : drawn + width;
    };
    const int home = thief / pool_.cluster_size * pool_.cluster_size;
    const int neighbours = std::min(pool_.cluster_size, pool_.size() - home);
    if (pool_.victims == Victims::round_robin) {
      victim = (victim + ((victim + 1) % pool_.size() == thief ? 2 : 1)) % pool_.size();
    } else if (pool_.victims == Victims::random || neighbours == 1 || neighbours == pool_.size()) {
      victim = other_than(0, pool_.size(), thief, 1);
    } else {
      victim = loop_.choices().uniform() < pool_.local_share ? other_than(home, home + neighbours, thief, 1)
                                                             : other_than(0, pool_.size(), home, neighbours);
    }
    ++requests_;
    loop_.plan(std::max(loop_.now(), time + pool_.between(thief, victim)), request, thief);
  }

  void serve(int thief) {
    const int victim = hands_[thief].victim;
    Hand& hand = hands_[victim];
    const double way = pool_.between(thief, victim);
    if (double time = hand.finish; hand.sends_until <= loop_.now() && work_.steal(victim, thief, way, time)) {
      ++steals_;
      hand.sends_until = loop_.now() + way;
      if (time != hand.finish) run_until(victim, time);
    }
    loop_.plan(std::max(loop_.now() + way, std::nextafter(loop_.now(), infinity)), answer, thief);
  }

  const Pool& pool_;
  EventLoop& loop_;
  Work work_;
  std::vector<Hand> hands_;
  std::vector<std::pair<int, double>> sleepers_;
  double requests_ = 0;
  double steals_ = 0;
};

// Equal grains, all on the first processor. A thief takes half of those that its victim has not begun.
class Divisible {
 public:
  Divisible(const Pool& pool, EventLoop& loop, double work, double grain)
      : pool_(pool), loop_(loop), grain_(grain), held_(pool.size()), since_(pool.size()), ends_(pool.size()) {
    held_[0] = work;
  }

  [[nodiscard]] bool is_done() const { return pieces_ == 0; }
  // Once no piece has two grains left, none ever will. Looking costs as much as a round of requests, so it is rare.
  bool has_spare() {
    if (!has_spare_ || loop_.now() < next_look_) return has_spare_;
    next_look_ = loop_.now() + 64 * pool_.latency;
    for (int i = 0; i < pool_.size(); ++i) {
      if (held_[i] > 0 || (ends_[i] - loop_.now()) * pool_.platform.processors[i].speed >= 2 * grain_) return true;
    }
    return has_spare_ = false;
  }

  std::optional<double> start(int processor) {
    since_[processor] = loop_.now();
    if (held_[processor] == 0) return std::nullopt;
    return ends_[processor] =
               loop_.now() + std::exchange(held_[processor], 0) / pool_.platform.processors[processor].speed;
  }

  void finish(int processor) {
    --pieces_;
    loop_.trace(0, processor, since_[processor], loop_.now());
  }

  // A victim keeps what it would finish sooner than send.
  bool steal(int victim, int thief, double way, double& finish) {
    const double speed = pool_.platform.processors[victim].speed;
    const double loot = std::floor((finish - loop_.now()) * speed / grain_ / 2) * grain_;
    if (finish == infinity || finish - loop_.now() < way || loot <= 0) return false;
    ends_[victim] = finish -= loot / speed;
    held_[thief] = loot;
    ++pieces_;
    return true;
  }

 private:
  const Pool& pool_;
  EventLoop& loop_;
  double grain_;
  std::vector<double> held_;  // On its way to each.
  std::vector<double> since_;
  std::vector<double> ends_;
  int pieces_ = 1;
  bool has_spare_ = true;
  double next_look_ = 0;
};

// A processor runs the newest of the tasks that it has made ready, and a thief takes the oldest.
class Tasks {
 public:
  Tasks(const SchedulingProblem& problem, EventLoop& loop, const DrawPlan& plan, std::span<const SampleRow> rows)
      : run_(problem, plan), loop_(loop), ready_(problem.processors()), held_(problem.processors(), -1) {
    run_.begin(rows, 0, [&](int task) { release(task, 0); });
  }

  [[nodiscard]] bool is_done() const { return run_.is_done(); }
  [[nodiscard]] bool has_spare() const { return spare_ > 0; }

  std::optional<double> start(int processor) {
    int& task = held_[processor];
    if (task < 0 && ready_[processor].empty()) return std::nullopt;
    if (task < 0) {
      task = ready_[processor].back();
      ready_[processor].pop_back();
      --spare_;
    }
    return run_.start(task, processor, loop_.now());
  }

  void finish(int processor) {
    const TaskExecution& execution = run_.execution(std::exchange(held_[processor], -1));
    loop_.trace(execution.task, processor, execution.start, execution.finish);
    run_.finish(execution.task, [&](int child) { release(child, processor); });
  }

  bool steal(int victim, int thief, double /*way*/, double& /*finish*/) {
    if (ready_[victim].empty()) return false;
    held_[thief] = ready_[victim].front();
    ready_[victim].pop_front();
    --spare_;
    return true;
  }

 private:
  void release(int task, int processor) {
    ready_[processor].push_back(task);
    ++spare_;
  }

  TaskGraphRun run_;
  EventLoop& loop_;
  std::vector<std::deque<int>> ready_;
  std::vector<int> held_;  // What each runs, or is being sent.

  int spare_ = 0;
};

struct Graph {
  Graph(Workflow read, const MakespanOptions& options)
      : workflow(std::move(read)), problem(workflow, options), plan(problem) {}

  Workflow workflow;
  SchedulingProblem problem;
  DrawPlan plan;
};

}  // namespace

Policy work_stealing(const Settings& settings, const SampleOptions& options) {
  const bool is_graph = settings.has("workflow");
  std::vector<std::string> keys{"policy",       "processors",     "latency",    "victims",
                                "cluster_size", "remote_latency", "local_share"};
  keys.insert(keys.end(),
              is_graph ? std::initializer_list<std::string>{"workflow", "durations", "bandwidth", "steal_latency"}
                       : std::initializer_list<std::string>{"work", "grain"});
  settings.allow(keys);
  const double latency =
      settings.number(settings.has("steal_latency") ? "steal_latency" : "latency", Settings::positive);
  const auto victims = static_cast<Victims>(
      settings.choice("victims", std::array<std::string, 3>{"random", "round-robin", "hierarchical"}));
  const Pool pool{
      read_platform(settings),
      victims,
      latency,
      settings.count("cluster_size", 1, Platform::most_processors,
                     victims == Victims::hierarchical ? std::nullopt : std::optional(Platform::most_processors)),
      settings.number("remote_latency", Settings::positive, latency),
      settings.number("local_share", Settings::probability, 0.9)};
  if (pool.platform.can_fail())
    settings.refuse("processors", "cannot fail under work stealing", "leave out failure_rate");
  const bool has_choices = victims != Victims::round_robin && pool.size() > 2;
  if (!is_graph) {
    const double work = settings.number("work", Settings::positive);
    const double grain = settings.number("grain", Settings::positive, 1);
    return {Policy::Load::batch, has_choices, {"requests", "steals"}, [=](EventLoop& loop) {
              Thieves(pool, loop, Divisible(pool, loop, work, grain)).play();
            }};
  }
  MakespanOptions timing;
  timing.platform = pool.platform;
  timing.durations = settings.law("durations", Law()).shape;
  timing.sampling = options;
  const auto graph = std::make_shared<const Graph>(load_workflow(settings.path("workflow"), options.resources), timing);
  const auto play = [=](EventLoop& loop) {
    std::vector<SampleRow> rows(graph->plan.rows());
    graph->plan.draw(loop.number(), rows);
    Thieves(pool, loop, Tasks(graph->problem, loop, graph->plan, rows)).play();
    const std::vector<TaskExecution> central = dynamic_runner(graph->problem, graph->plan)->executions(rows, 0);
    loop.record.figures.push_back(std::ranges::max(central, {}, &TaskExecution::finish).finish);
  };
  return {Policy::Load::batch,
          has_choices || !graph->problem.is_fixed(),
          {"requests", "steals", "central_list"},
          play,
          {},
          graph->problem.warnings};
}

}  // namespace peps
