// Schedules are feasible and match published ones, and their laws match closed forms and each other.
#include <algorithm>
#include <numeric>

#include "sim/workflow/clark.hpp"
#include "statistics.hpp"
#include "support.hpp"
#include "workflows.hpp"

namespace peps::test {
namespace {

// The examples of Topcuoglu, Hariri and Wu, and of Arabnejad and Barbosa.
const std::string first_example = R"(task,p1,p2,p3,after
1,14,16,9,
2,13,19,18,1:18
3,11,13,19,1:12
4,13,8,17,1:9
5,12,13,10,1:11
6,13,16,9,1:14
7,7,15,11,3:23
8,5,11,14,2:19 4:27 6:15
9,18,12,20,2:16 4:23 5:13
10,21,7,16,7:17 8:11 9:13)";
const std::string second_example = R"(task,p1,p2,p3,after
1,22,21,36,
2,22,18,18,1:17
3,32,27,43,1:31
4,7,10,4,1:29
5,29,27,35,1:13
6,26,17,24,1:7
7,14,25,30,3:16
8,29,23,36,2:3 4:11 6:5
9,15,21,8,2:30 4:7 5:57
10,13,16,33,7:9 8:42 9:7)";

Makespan with(const Workflow& workflow, const std::string& law, const std::string& method, Platform platform = {}) {
  return makespan(workflow, {.platform = std::move(platform),
                             .durations = shape(law),
                             .transfers = shape(law),
                             .method = method,
                             .sampling = {.samples = 100'000}});
}

// No task overlaps another on its processor, or starts before its inputs have come.
void expect_feasible(const Workflow& workflow, const Platform& platform, const std::vector<TaskExecution>& plan) {
  ASSERT_EQ(plan.size(), workflow.tasks.size());
  std::vector<TaskExecution> by_task(plan.size(), {-1});
  std::vector<double> free(platform.processors.size());
  for (const TaskExecution& execution : plan) {
    by_task[execution.task] = execution;
    EXPECT_GE(execution.start, std::exchange(free.at(execution.processor), execution.finish));
    EXPECT_NEAR(execution.finish - execution.start,
                workflow.tasks[execution.task].duration / platform.processors[execution.processor].speed, 1e-9);
  }
  EXPECT_EQ(std::ranges::count(by_task, -1, &TaskExecution::task), 0);
  for (const auto& [parent, child, bytes, time] : workflow.dependencies)
    EXPECT_GE(by_task[child].start + 1e-9,
              by_task[parent].finish +
                  (by_task[parent].processor == by_task[child].processor ? 0 : bytes / platform.bandwidth));
}

TEST(Schedulers, GiveThePublishedLengths) {
  const auto lengths = [](const std::string& text) {
    std::vector<double> found;
    for (const char* const name : {"heft", "cpop", "peft"}) found.push_back(makespan(table(text), {}, {name}).planned);
    return found;
  };
  EXPECT_EQ(lengths(first_example), (std::vector{80.0, 86.0, 85.0}));
  EXPECT_EQ(lengths(second_example), (std::vector{133.0, 167.0, 122.0}));
}

TEST(Schedulers, AreFeasibleAndCanBeSavedAndRunAgain) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    const Workflow workflow = random_workflow(seed, seed < 2 ? 600 : 2 + static_cast<int>(seed), 1);
    MakespanOptions options;
    options.sampling.samples = 32;
    options.platform = unlike_processors(1 + static_cast<int>(seed + 2) % 4);
    options.durations = shape("exponential");
    for (const std::string& name : scheduler_names()) {
      SCOPED_TRACE(testing::Message() << name << seed);
      const Makespan found = makespan(workflow, options, {name});
      expect_feasible(workflow, options.platform, found.plan);
      const Makespan again = makespan(
          workflow, options, {"saved", parse_schedule({"saved.csv", schedule_table(found, workflow)}, workflow)});
      if (found.is_dynamic) continue;
      EXPECT_EQ(again.planned, found.planned);
      EXPECT_EQ(again["mean"].value, found["mean"].value);
    }
  }
}

// Each task in turn, at the first time that fits among all those placed.
TEST(Schedulers, InsertAsAPlainSearchDoesOnALargeGraph) {
  const Workflow workflow = random_workflow(1, 700, 1);
  const Platform platform{.processors = {{1}, {2}, {4}}, .bandwidth = 0.01};
  std::vector<double> ranks(workflow.tasks.size());
  for (auto task = workflow.order.rbegin(); task != workflow.order.rend(); ++task) {
    ranks[*task] += workflow.tasks[*task].duration * 1.75 / 3;
    for (const Dependency& each : workflow.dependencies) {
      if (each.child == *task) ranks[each.parent] = std::max(ranks[each.parent], ranks[*task] + 100 * each.bytes);
    }
  }
  std::vector<TaskExecution> placed(ranks.size(), {-1, -1, 0, 0});
  for (std::size_t done = 0; done < ranks.size(); ++done) {
    std::vector<double> ready = ranks;
    for (const Dependency& each : workflow.dependencies)
      ready[each.child] = placed[each.parent].task < 0 ? -1 : ready[each.child];
    const auto task = static_cast<int>(
        std::ranges::max_element(ready, [](double a, double b) { return a < b - 1e-9; }) - ready.begin());
    TaskExecution best{task, 0, 0, infinity};
    for (int processor = 0; processor < 3; ++processor) {
      const double length = workflow.tasks[task].duration / platform.processors[processor].speed;
      double start = 0;
      for (const auto& [parent, child, bytes, time] : workflow.dependencies) {
        if (child == task)
          start = std::max(start, placed[parent].finish + (placed[parent].processor == processor ? 0 : 100 * bytes));
      }
      for (double before = -1; before != start;) {
        before = start;
        for (const TaskExecution& other : placed)
          start = other.processor == processor && other.start < start + length && other.finish > start ? other.finish
                                                                                                       : start;
      }
      if (start + length < best.finish) best = {task, processor, start, start + length};
    }
    placed[task] = best;
    ranks[task] = -1;
  }
  EXPECT_NEAR(makespan(workflow, {platform}).planned, std::ranges::max(placed, {}, &TaskExecution::finish).finish,
              1e-9);
}

TEST(Schedulers, RefuseAScheduleThatDoesNotFit) {
  const Workflow workflow = table("task,time,after\na,1,\nb,1,a");
  const auto refuses = [&](const std::string& rows, std::string_view cause) {
    EXPECT_TRUE(throws<InputError>(
        [&] {
          makespan(workflow, {Platform::alike(2)},
                   {"mine", parse_schedule({"s.csv", "task,processor\n" + rows}, workflow)});
        },
        {cause}));
  };
  refuses("b,1\na,1", "never finish");
  refuses("a,1", "lacks task 'b'");
  refuses("a,1\nb,3", "processor 3");
  refuses("a,1\nb,1\na,2", "twice");
  refuses("a,0", "from 1");
}

TEST(Schedulers, ReadBackATaskThatLooksLikeAComment) {
  const Workflow workflow = table("task,time\n\"#1\",2");
  EXPECT_EQ(parse_schedule({"s.csv", schedule_table(makespan(workflow), workflow)}, workflow).order.size(), 1);
}

TEST(Makespan, CountsOnlyTheProcessorsThatThereAre) {
  EXPECT_EQ(makespan(table("task,p1,p2\na,1,99"), {Platform::alike(1)}).critical_path, 1);
}

TEST(Makespan, ReachesAPrecisionWhenNothingVariesAfterAll) {
  MakespanOptions options;
  options.platform = Platform::alike(1);
  options.transfers = shape("exponential");
  options.sampling.precision = 0.01;
  const Makespan found = makespan(table("task,time,after\na,100,\nb,100,a:5"), options, {"dynamic"});
  EXPECT_EQ(found.solution.sampling->samples, SampleOptions::usual_samples);
}

TEST(Makespan, KeepsToItsMemoryWhateverTheMethod) {
  const Workflow wide = random_workflow(1, 400, 0);
  for (const char* const method : {"exact", "cordyn", "dodin"}) {
    MakespanOptions options;
    options.durations = shape("exponential");
    options.method = method;
    options.sampling.resources.memory = 1e5;
    EXPECT_TRUE(throws<LimitError>([&] { makespan(wide, options); }, {"of memory"})) << method;
  }
}

TEST(Makespan, HasClarksMoments) {
  EXPECT_NEAR(maximum({0, 1}, {0, 1}).mean, 0.5641896, 1e-7);
  EXPECT_NEAR(maximum({0, 1}, {0, 1}).variance, 0.6816901, 1e-7);
  EXPECT_NEAR(maximum({10, 4}, {9, 9}, 3).mean, 10.6300102, 1e-7);
  EXPECT_NEAR(maximum({10, 4}, {9, 9}, 3).variance, 4.7367194, 1e-7);
}

TEST(Makespan, HasTheKnownNormalApproximations) {
  const auto expect = [](const std::string& text, const std::string& method, double mean, double sd) {
    const Makespan found = with(table(text), "normal(cv=0.2)", method);
    EXPECT_NEAR(found["mean"].value, mean, 1e-4) << method;
    EXPECT_NEAR(found["sd"].value, sd, 1e-4) << method;
    EXPECT_NEAR(found["p95"].value, mean + 1.644854 * sd, 1e-3) << method;
    EXPECT_TRUE(std::isnan(found["mean"].error));
  };
  const std::string fork = "task,time,after\na,10,\nb,5,a\nc,5,a";
  expect(fork, "sculli", 16.2616, 1.8462);
  expect(fork, "corlca", 15.5642, 2.1637);
  expect(fork, "cordyn", 15.5642, 2.1637);
  expect(first_example, "sculli", 83.3425, 4.5542);
  expect(first_example, "corlca", 82.8870, 4.8105);
  expect(first_example, "cordyn", 82.8460, 4.8492);
}

TEST(Makespan, HasTheKnownExactLaws) {
  const auto expect = [](const std::string& text, double mean, double variance, double states) {
    const Makespan found = with(table(text), "exponential", "exact");
    EXPECT_NEAR(found["mean"].value, mean, 1e-8 * mean);
    EXPECT_NEAR(found["sd"].value, std::sqrt(variance), 1e-8 * mean);
    EXPECT_EQ(found.solution.states, states);
  };
  expect("task,time,after\na,1,\nb,1,\nc,1,a\nd,1,a b", 23.0 / 8, 151.0 / 64, 8);
  expect("task,time,after\na,1,\nb,1,\nc,1,a\nd,1,a\ne,1,b c", 83.0 / 24, 1663.0 / 576, 12);
  expect(first_example, 111.614856, 1041.995448, 436);
  const Makespan fork = makespan(table("task,time\na,1\nb,1\nc,1"),
                                 {.durations = shape("exponential"), .method = "exact", .deadline = 2});
  EXPECT_TRUE(proves(fork["p99"], -std::log(1 - std::cbrt(0.99))));
  EXPECT_TRUE(proves(fork["on_time"], std::pow(1 - std::exp(-2), 3)));
  EXPECT_TRUE(throws<InputError>([] { with(table(first_example), "uniform", "exact"); }, {"Erlang"}));
}

TEST(Makespan, IsEnclosedByItsBoundsAndEstimatedByMonteCarloOnALargeNumberOfGraphs) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const Workflow workflow = random_workflow(seed, 7);
    const auto by = [&](const std::string& method) {
      return with(workflow, seed % 2 == 0 ? "exponential" : "erlang(2)", method,
                  seed < 4 ? Platform() : unlike_processors(3));
    };
    const std::array rising{by("kleindorfer-lower"), by("exact"), by("dodin"), by("kleindorfer-upper")};
    const Makespan sampled = by("monte-carlo");
    for (const char* const name : {"mean", "p50", "p95", "p99"}) {
      for (std::size_t i = 1; i < rising.size(); ++i)
        EXPECT_LE(rising[i - 1][name].value, rising[i][name].value * (1 + 1e-9)) << name << i;
      EXPECT_TRUE(estimates(sampled[name], rising[1][name].value, 0.02));
    }
    EXPECT_TRUE(estimates(sampled["sd"], rising[1]["sd"].value, 0.02));
  }
  const Workflow series_parallel = table("task,time,after\na,3,\nb,1,a\nc,1,a\nd,1,b c");
  EXPECT_NEAR(with(series_parallel, "exponential", "dodin")["mean"].value, 5.5, 0.02);
  EXPECT_GT(with(series_parallel, "exponential", "kleindorfer-upper")["mean"].value, 6);
}

TEST(Makespan, FindsCriticalityAndSuccessAndIsTheSameOnAnyThreads) {
  const Workflow workflow = table("task,time,after\na,1,\nb,3,\nc,1,a b");
  for (const char* const scheduler : {"heft", "dynamic"}) {
    const auto run = [&](int threads) {
      return makespan(workflow,
                      {.platform = {{{1, 0.1}, {1, 0.1}}},
                       .durations = shape("exponential"),
                       .sampling = {.samples = 40'001, .resources = {.threads = threads}}},
                      {scheduler});
    };
    const Makespan found = run(2);
    EXPECT_NEAR(found.by_task[0].criticality, 0.25, 0.007);
    EXPECT_DOUBLE_EQ(found.by_task[0].criticality + found.by_task[1].criticality, 1);
    EXPECT_EQ(found.by_task[2].criticality, 1);
    EXPECT_TRUE(estimates(found["success"], 1 / (1.1 * 1.3 * 1.1), 0.01));
    EXPECT_TRUE(estimates(found["mean"], 4.25, 0.01));
    EXPECT_EQ(found["p99"].value, run(1)["p99"].value);
    EXPECT_EQ(found["sd"].value, run(1)["sd"].value);
  }
}

// Three exponential tasks on two processors take 1/2 + 3/2 when pulled, and 9/4 when two are bound to one processor.
TEST(Makespan, ComparesSchedulersOnTheSameDraws) {
  const std::vector<Makespan> all =
      compare(table("task,time\na,1\nb,1\nc,1"),
              {.platform = Platform::alike(2), .durations = shape("exponential"), .sampling = {.precision = 0.03}},
              std::array<Contender, 3>{{{"heft"}, {"dynamic"}, {"peft"}}});
  EXPECT_TRUE(estimates(all[1]["mean"], 2));
  EXPECT_TRUE(estimates(all[1]["difference"], -0.25));
  EXPECT_LT(all[1]["difference"].error, all[1]["mean"].error / 2);
  EXPECT_EQ(all[2]["difference"].value, 0);
}

// Of the box from the origin to a corner, the share that these points dominate.
double coverage(std::vector<std::pair<double, double>> points, std::pair<double, double> corner) {
  std::ranges::sort(points);
  double area = 0;
  for (double top = corner.second; const auto& [x, y] : points) {
    if (x < corner.first && y < top) area += (corner.first - x) * (std::exchange(top, y) - y);
  }
  return area;
}

TEST(Front, ComesNearToEnumerationOnALargeNumberOfTinyGraphs) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Workflow workflow = random_workflow(seed, 5, 2);
    const Tradeoff tradeoff = seed % 2 == 0 ? Tradeoff::reliability : Tradeoff::robustness;
    MakespanOptions options;
    options.platform = unlike_processors(3);
    options.durations = shape(seed % 2 == 0 ? "fixed" : "gamma(cv=0.4)");
    options.sampling.samples = 64;
    const auto point = [&](const Makespan& found) {
      return std::pair(found["mean"].value, seed % 2 == 0 ? 1 - found["success"].value : found["sd"].value);
    };
    std::vector<std::pair<double, double>> all;
    std::vector<Contender> schedules;
    Schedule schedule{{0, 1, 2, 3, 4}, std::vector<int>(5)};
    do {
      const auto place = [&](int task) { return std::ranges::find(schedule.order, task); };
      if (std::ranges::any_of(workflow.dependencies,
                              [&](const Dependency& each) { return place(each.parent) > place(each.child); }))
        continue;
      for (int code = 0; code < 243; ++code) {
        for (int task = 0, rest = code; task < 5; ++task, rest /= 3) schedule.processor[task] = rest % 3;
        schedules.push_back({"", schedule});
      }
    } while (std::ranges::next_permutation(schedule.order).found);
    for (const Makespan& found : compare(workflow, options, schedules)) all.push_back(point(found));
    std::vector<std::pair<double, double>> front;
    for (const Makespan& found : pareto_front(workflow, options, tradeoff)) {
      expect_feasible(workflow, options.platform, found.plan);
      EXPECT_TRUE(front.empty() ||
                  (point(found).first > front.back().first && point(found).second < front.back().second));
      front.push_back(point(found));
    }
    const std::pair corner(std::ranges::max(all).first,
                           std::ranges::max(all, {}, &std::pair<double, double>::second).second);
    EXPECT_GT(coverage(front, corner), 0.93 * coverage(all, corner));
    EXPECT_LE(coverage(front, corner), (1 + 1e-9) * coverage(all, corner));
  }
}

TEST(CycleTime, HasItsClosedForms) {
  const auto pace = [](const std::string& text, const std::string& law, Platform platform = {}) {
    return makespan(table(text), {.platform = std::move(platform),
                                  .durations = shape(law),
                                  .cycle = true,
                                  .sampling = {.samples = 200'000}})["cycle_time"];
  };
  const auto matrix = [](const std::array<std::string, 4>& a) {
    return "task,time,previous\nxx," + a[0] + ",xx xy\nxy," + a[1] + ",yx yy\nyx," + a[2] + ",xx xy\nyy," + a[3] +
           ",yx yy";
  };
  EXPECT_DOUBLE_EQ(pace(matrix({"3", "7", "2", "4"}), "fixed").value, 4.5);
  EXPECT_TRUE(estimates(pace(matrix({"1", "1", "1", "1"}), "exponential"), 407.0 / 228, 0.005));
  EXPECT_TRUE(estimates(pace("task,time,after,previous\na,1,,swap\nb,1,,swap\nc,1,,swap\nswap,0,a b c,", "exponential"),
                        11.0 / 6, 0.005));
  const std::string pipeline = "task,p1,p2,after\na,2,9,\nb,9,3,a";
  EXPECT_EQ(pace(pipeline, "fixed").value, 3);
  EXPECT_TRUE(estimates(pace(pipeline, "exponential"), 3, 0.01));
  EXPECT_TRUE(throws<InputError>([&] { pace("task,time\na,1", "fixed"); }, {"previous"}));
}

TEST(CycleTime, IsTheLimitOfTheRecurrence) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Workflow workflow = random_workflow(seed, 12);
    std::mt19937 random(seed);
    workflow.carried = {{0, 0}};
    for (int i = 0; i < 8; ++i)
      workflow.carried.push_back({static_cast<int>(random() % 12), static_cast<int>(random() % 12)});
    std::vector<double> finishes(12);
    std::vector<double> ends;
    for (int round = 0; round <= 1680; ++round) {
      const std::vector<double> before = std::exchange(finishes, std::vector<double>(12));
      for (const int task : workflow.order) {
        for (const Dependency& each : workflow.dependencies)
          finishes[task] = std::max(finishes[task], each.child == task ? finishes[each.parent] : 0);
        for (const Dependency& each : workflow.carried)
          finishes[task] = std::max(finishes[task], each.child == task ? before[each.parent] : 0);
        finishes[task] += workflow.tasks[task].duration;
      }
      ends.push_back(std::ranges::max(finishes));
    }
    EXPECT_NEAR(makespan(workflow, {.cycle = true})["cycle_time"].value, (ends[1680] - ends[840]) / 840, 1e-9) << seed;
  }
}

}  // namespace
}  // namespace peps::test
