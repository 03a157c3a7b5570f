// Perfect samples have the solver's distribution, whichever set bounds them.
#include <map>

#include "random_network.hpp"
#include "sim/random/random.hpp"
#include "statistics.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

constexpr double least_fit = 1e-4;
constexpr std::uint64_t samples = 20'000;

double fit_to_solver(const Network& network, const Solution& sampled, bool lumping = true) {
  const Distribution truth = solve(network, {.distribution = true, .lumping = lumping}).distribution.value();
  const Draws& draws = sampled.sampling.value().draws.value();
  std::map<State, std::size_t> index;
  for (std::size_t i = 0; i < truth.probabilities().size(); ++i) index[truth.state(i)] = i;
  std::vector<double> counts(index.size());
  for (auto state = draws.states.begin(); state != draws.states.end(); state += std::ssize(draws.automata))
    ++counts[index.at({state, state + std::ssize(draws.automata)})];
  return fit(counts, truth.probabilities());
}

void expect_exact(const Network& network, std::string_view bounding = {}, std::uint64_t count = samples) {
  const Solution sampled = sample(network, {.samples = count, .keep = true});
  EXPECT_GT(fit_to_solver(network, sampled), least_fit) << network.name;
  EXPECT_TRUE(bounding.empty() || sampled.statistics.methods[0] == bounding)
      << network.name << ": " << sampled.statistics.methods[0];
}

Network modern_network(const std::string& text) { return parse("dialect modern; " + text).network(); }

// The known answer that Threefry's authors publish for 13 rounds.
TEST(Random, IsThreefry) {
  EXPECT_EQ(words_at({0, Purpose{}}, 0, 0), (Words{0x531c7e4f, 0x39491ee5, 0x2c855a92, 0x3d6abf9a}));
}

TEST(Random, IsTheSameInLanesAndAlone) {
  const Key key{0x123456789, Purpose::path, 7};
  std::array<std::uint64_t, WordBlock::lanes> numbers{};
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = i * i << 28U;
  WordBlock by_sample{};
  WordBlock by_step{};
  by_sample.fill(key, numbers.data(), 5);
  by_step.fill(key, 5, UINT32_MAX - 9ULL);
  for (std::size_t lane = 0; lane < WordBlock::lanes; ++lane) {
    for (std::size_t i = 0; i < 4; ++i) {
      EXPECT_EQ(by_sample.words[i][lane], words_at(key, numbers[lane], 5)[i]);
      EXPECT_EQ(by_step.words[i][lane], words_at(key, 5, UINT32_MAX - 9ULL + lane)[i]);
    }
  }
}

// On M/M/1/2: where forward trajectories meet, redrawing at each doubling, and giving up after 2 and after 4 steps.
TEST(Sample, IsTestedTightlyEnoughToRejectTheKnownBiases) {
  const std::vector truth{4.0 / 7, 2.0 / 7, 1.0 / 7};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const std::vector<double>& law :
       {truth, {0.7619, 0, 0.2381}, {0.7110, 0.1112, 0.1778}, {0.8, 0, 0.2}, {0.6027, 0.2466, 0.1507}}) {
    std::discrete_distribution<std::size_t> draw(law.begin(), law.end());
    std::vector<double> counts(3);
    for (std::uint64_t i = 0; i < samples; ++i) ++counts[draw(random)];
    EXPECT_EQ(fit(counts, truth) > least_fit, law == truth);
  }
  expect_exact(gallery("queue.san", {{"K", 2}}), "envelope");
}

TEST(Sample, IsExactOnLargeMonotoneAndFunctionalModels) {
  expect_exact(gallery("long_line.san", {{"M", 3}, {"K", 5}}), "envelope");
  expect_exact(gallery("queue.san", {{"K", 100}, {"mu", 1.5}}), "envelope");
  expect_exact(gallery("line.san", {{"K", 3}}));
  expect_exact(gallery("mutex.san", {{"N", 7}, {"R", 2}}));
  expect_exact(gallery("philosophers.san", {{"N", 5}}));
}

TEST(Sample, IsExactOnLargeClosedAndLumpedModels) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  expect_exact(gallery("closed_ring.san", {{"M", 5}, {"N", 12}}), "conservation");
  expect_exact(gallery("central_server.san", {{"N", 6}}));
  expect_exact(gallery("resource_sharing.san"));
  expect_exact(gallery("repair.sm"));
}

TEST(Sample, IsExactWhereBoxesStallOrEventsOnlyPermute) {
  expect_exact(modern_network(R"(events loc come (1.5); loc go (1); network batches (continuous)
      aut Q stt n[0..6] to (+2) come to (-3) go)"),
               "splitting");
  expect_exact(
      modern_network("events loc turn (1); network ring (continuous) aut A stt s[0..6] to (s[(sts + 1) mod 7]) turn"));
  expect_exact(modern_network(R"(events syn swap (1); initial = st A == 0 && st B == 1; network exchange (continuous)
      aut A stt s[0..1] to (s[st B]) swap   aut B stt s[0..1] to (s[st A]) swap)"),
               "lazy states");
}

TEST(Sample, IsExactInDiscreteTime) {
  const std::string queue = "network slotted (discrete) aut Q stt n[0..6] to (++) arrive to (--) depart";
  expect_exact(modern_network("events loc depart (0.5) priority 1; loc arrive (0.3) priority 2; " + queue +
                              " from n[6] to (==) arrive"));
  expect_exact(modern_network("events loc depart (0.5) priority 2; loc arrive (0.3) priority 1; " + queue));
  expect_exact(
      modern_network("events loc turn (1); network periodic (discrete) aut A stt s[0..2] to (s[(sts + 1) mod 3]) turn"),
      "lazy states");
}

TEST(Sample, IsExactOnLargeNumbersOfRandomNetworks) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  std::map<std::string, int> used;
  for (unsigned seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const RandomNetwork random(seed, {.most_automata = seed % 3 == 0 ? 3 : 4, .spread = 1, .discrete = seed % 3 == 0});
    if (check(random.network).closed_classes > 1) {
      EXPECT_TRUE(throws<LimitError>([&] { sample(random.network); }, {"closed classes"}));
      continue;
    }
    const Solution sampled =
        sample(random.network, {.samples = random.network.discrete ? 300 : 1000, .seed = seed, .keep = true});
    EXPECT_GT(fit_to_solver(random.network, sampled), least_fit);
    ++used[sampled.statistics.methods[0]];
  }
  EXPECT_GT(used["envelope"], 15);
  EXPECT_GT(used["splitting"], 15);
}

TEST(Sample, DependsOnNothingButTheSeed) {
  for (const Network& network : {gallery("line.san", {{"K", 2}}), gallery("mutex.san", {{"N", 5}})}) {
    const auto states = [&](std::uint64_t count, std::uint64_t seed, int threads) {
      return sample(network, {.samples = count, .seed = seed, .keep = true, .resources = {.threads = threads}})
          .sampling.value()
          .draws.value()
          .states;
    };
    std::vector<int> many = states(2100, 3, 1);
    EXPECT_EQ(many, states(2100, 3, 2));
    EXPECT_NE(many, states(2100, 4, 2));
    many.resize(10 * network.automata.size());  // Too few for lanes.
    EXPECT_EQ(many, states(10, 3, 2));
    // Nor on whether it stops once its results are known.
    EXPECT_EQ(sample(network, {.samples = 500}).results[0].value,
              sample(network, {.samples = 500, .keep = true}).results[0].value);
  }
}

TEST(Sample, CoversTheTruthOverALargeNumberOfSeeds) {
  const Network network =
      gallery("queue.san", {{"K", 6}}, {"idle = st Q == 0", "wait = mean(st Q) / throughput(serve)"});
  const Solution truth = solve(network);
  std::map<std::string, int> covered;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    for (const Result& result : sample(network, {.samples = 500, .seed = seed}).results)
      covered[result.name] += std::abs(result.value - truth[result.name].value) <= result.error ? 1 : 0;
  }
  for (const auto& [name, count] : covered) {
    std::cout << name << ": " << count << '\n';
    EXPECT_GE(count, 935) << name;
    EXPECT_LE(count, name == "full" ? 995 : 975) << name;  // It is hit four times in a run.
  }
}

TEST(Sample, GivesAnEventThatWasNeverSeenWilsonsInterval) {
  const Result full = sample(gallery("queue.san", {{"K", 40}}), {.samples = 1000})["full"];
  EXPECT_EQ(full.value, 0);
  EXPECT_NEAR(full.error, 3.84e-3, 1e-5);
}

TEST(Sample, GoesOnToAPrecision) {
  const Solution solution = sample(gallery("queue.san", {{"K", 2}}), {.precision = 0.02});
  EXPECT_TRUE(estimates(solution["full"], 1.0 / 7, 0.021));
  EXPECT_LT(solution.sampling.value().samples, 120'000);
}

TEST(Sample, AgreesWithMeanValueAnalysisOnALargeClosedNetwork) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  std::vector<double> lengths(10);
  double flow = 0;
  for (int jobs = 1; jobs <= 100; ++jobs) {
    double cycle = 0;
    for (std::size_t i = 0; i < lengths.size(); ++i)
      cycle += lengths[i] = (1 + lengths[i]) / (1 + 0.02 * static_cast<double>(i));
    flow = jobs / cycle;
    for (double& length : lengths) length *= flow;
  }
  const Solution solution = sample(gallery("closed_ring.san"), {.samples = 1000});
  EXPECT_TRUE(estimates(solution["slowest"], lengths.front(), 0.06));
  EXPECT_TRUE(estimates(solution["fastest"], lengths.back(), 0.1));
  EXPECT_TRUE(estimates(solution["flow"], flow));
}

TEST(Sample, NeedsNoStateSpaceForALargeNumberOfAutomata) {
  const auto switches = [](const std::string& rate) {
    return modern_network("events loc up (" + rate + R"(); loc down (1); network n (continuous)
        aut A[1..2100] stt off to (on) up stt on to (off) down results first = st A[1];)");
  };
  const Solution solution = sample(switches("1 + at / 2100"), {.samples = 400});
  EXPECT_TRUE(std::isnan(solution.states));
  EXPECT_TRUE(estimates(solution["first"], 0.5, 0.11));
  EXPECT_TRUE(throws<InputError>([&] { sample(switches("at - 2")); }, {"negative"}));
}

TEST(Sample, RefusesWhatItCannotAnswerAndStopsWhenAsked) {
  EXPECT_TRUE(throws<InputError>([] { sample(gallery("queue.san", {}, {"t = time_to(st Q == 2)"})); }, {"simulate"}));
  EXPECT_TRUE(throws<InputError>([] { sample(gallery("queue.san", {}, {"r = 1 / st Q"})); }, {"infinite", "Q=n[0]"}));
  EXPECT_TRUE(throws<InputError>([] { sample(gallery("queue.san"), {.samples = 1}); }, {"samples"}));
  EXPECT_TRUE(throws<LimitError>([] { solve(gallery("long_line.san")); }, {"peps sample"}));
  const ProgressHook stop = [](const Progress& progress) { return !(progress.fraction > 0.1); };
  EXPECT_THROW(sample(gallery("queue.san"), {.samples = 1'000'000, .resources = {.progress = stop}}), Interrupted);
}

}  // namespace
}  // namespace peps::test
