// Bounds on laws over a grid of times. Durations are rounded up for an upper bound and down for a lower one, so only
// the tails of 1e-12 that are cut off can break them.
#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "sim/workflow/makespan/methods.hpp"

namespace peps {
namespace {

constexpr double tail = 1e-12;

struct GridLaw {
  std::int64_t first = 0;
  std::vector<double> cdf{1};  // At `first`, and each step after it.

  [[nodiscard]] std::int64_t end() const { return first + std::ssize(cdf); }
  [[nodiscard]] double at(std::int64_t step) const { return step < first ? 0 : step >= end() ? 1 : cdf[step - first]; }

  void trim() {
    cdf.back() = 1;
    cdf.erase(std::ranges::find_if(cdf, [](double p) { return p >= 1 - tail; }) + 1, cdf.end());
    cdf.back() = 1;
    const auto kept = std::ranges::find_if(cdf, [](double p) { return p > tail; });
    first += kept - cdf.begin();
    cdf.erase(cdf.begin(), kept);
  }

  [[nodiscard]] std::vector<double> masses() const {
    std::vector<double> found(cdf.size());
    std::adjacent_difference(cdf.begin(), cdf.end(), found.begin());
    return found;
  }
};

GridLaw sum(const GridLaw& a, const GridLaw& b) {
  if (a.cdf.size() > b.cdf.size()) return sum(b, a);
  const std::vector<double> few = a.masses();
  const std::vector<double> many = b.masses();
  GridLaw total{a.first + b.first, std::vector<double>(few.size() + many.size() - 1)};
  for (std::size_t i = 0; i < few.size(); ++i) {
    for (std::size_t j = 0; j < many.size(); ++j) total.cdf[i + j] += few[i] * many[j];
  }
  std::partial_sum(total.cdf.begin(), total.cdf.end(), total.cdf.begin());
  total.trim();
  return total;
}

// Of independent times, or else of times that rise and fall together.
GridLaw later(const GridLaw& a, const GridLaw& b, bool are_independent) {
  GridLaw found{std::max(a.first, b.first), {}};
  for (std::int64_t step = found.first; step < std::max(a.end(), b.end()); ++step)
    found.cdf.push_back(are_independent ? a.at(step) * b.at(step) : std::min(a.at(step), b.at(step)));
  found.trim();
  return found;
}

class Bounder {
 public:
  Bounder(const ActivityNetwork& activity_network, const Resources& resources, bool is_upper)
      : activity_network_(activity_network), resources_(resources), is_upper_(is_upper) {
    const double steps =
        std::clamp(std::sqrt(2e9 / static_cast<double>(activity_network.activities.size())), 256.0, 8192.0);
    step_ = std::max(1e-12 * activity_network.finishes().back(), 1e-300);
    for (const ActivityNetwork::Activity& activity : activity_network.activities) {
      if (!activity.law().is_fixed())
        step_ = std::max(step_, activity.mean * (reach_of(*activity.shape) - activity.shape->floor) / steps);
    }
  }

  [[nodiscard]] double step() const { return step_; }

  GridLaw kleindorfer() {
    std::vector<GridLaw> finishes;
    std::vector<int> waiting(activity_network_.activities.size());
    for (const ActivityNetwork::Link& link : activity_network_.links) ++waiting[link.from];
    for (const ActivityNetwork::Activity& activity : activity_network_.activities) {
      resources_.report("bounding", static_cast<double>(finishes.size()) / static_cast<double>(waiting.size()));
      GridLaw start;
      for (const ActivityNetwork::Link& link : activity_network_.links_of(activity)) {
        start = later(start, sum(finishes[link.from], grid_of({{}, link.delay})), is_upper_);
        if (--waiting[link.from] == 0) finishes[link.from] = {};
      }
      finishes.push_back(sum(start, grid_of(activity.law())));
    }
    return finishes.back();
  }

  // Arcs in series and in parallel are merged exactly. Where none are, the earliest node gives one of its outgoing arcs
  // an independent copy of its one incoming arc. Node 0 is the start, and activity i runs from 2i + 1 to 2i + 2.
  GridLaw dodin() {
    const int last = 2 * static_cast<int>(activity_network_.activities.size());
    into_.resize(last + 1);
    out_of_.resize(last + 1);
    double bytes = 0;
    for (int begin = 1; const ActivityNetwork::Activity& activity : activity_network_.activities) {
      resources_.report("bounding");
      for (const ActivityNetwork::Link& link : activity_network_.links_of(activity))
        connect(2 * link.from + 2, begin, grid_of({{}, link.delay}));
      if (activity.link_count == 0) connect(0, begin, {});
      connect(begin, begin + 1, grid_of(activity.law()));
      resources_.require(bytes += static_cast<double>(into_[begin + 1][begin].cdf.capacity() * sizeof(double)),
                         "Dodin's method", "Kleindorfer's needs less");
      begin += 2;
    }
    for (int earliest = 1; earliest < last;) {
      resources_.report("bounding", 1.0 * earliest / last);
      if (!changed_.empty()) {
        const int node = changed_.back();
        changed_.pop_back();
        if (into_[node].size() == 1 && out_of_[node].size() == 1) bypass(node);
      } else if (out_of_[earliest].empty()) {
        ++earliest;
      } else {
        bypass(earliest);
      }
    }
    return into_[last].at(0);
  }

 private:
  // A variate of this shape is beyond it only in its tail.
  double reach_of(const Shape& shape) {
    double& reach = reaches_.try_emplace(shape, 1).first->second;
    while (shape.cdf(reach) < 1 - tail) reach += std::sqrt(shape.variance()) / 4 + (reach - 1) / 16;
    return reach;
  }

  GridLaw grid_of(const Law& law) {
    const auto steps = [&](double time, bool rounds_up) {
      return static_cast<std::int64_t>(rounds_up ? std::ceil(time / step_) : std::floor(time / step_));
    };
    if (law.is_fixed()) return {steps(law.mean, is_upper_)};
    GridLaw grid{steps(law.mean * law.shape.floor, false), {}};
    for (std::int64_t step = grid.first; step <= steps(law.mean * reach_of(law.shape), true); ++step)
      grid.cdf.push_back(law.shape.cdf(static_cast<double>(step + (is_upper_ ? 0 : 1)) * step_ / law.mean));
    grid.trim();
    return grid;
  }

  void connect(int from, int to, GridLaw grid) {
    const auto held = into_[to].find(from);
    into_[to][from] = held == into_[to].end() ? std::move(grid) : later(held->second, grid, true);
    out_of_[from].insert(to);
    changed_.insert(changed_.end(), {from, to});
  }

  // Joins a node's one incoming arc to its first outgoing one.
  void bypass(int node) {
    const int from = into_[node].begin()->first;
    const int to = out_of_[node].extract(out_of_[node].begin()).value();
    GridLaw through = sum(into_[node].begin()->second, into_[to].extract(node).mapped());
    if (out_of_[node].empty()) {
      into_[node].clear();
      out_of_[from].erase(node);
    }
    connect(from, to, std::move(through));
    changed_.push_back(node);
  }

  const ActivityNetwork& activity_network_;
  const Resources& resources_;
  bool is_upper_;
  double step_ = 0;
  std::map<Shape, double> reaches_;
  std::vector<std::map<int, GridLaw>> into_;
  std::vector<std::set<int>> out_of_;
  std::vector<int> changed_;
};

}  // namespace

void bound(const SchedulingProblem& problem, const ActivityNetwork& activity_network, Bound kind, Makespan& found) {
  // Short runs are also those that fail least, so the product with the chance of success errs on the gloomy side.
  if (kind == Bound::kleindorfer_lower && problem.options.deadline && problem.can_fail())
    throw InputError("kleindorfer-lower cannot bound on_time where processors fail", "use another method");
  Bounder bounder(activity_network, problem.options.sampling.resources, kind != Bound::kleindorfer_lower);
  const GridLaw end = kind == Bound::dodin ? bounder.dodin() : bounder.kleindorfer();
  const std::vector<double> masses = end.masses();
  double mean = 0;
  double square = 0;
  for (std::size_t i = 0; i < masses.size(); ++i) {
    const auto steps = static_cast<double>(i);
    const double time = (static_cast<double>(end.first) + steps) * bounder.step();
    found.cdf.insert(found.cdf.end(), {{time, i == 0 ? 0 : end.cdf[i - 1]}, {time, end.cdf[i]}});
    mean += masses[i] * steps;
    square += masses[i] * steps * steps;
  }
  add_approximation(problem, activity_network, (static_cast<double>(end.first) + mean) * bounder.step(),
                    std::max(0.0, square - mean * mean) * bounder.step() * bounder.step(), found);
}

}  // namespace peps
