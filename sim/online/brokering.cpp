// A broker sends each job to a site at random, in proportion to the site's total speed. An attempt that fails is
// noticed when it ends, and is tried again with fresh work, at the same site or through the broker.
#include <fmt/format.h>

#include "sim/online/policy.hpp"

namespace peps {
namespace {

struct Site {
  int processors;
  double speed;
  double failure;
  int first_processor;
  double share_so_far = 0;  // Of the jobs, with the sites before it.
};

struct Federation {
  Arrivals arrivals;
  Law work;
  bool returns_to_broker;
  std::vector<Site> sites = {};
  int processors = 0;
};

class Broker {
 public:
  Broker(const Federation& grid, EventLoop& loop)
      : grid_(grid),
        loop_(loop),
        gaps_(loop.variates(grid.arrivals.gap.shape)),
        works_(loop.variates(grid.work.shape)),
        queues_(grid.sites.size()),
        idle_(grid.sites.size()),
        running_(grid.processors) {
    for (std::size_t site = 0; site < idle_.size(); ++site) {
      for (int i = grid.sites[site].processors; i-- > 0;) idle_[site].push_back(grid.sites[site].first_processor + i);
    }
  }

  // Jobs keep coming until the last that is measured is done.
  void play() {
    const Arrivals& arrivals = grid_.arrivals;
    int next = 0;
    loop_.plan(arrivals.gap.mean * gaps_.next(), arrival, 0);
    while (loop_.record.main.count < arrivals.measured) {
      const EventLoop::Event event = loop_.next();
      if (event.kind == ending) {
        end(event.subject);
        continue;
      }
      submit({loop_.now(), next++}, choose());
      loop_.plan(loop_.now() + arrivals.gap.mean * gaps_.next(), arrival, 0);
    }
    loop_.record.figures = {attempts_ / arrivals.measured, busy_ / loop_.now() / grid_.processors};
  }

 private:
  enum Kind : std::uint8_t { ending, arrival };

  struct Job {
    double since;
    int number;
  };
  struct Attempt {
    Job job;
    std::size_t site;
    double start;
  };

  std::size_t choose() {
    const double position = loop_.choices().uniform();
    return std::ranges::upper_bound(grid_.sites.begin(), grid_.sites.end() - 1, position, {}, &Site::share_so_far) -
           grid_.sites.begin();
  }

  void submit(Job job, std::size_t site) {
    if (idle_[site].empty()) {
      queues_[site].push_back(job);
      return;
    }
    start(job, site, idle_[site].back());
    idle_[site].pop_back();
  }

  void start(Job job, std::size_t site, int processor) {
    running_[processor] = {job, site, loop_.now()};
    loop_.plan(loop_.now() + grid_.work.mean * works_.next() / grid_.sites[site].speed, ending, processor);
  }

  void end(int processor) {
    const auto [job, site, started] = running_[processor];
    loop_.trace(job.number, processor, started, loop_.now());
    busy_ += loop_.now() - started;
    if (queues_[site].empty()) {
      idle_[site].push_back(processor);
    } else {
      start(queues_[site].front(), site, processor);
      queues_[site].pop_front();
    }
    const bool is_measured = job.number >= grid_.arrivals.first && job.number < grid_.arrivals.end();
    attempts_ += is_measured ? 1 : 0;
    if (loop_.choices().uniform() < grid_.sites[site].failure) {
      submit(job, grid_.returns_to_broker ? choose() : site);
    } else if (is_measured) {
      loop_.respond(loop_.now() - job.since, job.number - grid_.arrivals.first, grid_.arrivals.measured);
    }
  }

  const Federation& grid_;
  EventLoop& loop_;
  Variates& gaps_;
  Variates& works_;
  std::vector<std::deque<Job>> queues_;
  std::vector<std::vector<int>> idle_;  // By site.
  std::vector<Attempt> running_;        // By processor.
  double attempts_ = 0;
  double busy_ = 0;
};

}  // namespace

Policy brokering(const Settings& settings, const SampleOptions& /*options*/) {
  settings.allow({"policy", "rate", "arrivals", "jobs", "work", "resubmit", "sites"});
  Federation grid{Arrivals(settings), timed_law(settings, "work", Law{{Shape::Base::exponential}, 1, true}),
                  settings.choice("resubmit", std::array<std::string, 2>{"broker", "site"}) == 0};
  double capacity = 0;
  double failing = 0;
  for (const Settings& given : settings.tables("sites")) {
    given.allow({"name", "processors", "speed", "failure"});
    const Site site{given.count("processors", 1, Platform::most_processors - grid.processors),
                    given.number("speed", Settings::positive, 1), given.number("failure", Settings::probability, 0),
                    grid.processors};
    grid.processors += site.processors;
    failing += site.failure * site.processors * site.speed;
    grid.sites.emplace_back(site).share_so_far = capacity += site.processors * site.speed;
  }
  if (grid.sites.empty())
    settings.refuse("sites", "is missing", "write [[sites]] above the processors, speed and failure of each");
  for (int number = 1; Site & site : grid.sites) {
    site.share_so_far /= capacity;
    const double demand =
        grid.work.mean / capacity / (1 - (grid.returns_to_broker ? failing / capacity : site.failure));
    grid.arrivals.require_stable(demand, grid.returns_to_broker ? "every site" : fmt::format("site {}", number++));
  }
  return {
      Policy::Load::stream, true, {"attempts", "utilisation"}, [grid](EventLoop& loop) { Broker(grid, loop).play(); }};
}

}  // namespace peps
