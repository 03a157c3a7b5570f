// Independent moldable tasks, by the dual approximation of Mounie, Rapine and Trystram. For a guess d it finds a
// schedule of length 3d/2, or proves that none has length d.
#include <fmt/format.h>

#include <numeric>
#include <queue>
#include <utility>

#include "sim/online/policy.hpp"
#include "sim/statistics/pulse.hpp"

namespace peps {
namespace {

// On 1, 2, ... processors. The time does not rise with them, and the work does not fall.
using Times = std::vector<double>;

struct Placed {
  int task;
  int width;
  double start;
};

class Shelves {
 public:
  Shelves(std::span<const Times> tasks, int processors, double guess)
      : tasks_(tasks), processors_(processors), guess_(guess) {}

  // Puts each long task on the first shelf, of height d, or on the second, of d/2, for the least work. False if even
  // that is more than fits within d.
  bool fill(const Pulse& pulse) {
    std::vector<int> long_tasks;
    double work = 0;
    for (int task = 0; task < std::ssize(tasks_); ++task) {
      (tasks_[task][0] <= guess_ / 2 ? short_ : long_tasks).push_back(task);
      work += std::min(tasks_[task][0], guess_ / 2);
    }
    if (work > processors_ * guess_) return false;
    pulse.resources().require(static_cast<double>(long_tasks.size()) * processors_ / 8, "the knapsack");
    std::vector<double> least(
        processors_ + 1, work - guess_ / 2 * static_cast<double>(long_tasks.size()));  // By the first shelf's width.
    std::vector<std::vector<bool>> is_first(long_tasks.size(), std::vector<bool>(processors_ + 1));
    for (std::size_t i = 0; i < long_tasks.size(); ++i) {
      pulse.beat();
      const int width = width_for(long_tasks[i], guess_);
      const double tall = work_within(long_tasks[i], guess_);
      const double flat = work_within(long_tasks[i], guess_ / 2);
      for (int room = processors_; room >= 0; --room) {
        is_first[i][room] = width <= room && least[room - width] + tall <= least[room] + flat;
        least[room] = is_first[i][room] ? least[room - width] + tall : least[room] + flat;
      }
    }
    if (!(least[processors_] <= processors_ * guess_)) return false;
    for (int i = static_cast<int>(long_tasks.size()), room = processors_; i-- > 0;) {
      const int width = width_for(long_tasks[i], is_first[i][room] ? guess_ : guess_ / 2);
      (is_first[i][room] ? first_ : second_).push_back({long_tasks[i], width});
      room -= is_first[i][room] ? width : 0;
    }
    return true;
  }

  // Moves tasks to processors of their own for all of 3d/2, until the second shelf fits beside those.
  std::optional<std::vector<Placed>> arrange() && {
    while (closed() + width_of(second_) > processors_) {
      if (!narrow_one() && !stack_one() && !stretch_one()) return std::nullopt;
    }
    return lay_out();
  }

 private:
  // With the tasks that follow it, each on one of its processors.
  struct Item {
    int task;
    int width;
    std::vector<int> riders = {};
  };

  [[nodiscard]] double time_of(const Item& item) const { return tasks_[item.task][item.width - 1]; }
  [[nodiscard]] bool is_low(const Item& item) const { return item.riders.empty() && time_of(item) <= 0.75 * guess_; }

  [[nodiscard]] int width_for(int task, double height) const {
    const auto found = std::ranges::partition_point(tasks_[task], [&](double time) { return time > height; });
    return found == tasks_[task].end() ? processors_ + 1 : static_cast<int>(found - tasks_[task].begin()) + 1;
  }

  [[nodiscard]] double work_within(int task, double height) const {
    const int width = width_for(task, height);
    return width > processors_ ? infinity : width * tasks_[task][width - 1];
  }

  static int width_of(const std::vector<Item>& shelf) {
    return std::accumulate(shelf.begin(), shelf.end(), 0, [](int sum, const Item& item) { return sum + item.width; });
  }

  [[nodiscard]] int closed() const {
    return std::accumulate(first_.begin(), first_.end(), width_of(whole_),
                           [](int sum, const Item& item) { return sum + static_cast<int>(item.riders.size()); });
  }

  bool narrow_one() {
    const auto item = std::ranges::find_if(first_, [&](const Item& each) { return each.width > 1 && is_low(each); });
    if (item == first_.end()) return false;
    whole_.push_back({item->task, item->width - 1});
    first_.erase(item);
    return true;
  }

  // On another low task if there is one, and else on any that leaves room.
  bool stack_one() {
    const auto rider = std::ranges::find_if(first_, [&](const Item& each) { return is_low(each); });
    if (rider == first_.end()) return false;
    Item* host = nullptr;
    for (Item& item : first_) {
      if (&item == &*rider || std::ssize(item.riders) == item.width || time_of(item) + time_of(*rider) > 1.5 * guess_)
        continue;
      if (host == nullptr || is_low(item)) host = &item;
    }
    if (host == nullptr) return false;
    host->riders.push_back(rider->task);
    first_.erase(rider);
    return true;
  }

  bool stretch_one() {
    const int idle = processors_ - width_of(whole_) - width_of(first_);
    const auto item =
        std::ranges::find_if(second_, [&](const Item& each) { return width_for(each.task, 1.5 * guess_) <= idle; });
    if (item == second_.end()) return false;
    const Item moved{item->task, width_for(item->task, 1.5 * guess_)};
    (time_of(moved) > guess_ ? whole_ : first_).push_back(moved);
    second_.erase(item);
    return true;
  }

  // Each short task goes to the least loaded processor, which has at most d, between the two shelves.
  std::vector<Placed> lay_out() {
    std::vector<Placed> placed;
    std::vector<double> bottoms;
    std::vector<bool> is_closed;
    for (const std::vector<Item>* shelf : {&whole_, &first_}) {
      for (const Item& item : *shelf) {
        placed.push_back({item.task, item.width, 0});
        for (std::size_t i = 0; std::cmp_less(i, item.width); ++i) {
          if (i < item.riders.size()) placed.push_back({item.riders[i], 1, time_of(item)});
          bottoms.push_back(time_of(item) + (i < item.riders.size() ? tasks_[item.riders[i]][0] : 0));
          is_closed.push_back(shelf == &whole_ || i < item.riders.size());
        }
      }
    }
    bottoms.resize(processors_);
    is_closed.resize(processors_);
    std::vector<double> loads = bottoms;
    for (int processor = processors_; const Item& item : second_) {
      placed.push_back({item.task, item.width, 1.5 * guess_ - time_of(item)});
      for (int left = item.width; left > 0;) {
        if (is_closed[--processor]) continue;
        loads[processor] += time_of(item);
        --left;
      }
    }
    std::priority_queue<std::pair<double, int>> lightest;
    for (int processor = 0; processor < processors_; ++processor) lightest.emplace(-loads[processor], processor);
    std::ranges::stable_sort(short_, {}, [&](int task) { return -tasks_[task][0]; });
    for (const int task : short_) {
      const auto [load, processor] = lightest.top();
      lightest.pop();
      placed.push_back({task, 1, std::exchange(bottoms[processor], bottoms[processor] + tasks_[task][0])});
      lightest.emplace(load - tasks_[task][0], processor);
    }
    std::ranges::stable_sort(placed, {}, &Placed::start);
    return placed;
  }

  std::span<const Times> tasks_;
  int processors_;
  double guess_;
  std::vector<int> short_;
  std::vector<Item> whole_;
  std::vector<Item> first_;
  std::vector<Item> second_;
};

// In the planned order, each as soon as enough processors are free, which on mean durations is no later than planned.
double execute(std::span<const Times> tasks, std::span<const Placed> plan, int idle, EventLoop& loop,
               Variates& variates) {
  for (const Placed& next : plan) {
    while (idle < next.width) idle += loop.next().subject;
    const double finish = loop.now() + tasks[next.task][next.width - 1] * variates.next();
    idle -= next.width;
    loop.plan(finish, 0, next.width);
    loop.trace(next.task, -1, loop.now(), finish, next.width);
  }
  while (!loop.is_idle()) loop.next();
  return loop.now();
}

Times times_of(const Settings& given, int processors) {
  given.allow(given.has("times") ? std::vector<std::string>{"name", "count", "times"}
                                 : std::vector<std::string>{"name", "count", "times", "work", "serial"});
  Times times;
  if (given.has("times")) {
    times = given.numbers("times", Settings::positive);
    times.resize(std::min<std::size_t>(times.size(), processors));
  } else {
    const double work = given.number("work", Settings::positive);
    const double serial = given.number("serial", Settings::probability, 0);
    for (int width = 1; width <= processors; ++width) times.push_back(work * (serial + (1 - serial) / width));
  }
  for (int width = 2; width <= std::ssize(times); ++width) {
    const double ratio = times[width - 1] / times[width - 2];
    if (ratio > 1 || ratio * width < (width - 1) * (1 - 1e-12))
      given.refuse(
          "times",
          fmt::format("must not rise, or fall faster than the processors grow, as it does from {} to {} of them",
                      width - 1, width));
  }
  return times;
}

}  // namespace

Policy moldable_tasks(const Settings& settings, const SampleOptions& options) {
  settings.allow({"policy", "processors", "durations", "tasks"});
  const int processors = settings.count("processors", 1, Platform::most_processors);
  const Shape durations = settings.law("durations", Law()).shape;
  std::vector<Times> tasks;
  double high = 0;
  double fastest = 0;
  for (double held = 0; const Settings& given : settings.tables("tasks")) {
    const Times times = times_of(given, processors);
    const int count = given.count("count", 1, 1'000'000, 1);
    options.resources.require(held += static_cast<double>(count * (times.size() + 8) * sizeof(double)), "the tasks");
    tasks.insert(tasks.end(), count, times);
    high += count * times[0];
    fastest = std::max(fastest, times.back());
  }
  if (tasks.empty())
    settings.refuse("tasks", "is missing", "write [[tasks]] above the times, or the work and serial share, of each");
  const Pulse pulse(options.resources, "planning");
  double proved = std::max(fastest, high / processors);
  std::vector<Placed> plan;
  double planned = infinity;
  for (double low = proved, guess = high *= 1.001; high > low * 1.0001; guess = std::sqrt(low * high)) {
    pulse.beat();
    Shelves shelves(tasks, processors, guess);
    const bool fits = shelves.fill(pulse);
    std::optional<std::vector<Placed>> found = fits ? std::move(shelves).arrange() : std::nullopt;
    (found ? high : low) = guess;
    if (!fits) proved = guess;
    if (!found) continue;
    EventLoop loop(0, 0, pulse, false, 0);
    if (const double length = execute(tasks, *found, processors, loop, loop.variates({})); length < planned)
      std::tie(plan, planned) = std::pair(std::move(*found), length);
  }
  return {Policy::Load::batch, durations.base != Shape::Base::none, {"planned", "lower_bound"}, [=](EventLoop& loop) {
            loop.finish(execute(tasks, plan, processors, loop, loop.variates(durations)));
            loop.record.figures = {planned, proved};
          }};
}

}  // namespace peps
