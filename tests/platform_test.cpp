// On-line schedulers, against worked examples, closed forms, bounds and plain simulations.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "statistics.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

Forecast play(const std::string& text, const Parameters& parameters = {},
              const SampleOptions& options = {.keep = true}) {
  return forecast({"scenario.toml", text}, parameters, options);
}

std::string saved(const std::string& ending, const std::string& text) {
  std::string path = testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name() + ending;
  std::ofstream(path) << text;
  return path;
}

struct Job {
  int submitted;
  int size;
  int runtime;
  int requested;
  int queue = 1;
};

std::string trace_of(const std::vector<Job>& jobs) {
  std::string text = "; MaxProcs: 10\n";
  for (const Job& job : jobs)
    text += fmt::format("1 {} -1 {} {} -1 -1 -1 {} -1 1 1 1 1 {} -1 -1 -1\n", job.submitted, job.runtime, job.size,
                        job.requested, job.queue);
  return fmt::format("policy = 'batch'\ntrace = '{}'\n", saved(".swf", text));
}

std::vector<double> starts_of(const Forecast& found, std::size_t jobs, int processors = 10) {
  std::vector<double> starts(jobs, -1);
  for (const TaskExecution& execution : found.run) {
    if (std::cmp_less(execution.task, jobs)) starts[execution.task] = execution.start;
    EXPECT_LT(execution.processor, processors);
  }
  return starts;
}

std::vector<Job> random_jobs(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  std::vector<Job> jobs;
  for (int now = 0; jobs.size() < 150; now += below(12)) {
    const int runtime = 1 + below(20);
    jobs.push_back({now, 1 + below(1 + below(10)), runtime, runtime + below(2) * below(30)});
  }
  return jobs;
}

// Second by second. A job may pass the first if that one could still start when it would have.
std::vector<double> plain_easy(const std::vector<Job>& jobs) {
  std::vector<double> starts(jobs.size(), -1);
  for (int now = 0; std::ranges::count(starts, -1) > 0; ++now) {
    const auto free_at = [&](int time) {
      int free = 10;
      for (std::size_t i = 0; i < jobs.size(); ++i)
        free -= starts[i] >= 0 && starts[i] + jobs[i].runtime > now && starts[i] + jobs[i].requested > time
                    ? jobs[i].size
                    : 0;
      return free;
    };
    const Job* head = nullptr;
    int shadow = now;
    for (std::size_t i = 0; i < jobs.size() && jobs[i].submitted <= now; ++i) {
      if (starts[i] >= 0) continue;
      starts[i] = now;
      if (free_at(now) >= 0 && (head == nullptr || free_at(shadow) >= head->size)) continue;
      starts[i] = -1;
      if (head != nullptr) continue;
      for (head = &jobs[i]; free_at(shadow) < head->size;) ++shadow;
    }
  }
  return starts;
}

TEST(Batch, StartsTheWorkedExampleWhenEachRuleShould) {
  const std::string scenario =
      trace_of({{0, 6, 10, 10}, {0, 8, 10, 10}, {0, 10, 10, 10}, {0, 2, 25, 25}, {0, 2, 8, 8}});
  const auto starts = [&](const std::string& rule) { return starts_of(play(scenario, {{"backfilling", rule}}), 5); };
  EXPECT_EQ(starts("none"), (std::vector<double>{0, 10, 20, 30, 30}));
  EXPECT_EQ(starts("conservative"), (std::vector<double>{0, 10, 20, 30, 0}));
  EXPECT_EQ(starts("EASY"), (std::vector<double>{0, 10, 25, 0, 0}));
  EXPECT_EQ(play(scenario)["wait"].value, 7);
  EXPECT_DOUBLE_EQ(play(scenario)["utilisation"].value, 306.0 / 350);
}

TEST(Batch, BackfillsAsAPlainSimulationDoesAndKeepsItsPromises) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::vector<Job> jobs = random_jobs(seed);
    EXPECT_EQ(starts_of(play(trace_of(jobs)), jobs.size()), plain_easy(jobs));
    // With exact requests, no later job changes a conservative start.
    for (Job& job : jobs) job.requested = job.runtime;
    std::vector<double> all = starts_of(play(trace_of(jobs), {{"backfilling", "conservative"}}), jobs.size());
    jobs.resize(70);
    all.resize(70);
    EXPECT_EQ(starts_of(play(trace_of(jobs), {{"backfilling", "conservative"}}), jobs.size()), all);
  }
}

TEST(Batch, NeverDelaysAnOrdinaryJobForBestEffort) {
  for (const std::string rule : {"easy", "conservative", "none"}) {
    std::vector<Job> jobs = random_jobs(7);
    jobs[20].runtime = jobs[20].requested = 0;
    const std::vector<double> alone = starts_of(play(trace_of(jobs), {{"backfilling", rule}}), jobs.size());
    const Forecast filled = play(trace_of(jobs), {{"backfilling", rule}, {"best_effort.runtime", "exponential(7)"}},
                                 {.samples = 4, .keep = true});
    EXPECT_EQ(starts_of(filled, jobs.size()), alone);
    EXPECT_NEAR(filled["utilisation"].value + filled["best_effort_done"].value + filled["best_effort_lost"].value, 1,
                0.02);
    for (const Job& job : random_jobs(8)) jobs.push_back({job.submitted, job.size, job.runtime, job.requested, 2});
    const Forecast shared = play(trace_of(jobs), {{"backfilling", rule}, {"best_effort.queue", 2}});
    EXPECT_EQ(starts_of(shared, alone.size()), alone);
    EXPECT_GT(shared["best_effort_lost"].value, 0);
  }
}

TEST(Batch, ReadsTheOdditiesOfRealTraces) {
  const std::string rest = " -1 1 1 1 1 1 -1 -1 -1\r\n";
  const std::string path = saved(".swf", "\uFEFF2 5.5 0 50 2 -1 -1 2 20" + rest + "1 -0.0 0 10 -1 -1 -1 4 -1" + rest +
                                             "\r\n3 6 0 0 0 -1 -1 1 9" + rest + "4 7 0 3 5 -1 -1 5 9" + rest);
  const Forecast found = play("policy = 'batch'\nprocessors = 4\ntrace = '" + path + "'");
  EXPECT_EQ(found["response"].value, (10 + 24.5) / 2);
  EXPECT_EQ(found.solution.warnings.size(), 3);
  EXPECT_TRUE(throws<InputError>([&] { play("policy = 'batch'\ntrace = '" + path + "'"); }, {"how many processors"}));
}

TEST(Batch, IsAnErlangQueueForSingleJobsAndFindsALargeLoadUnstable) {
  const std::string scenario = "policy = 'batch'\nprocessors = 2\nrate = 1.2\nruntime = 'exponential(1)'\njobs = 10000";
  EXPECT_TRUE(estimates(play(scenario)["response"], 1 / (1 - 0.36), 0.02));
  EXPECT_TRUE(throws<Unstable>([&] { play(scenario, {{"rate", 2}}); }, {"load", "is 1"}));
  EXPECT_TRUE(throws<Unstable>([&] { play(scenario + "\nsizes = [2]", {{"processors", 3}}); }, {"grows"}));
}

const std::string sites = R"(policy = "brokering"
rate = 6
sites = [{processors = 4, failure = 0.1}, {processors = 2, speed = 2, failure = 0.3}, {processors = 2}])";

TEST(Batch, TakesItsRateFromTheMeanOfItsArrivalsAndItsSizesFromAList) {
  const std::string text = "policy = 'batch'\nprocessors = 2\nruntime = 1\narrivals = 'fixed(4)'\njobs = 1000";
  EXPECT_NEAR(play(text, {{"sizes", "[2, 2]"}})["utilisation"].value, 0.25, 1e-3);
  EXPECT_TRUE(throws<InputError>([&] { play(text, {{"rate", 1}}); }, {"already given"}));
  EXPECT_TRUE(throws<Unstable>([&] { play(text, {{"runtime", 10}}); }, {"at rate 0.25", "below 0.2"}));
  EXPECT_TRUE(throws<LimitError>([&] { play(text, {}, {.resources = {.memory = 1e4}}); }, {"fewer jobs"}));
}

TEST(Batch, SoonFindsALargeConservativeQueueOverloaded) {
  const std::string text =
      "policy = 'batch'\nbackfilling = 'conservative'\nprocessors = 5\nsizes = [3]\nruntime = 1\nrate = 1.6";
  EXPECT_TRUE(throws<Unstable>([&] { play(text); }, {"still waiting"}));
}

TEST(Stealing, SleepsThroughTheLastLongGrains) {
  const Forecast found = play("policy = 'work-stealing'\nprocessors = 2\nlatency = 1\nwork = 1e15\ngrain = 1e15");
  EXPECT_EQ(found["makespan"].value, 1e15);
  EXPECT_NEAR(found["requests"].value, 5e14, 2);
}

TEST(Chains, AreSpreadInLotsAsOneByOne) {
  const Forecast found = play(
      "policy = 'chains'\nchains = 900\nlength = 2\n"
      "clusters = [{processors = 1, times = [1]}, {processors = 1, times = [2]}]");
  EXPECT_EQ(found["makespan"].value, 1200);
}

TEST(Brokering, MatchesItsClosedFormsInLargeRuns) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  const Forecast local = play(sites, {{"resubmit", "site"}}, {});
  const Forecast global = play(sites, {}, {});
  EXPECT_TRUE(estimates(local["response"], 1.96001, 0.02));
  EXPECT_TRUE(estimates(global["response"], 1.63636, 0.01));
  EXPECT_TRUE(estimates(local["attempts"], 0.4 / 0.9 + 0.4 / 0.7 + 0.2, 0.002));
  EXPECT_TRUE(estimates(global["attempts"], 1 / 0.84, 0.002));
  EXPECT_TRUE(estimates(global["utilisation"], 0.6 / 0.84, 0.002));
  const Forecast single = play("policy = 'brokering'\nrate = 0.5\nsites = [{processors = 1}]", {}, {});
  EXPECT_TRUE(estimates(single["p99"], 2 * std::log(100), 0.03));
}

TEST(Brokering, SaturatesWhereItShouldAndIsTheSameOnAnyThreads) {
  EXPECT_TRUE(throws<Unstable>([] { play(sites, {{"resubmit", "site"}, {"rate", 7}}); }, {"site 2"}));
  EXPECT_TRUE(throws<Unstable>([] { play(sites, {{"rate", 8.4}}); }, {"unstable"}));
  const auto tail = [](int threads) {
    return play(sites, {{"rate", 7}, {"jobs", 3000}}, {.samples = 6, .resources = {.threads = threads}})["p95"];
  };
  EXPECT_EQ(tail(1).value, tail(2).value);
}

TEST(Stealing, StaysWithinItsBoundsOnLargeAmountsOfWork) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  const std::string scenario = "policy = 'work-stealing'\nprocessors = 64\nlatency = 0.5";
  for (const auto& [power, excess] : {std::pair(12, 21.8), std::pair(16, 28.4)}) {
    const Forecast found = play(scenario, {{"work", std::exp2(power)}}, {});
    const double ideal = std::exp2(power - 6);
    EXPECT_NEAR(found["makespan"].value - ideal, excess, 0.7);
    EXPECT_LT(found["p99"].value - ideal, 3.65 * (power + 0.72) + 1);
    EXPECT_NEAR(64 * found["makespan"].value, std::exp2(power) + found["requests"].value, 64);
  }
  for (const std::string victims : {"random", "round-robin", "hierarchical"}) {
    const double makespan = play(scenario, {{"work", 1e6}, {"latency", 20}, {"victims", victims}, {"cluster_size", 8}},
                                 {.samples = 50})["makespan"]
                                .value;
    EXPECT_GT(makespan, 1e6 / 64 + 20 * 2 * 6);
    EXPECT_LT(makespan, 1e6 / 64 + 16.12 * 20 * std::log2(1e6 / 40) + 60) << victims;
  }
}

TEST(Stealing, RunsATreeOfTasksWithinItsBoundBesideTheCentralList) {
  std::string table = "task,time,after\n1,1,\n";
  for (int task = 2; task < 512; ++task) table += fmt::format("{},1,{}\n", task, task / 2);
  const Forecast found =
      play(fmt::format("policy = 'work-stealing'\nprocessors = 16\nsteal_latency = 0.5\nworkflow = '{}'",
                       saved(".csv", table)),
           {}, {.samples = 40, .keep = true});
  EXPECT_EQ(found["central_list"].value, 4 + 31);
  EXPECT_GT(found["makespan"].value, 35);
  EXPECT_LT(found["makespan"].value, 511.0 / 16 + 5.5 * 9 + 1);
  const std::vector<double> starts = starts_of(found, 511, 16);
  for (std::size_t task = 2; task < 512; ++task) EXPECT_GE(starts[task - 1], starts[task / 2 - 1] + 1);
}

const std::string cluster =
    "[[clusters]]\nprocessors = 15\nsmallest = 4\ntimes = [4800, 2900, 2200, 1850, 1600, 1450, 1340, 1260]\n";

TEST(Chains, HaveTheWorkedGroupsAndMakespans) {
  const auto expect = [](double processors, double chains, const std::string& groups, double makespan) {
    const Forecast found = play("policy = 'chains'\nlength = 1800\n" + cluster,
                                {{"chains", chains}, {"clusters.processors", processors}}, {});
    EXPECT_TRUE(found.plan.at(0).ends_with(groups)) << found.plan[0];
    EXPECT_EQ(found["makespan"].value, makespan);
  };
  expect(15, 4, "[8, 7]", 6'177'600);
  expect(53, 10, "[8, 8, 8, 8, 7, 7, 7]", 4'368'000);
  expect(110, 10, "[11, 11, 11, 11, 11, 11, 11, 11, 11, 11]", 2'268'000);
}

TEST(Chains, AreSpreadAsWellAsAnySplitAndPostProcessed) {
  const std::string head = "policy = 'chains'\nlength = 20\n";
  const auto alone = [&](double processors, double chains) {
    return play(head + cluster, {{"chains", chains}, {"clusters.processors", processors}})["makespan"].value;
  };
  double best = infinity;
  for (int small = 1; small < 8; ++small) best = std::min(best, std::max(alone(15, small), alone(40, 8 - small)));
  const auto both = [&](const std::string& spread) {
    return play(head + cluster + cluster,
                {{"chains", 8}, {"clusters.2.processors", 40}, {"spread", spread}})["makespan"]
        .value;
  };
  EXPECT_EQ(both("greedy"), best);
  EXPECT_EQ(both("round-robin"), alone(15, 4));
  const auto with_post = [&](double processors) {
    return play(head + cluster, {{"chains", 1}, {"post", 100}, {"clusters.processors", processors}})["makespan"].value;
  };
  EXPECT_EQ(with_post(12), 20 * 1260 + 100);
  EXPECT_EQ(with_post(11), 20 * 1260 + 200);
}

TEST(Moldable, IsWithinThreeHalvesOfALowerBoundThatIsSound) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    const auto uniform = [&] { return std::generate_canonical<double, 32>(random); };
    const int processors = 2 + static_cast<int>(random() % 11);
    const std::size_t count = 1 + random() % (seed % 2 == 0 ? 3 : 16);
    std::string scenario = fmt::format("policy = 'moldable'\nprocessors = {}\n", processors);
    std::vector<std::vector<double>> tasks(count);
    for (std::vector<double>& times : tasks) {
      times = {1 + 9 * uniform()};
      for (int width = 2; width <= processors; ++width) times.push_back(times.back() * (1 - uniform() / width));
      scenario += fmt::format("[[tasks]]\ntimes = [{}]\n", fmt::join(times, ", "));
    }
    const Forecast found = play(scenario);
    EXPECT_EQ(std::ranges::count(starts_of(found, count, processors), -1), 0) << seed;
    EXPECT_LE(found["makespan"].value, 1.5002 * found["lower_bound"].value) << seed;
    EXPECT_GE(found["makespan"].value, found["lower_bound"].value * (1 - 1e-12)) << seed;
    if (count != 2) continue;
    double optimum = tasks[0].back() + tasks[1].back();
    for (int width = 1; width < processors; ++width)
      optimum = std::min(optimum, std::max(tasks[0][width - 1], tasks[1][processors - width - 1]));
    EXPECT_LE(found["lower_bound"].value, optimum * (1 + 1e-12)) << seed;
  }
}

TEST(Scenario, RefusesAKeyOfTooManyParts) {
  std::string key = "a";
  for (int i = 0; i < 100'000; ++i) key += ".'a,'";
  EXPECT_TRUE(throws<InputError>([&] { play(key + " = 1"); }, {"more than 256 parts"}));
  EXPECT_TRUE(throws<InputError>([&] { play(R"(x = ["""a"b""", {)" + key + " = 1}]"); }, {"more than 256 parts"}));
  std::string observations = "2.5";
  for (int i = 0; i < 1000; ++i) observations += ", 1.5e-1";
  EXPECT_NO_THROW(play("policy = 'brokering'\nrate = 1\njobs = 100\nwork = 'empirical(" + observations +
                       ")'\nsites = [{processors = 9}]"));
}

TEST(Scenario, NamesTheKeyAndTheLineOfAFault) {
  const auto refuses = [](const std::string& text, std::initializer_list<std::string_view> parts) {
    EXPECT_TRUE(throws<InputError>([&] { play(text); }, parts));
  };
  refuses("rate = 1", {"'policy' is missing"});
  refuses("policy = 'brokerng'", {"scenario.toml:1", "'brokering'"});
  refuses("policy = brokering", {"scenario.toml:1", "quotes"});
  refuses(sites + "\nrte = 2", {"scenario.toml:4:1", "'rate'"});
  refuses(sites + "\nwork = 'gamma(cv=1)'", {"scenario.toml:4", "'work' needs a positive mean"});
  refuses("policy = 'brokering'\nrate = 1\n[[sites]]\nprocessors = 2\nfailure = 30",
          {"scenario.toml:5", "'failure'", "from 0 to 1"});
  refuses("policy = 'brokering'\nrate = 1\n[[sites]]\nspeed = 2", {"scenario.toml:3", "'processors' is missing"});
  refuses("policy = 'batch'\ntrace = 'none.swf'", {"scenario.toml:2", "does not exist"});
  refuses("policy = 'moldable'\nprocessors = 2\n[[tasks]]\ntimes = [4, 1]", {"scenario.toml:4", "from 1 to 2"});
}

}  // namespace
}  // namespace peps::test
