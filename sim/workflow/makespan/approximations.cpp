// Finish times taken as normal, and joined two at a time by Clark's formulas.
#include <utility>

#include "sim/workflow/clark.hpp"
#include "sim/workflow/makespan/methods.hpp"

namespace peps {
namespace {

// `Memory` knows the covariance of the maximum so far with the next parent's finish.
template <class Memory>
std::vector<Normal> propagate(const ActivityNetwork& activity_network, const Resources& resources, Memory memory) {
  std::vector<Normal> finishes;
  for (const ActivityNetwork::Activity& activity : activity_network.activities) {
    if (finishes.size() % 1024 == 0) resources.report("approximating");
    Normal start;
    for (bool is_first = true; const ActivityNetwork::Link& link : activity_network.links_of(activity)) {
      const Normal arrival = finishes[link.from] + Normal{link.delay};
      const Maximum joined = std::exchange(is_first, false)
                                 ? Maximum{arrival, 0}
                                 : maximum(start, arrival, memory.covariance(start, arrival, link.from));
      memory.join(link.from, joined.first_share,
                  &link == activity_network.links_of(activity).data() || arrival.mean > start.mean);
      start = joined;
    }
    finishes.push_back(start + Normal{activity.mean, activity.law().variance()});
    memory.finish(activity, finishes.back());
  }
  return finishes;
}

struct NoMemory {
  static double covariance(Normal /*start*/, Normal /*arrival*/, int /*from*/) { return 0; }
  static void join(int /*from*/, double /*first_share*/, bool /*is_later*/) {}
  static void finish(const ActivityNetwork::Activity& /*activity*/, Normal /*finish*/) {}
};

// Each activity keeps the parent that arrives last on average. Two share the variance down to where their lines part.
class AncestorTree {
 public:
  [[nodiscard]] double covariance(Normal start, Normal arrival, int from) const {
    const double both = nodes_[dominant_].variance * nodes_[from + 1].variance;
    return both > 0 ? nodes_[ancestor(dominant_, from + 1)].variance / std::sqrt(both) *
                          std::sqrt(start.variance * arrival.variance)
                    : 0;
  }
  void join(int from, double /*first_share*/, bool is_later) { dominant_ = is_later ? from + 1 : dominant_; }
  void finish(const ActivityNetwork::Activity& activity, Normal /*finish*/) {
    const int parent = std::exchange(dominant_, 0);
    const Node above = nodes_[parent];
    const Node& far = nodes_[above.jump];
    const int jump = above.depth - far.depth == far.depth - nodes_[far.jump].depth ? far.jump : parent;
    nodes_.push_back({parent, jump, above.depth + 1, above.variance + activity.law().variance()});
  }

 private:
  // Myers's jumps reach any ancestor in logarithmic time.
  struct Node {
    int parent;
    int jump;
    int depth;
    double variance;
  };

  [[nodiscard]] int ancestor(int a, int b) const {
    if (nodes_[a].depth < nodes_[b].depth) std::swap(a, b);
    while (nodes_[a].depth > nodes_[b].depth)
      a = nodes_[nodes_[a].jump].depth < nodes_[b].depth ? nodes_[a].parent : nodes_[a].jump;
    while (a != b)
      std::tie(a, b) = nodes_[a].jump == nodes_[b].jump ? std::pair(nodes_[a].parent, nodes_[b].parent)
                                                        : std::pair(nodes_[a].jump, nodes_[b].jump);
    return a;
  }

  std::vector<Node> nodes_{{0, 0, 0, 0}};  // The start, and then each activity.
  int dominant_ = 0;
};

// The covariances among the finishes that something still waits for.
class Covariances {
 public:
  Covariances(const ActivityNetwork& activity_network, const Resources& resources)
      : activity_network_(activity_network), slot_of_(activity_network.activities.size()) {
    std::vector<int> waiting(activity_network.activities.size());
    for (const ActivityNetwork::Link& link : activity_network.links) ++waiting[link.from];
    std::vector<std::size_t> spare;
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      for (const ActivityNetwork::Link& link : activity_network.links_of(activity_network.activities[i])) {
        if (--waiting[link.from] == 0) spare.push_back(slot_of_[link.from]);
      }
      if (spare.empty()) spare.push_back(slots_++);
      slot_of_[i] = spare.back();
      spare.pop_back();
    }
    resources.require(static_cast<double>(slots_ * slots_ * sizeof(double)), "the covariances");
    matrix_.resize(slots_ * slots_);
    row_.resize(slots_);
  }

  [[nodiscard]] double covariance(Normal /*start*/, Normal /*arrival*/, int from) const { return row_[slot_of_[from]]; }
  void join(int from, double first_share, bool /*is_later*/) {
    const double* const other = &matrix_[slot_of_[from] * slots_];
    for (std::size_t i = 0; i < slots_; ++i) row_[i] = first_share * row_[i] + (1 - first_share) * other[i];
  }
  void finish(const ActivityNetwork::Activity& activity, Normal finish) {
    const std::size_t own = slot_of_[&activity - activity_network_.activities.data()];
    row_[own] = finish.variance;
    for (std::size_t i = 0; i < slots_; ++i)
      matrix_[own * slots_ + i] = matrix_[i * slots_ + own] = std::exchange(row_[i], 0);
  }

 private:
  const ActivityNetwork& activity_network_;
  std::vector<std::size_t> slot_of_;
  std::size_t slots_ = 0;
  std::vector<double> matrix_;
  std::vector<double> row_;  // Of the maximum so far.
};

}  // namespace

void approximate(const SchedulingProblem& problem, const ActivityNetwork& activity_network, Correlation correlation,
                 Makespan& found) {
  const Resources& resources = problem.options.sampling.resources;
  const std::vector<Normal> finishes =
      correlation == Correlation::none ? propagate(activity_network, resources, NoMemory())
      : correlation == Correlation::common_ancestor
          ? propagate(activity_network, resources, AncestorTree())
          : propagate(activity_network, resources, Covariances(activity_network, resources));
  for (const int activity : activity_network.activity_of)
    found.by_task.push_back({finishes[activity].mean, std::sqrt(finishes[activity].variance)});
  const Normal end = finishes.back();
  for (int i = -1024; i <= 1024; ++i)
    found.cdf.emplace_back(end.mean + i / 128.0 * std::sqrt(end.variance), normal_cdf(i / 128.0));
  add_approximation(problem, activity_network, end.mean, end.variance, found);
}

}  // namespace peps
