// Independent chains of moldable tasks, as in a climate ensemble (Caniou, Caron, Charrier and Desprez). Each cluster is
// cut into groups once, and a free group takes the next task of the least advanced chain that is not running.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <set>
#include <utility>

#include "sim/online/policy.hpp"
#include "sim/statistics/pulse.hpp"

namespace peps {
namespace {

struct ChainCluster {
  int processors;
  int smallest;
  std::vector<double> times;  // Of a task, on a group of each size from the smallest.
  int first_processor;
  int chains = 0;
  int first_chain = 0;
  std::vector<int> groups = {};  // Their sizes, from the largest.

  [[nodiscard]] double time_on(int size) const { return times[size - smallest]; }

  // A knapsack: the most tasks done in a unit of time, by at most one group for each chain.
  void cut(int count) {
    chains = count;
    const int room = static_cast<int>(std::min<long>(processors, 1L * count * (smallest + std::ssize(times) - 1)));
    const int most = std::min(count, room / smallest);
    if (1.0 * most * room > 1e8) throw LimitError("the cluster and its chains are too many for the knapsack");
    std::vector<std::vector<int>> taken(most, std::vector<int>(room + 1));
    std::vector<double> pace(room + 1);
    for (std::vector<int>& size_taken : taken) {
      for (int used = room; used >= smallest; --used) {
        for (int size = smallest; size <= used && size - smallest < std::ssize(times); ++size) {
          const double with = pace[used - size] + 1 / time_on(size);
          if (with > pace[used] * (1 + 1e-13)) std::tie(pace[used], size_taken[used]) = std::pair(with, size);
        }
      }
    }
    groups.clear();
    for (int layer = most, left = room; layer-- > 0; left -= taken[layer][left]) groups.push_back(taken[layer][left]);
    std::erase(groups, 0);
    std::ranges::sort(groups, std::greater());
  }
};

struct Ensemble {
  int length;
  double post;
  Shape durations;
};

// Post-processing takes one processor: those that no group has, and the rest once all main tasks are done.
class Run {
 public:
  Run(const Ensemble& ensemble, const ChainCluster& cluster, EventLoop& loop, Variates& variates)
      : ensemble_(ensemble),
        cluster_(cluster),
        loop_(loop),
        variates_(variates),
        done_(cluster.chains),
        chain_of_(cluster.groups.size()),
        origin_(loop.now()) {
    int next = cluster.first_processor;
    for (int group = 0; group < std::ssize(cluster.groups); ++group) {
      free_.insert(group);
      firsts_.push_back(std::exchange(next, next + cluster.groups[group]));
    }
    for (grouped_end_ = next; next < cluster.first_processor + cluster.processors; ++next) spare_.push_back(next);
    for (int chain = 0; chain < cluster.chains; ++chain) waiting_.emplace(0, chain);
  }

  // Clusters are independent, so each is played in turn from wherever the clock stands. Returns its makespan.
  double play() {
    for (dispatch(); !loop_.is_idle(); dispatch()) {
      do take(loop_.next());
      while (loop_.is_due());
    }
    return loop_.now() - origin_;
  }

 private:
  enum Kind : std::uint8_t { main, post };

  void take(const EventLoop::Event& event) {
    if (event.kind == post) {
      spare_.push_back(event.subject);
      return;
    }
    const int chain = chain_of_[event.subject];
    free_.insert(event.subject);
    if (++done_[chain] < ensemble_.length) waiting_.emplace(done_[chain], chain);
    if (ensemble_.post > 0) posts_.push_back(chain);
    if (!waiting_.empty() || free_.size() < firsts_.size()) return;
    for (int processor = cluster_.first_processor; processor < grouped_end_; ++processor) spare_.push_back(processor);
  }

  void start(Kind kind, int subject, int chain, double mean, Range processors) {
    const double finish = loop_.now() + mean * variates_.next();
    loop_.plan(finish, kind, subject);
    for (int processor = processors.first; processor <= processors.last; ++processor)
      loop_.trace(cluster_.first_chain + chain, processor, loop_.now() - origin_, finish - origin_);
  }

  void dispatch() {
    while (!free_.empty() && !waiting_.empty()) {
      const int group = free_.extract(free_.begin()).value();
      const int size = cluster_.groups[group];
      chain_of_[group] = waiting_.extract(waiting_.begin()).value().second;
      start(main, group, chain_of_[group], cluster_.time_on(size), {firsts_[group], firsts_[group] + size - 1});
    }
    for (; !posts_.empty() && !spare_.empty(); posts_.pop_front(), spare_.pop_back())
      start(post, spare_.back(), posts_.front(), ensemble_.post, {spare_.back(), spare_.back()});
  }

  const Ensemble& ensemble_;
  const ChainCluster& cluster_;
  EventLoop& loop_;
  Variates& variates_;
  std::vector<int> done_;      // By chain.
  std::vector<int> chain_of_;  // By group.
  std::vector<int> firsts_;
  double origin_;
  int grouped_end_ = 0;
  std::set<int> free_;
  std::set<std::pair<int, int>> waiting_;  // Chains, by how far they are.
  std::deque<int> posts_;
  std::vector<int> spare_;
};

// Each chain in turn goes to the cluster that would then end soonest, on mean durations. While many are left they go in
// lots, which comes to the same as long as more chains never end sooner.
void spread_greedily(int chains, const Ensemble& ensemble, std::vector<ChainCluster>& clusters,
                     const Resources& resources) {
  const Pulse pulse(resources, "planning");
  const auto with_more = [&](ChainCluster cluster, int more) {
    pulse.beat();
    cluster.cut(cluster.chains + more);
    EventLoop loop(0, 0, pulse, false, 0);
    return Run(ensemble, cluster, loop, loop.variates({})).play();
  };
  while (chains > 0) {
    const auto count = static_cast<int>(clusters.size());
    const int lot = std::max(1, chains / (4 * count));
    std::vector<double> next;
    for (const ChainCluster& cluster : clusters) next.push_back(with_more(cluster, lot));
    for (const int left = lot > 1 ? chains / 2 : 0; chains > left; chains -= lot) {
      const std::size_t best = std::ranges::min_element(next) - next.begin();
      clusters[best].chains += lot;
      next[best] = with_more(clusters[best], lot);
    }
  }
}

}  // namespace

Policy moldable_chains(const Settings& settings, const SampleOptions& options) {
  settings.allow({"policy", "chains", "length", "post", "durations", "spread", "clusters"});
  const int chains = settings.count("chains", 1, 10'000);
  const Ensemble ensemble{settings.count("length", 1, 10'000'000), settings.number("post", Settings::not_negative, 0),
                          settings.law("durations", Law()).shape};
  std::vector<ChainCluster> clusters;
  for (int first = 0; const Settings& given : settings.tables("clusters")) {
    given.allow({"name", "processors", "smallest", "times"});
    const int processors = given.count("processors", 1, Platform::most_processors - first);
    clusters.push_back({processors, given.count("smallest", 1, processors, 1),
                        given.numbers("times", Settings::positive), std::exchange(first, first + processors)});
  }
  if (clusters.empty())
    settings.refuse("clusters", "is missing", "write [[clusters]] above the processors and times of each");
  if (settings.choice("spread", std::array<std::string, 2>{"greedy", "round-robin"}) == 0 && clusters.size() > 1) {
    spread_greedily(chains, ensemble, clusters, options.resources);
  } else {
    for (int chain = 0; chain < chains; ++chain) ++clusters[chain % clusters.size()].chains;
  }
  Policy policy{Policy::Load::batch, ensemble.durations.base != Shape::Base::none, {}};
  for (int first = 0; ChainCluster & cluster : clusters) {
    cluster.cut(cluster.chains);
    cluster.first_chain = std::exchange(first, first + cluster.chains);
    policy.plan.push_back(fmt::format("cluster {}: {} chains, on groups of [{}]", policy.plan.size() + 1,
                                      cluster.chains, fmt::join(cluster.groups, ", ")));
  }
  policy.play = [=](EventLoop& loop) {
    Variates& variates = loop.variates(ensemble.durations);
    double makespan = 0;
    for (const ChainCluster& cluster : clusters)
      makespan = std::max(makespan, Run(ensemble, cluster, loop, variates).play());
    loop.finish(makespan);
  };
  return policy;
}

}  // namespace peps
