// Arrays, aggregates, delays, percentiles and open ranges, against closed forms.
#include <fmt/format.h>

#include "peps/rewrite/phases.hpp"
#include "statistics.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

Network modern(const std::string& text, const Parameters& parameters = {}) {
  return parse("dialect modern; " + text).network(parameters);
}

// At load 0.5.
Network queue_with(const std::string& law, const std::string& results = "length = st Q;") {
  return modern("events loc arrive (0.5); loc serve after " + law +
                "; network q (continuous) aut Q stt n[0..200] open to (++) arrive to (--) serve results " + results);
}

double pollaczek_khinchine(double squared_cv) { return 0.5 + 0.25 * (1 + squared_cv); }

TEST(Arrays, GiveEntriesAndLumpEqualOnes) {
  const std::string text = R"(identifiers wear = {1, 3, 1, 3, 1}; D = [0..size(wear) - 1];
      events loc fail (wear[at]); loc mend (1); network m (continuous) aut M[D] stt up to (down) fail stt down to (up) mend
      results working = nb up; entry = wear[st M[0]]; total = sum(i in D: wear[i]);)";
  const Solution solution = solve(modern(text));
  EXPECT_TRUE(proves(solution["working"], 2));
  EXPECT_TRUE(proves(solution["entry"], 2));
  EXPECT_EQ(solution["total"].value, 9);
  EXPECT_EQ(solution.solved_states, 12);
  EXPECT_TRUE(proves(solve(modern(text, {{"wear", "{4, 1 / 4}"}}))["working"], 1));
  EXPECT_TRUE(throws<InputError>([&] { modern(text, {{"D", "[0..5]"}}); }, {"no wear[5]"}));
  EXPECT_TRUE(throws<InputError>([&] { modern(text, {{"wear", 2}}); }, {"array"}));
}

TEST(Aggregates, NestAndKeepTheirIndicesApart) {
  const Solution solution = solve(modern(R"(identifiers i = 100; outer = i + 1;
      events loc e (1); network n (continuous) aut A stt s to (s) e
      results a = sum(i in 1..3: sum(j in [1..i]: i * j)); b = max(i in [1, 5]: outer + i); c = product(i in 1..4: i) + count(i in [1..0]: 1);
              d = all(i in 1..3: any(j in 1..3: j == i)) + min(k in 2..3: count(i in 1..9: i mod k));)"));
  for (const auto& [name, truth] : std::map<std::string, double>{{"a", 25}, {"b", 106}, {"c", 24}, {"d", 6}})
    EXPECT_EQ(solution[name].value, truth) << name;
}

TEST(Aggregates, MatchASumWrittenOutAndStayLumpable) {
  const Solution written = solve(modern(R"(events
      loc arrive (0.8 * ((st S[0] >= sts) + (st S[1] >= sts) + (st S[2] >= sts) + (st S[0] > sts) + (st S[1] > sts) + (st S[2] > sts)) / 3);
      loc serve (1); network n (continuous) aut S[0..2] stt n[0..6] to (++) arrive to (--) serve results jobs = st S[0];)"),
                                 {.lumping = false});
  const Solution counted = solve(gallery("two_choices.san", {{"N", 3}}));
  EXPECT_NEAR(counted["jobs"].value, written["jobs"].value, 2e-6);
  EXPECT_EQ(counted.solved_states, 84);
  double limit = 0;  // For very many servers.
  for (int k = 1; k <= 6; ++k) limit += std::pow(0.8, std::exp2(k) - 1);
  EXPECT_NEAR(simulate(gallery("two_choices.san", {{"N", 300}}), {.samples = 8, .precision = 0.02})["jobs"].value,
              limit, 0.04);
}

TEST(Delays, GiveThePollaczekKhinchineMeanInLargeRuns) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  for (const auto& [law, squared_cv] : std::map<std::string, double>{
           {"erlang(k=4, mean=1)", 0.25}, {"exponential(1)", 1}, {"hyperexponential(cv=2, mean=1)", 4}}) {
    const Network network = queue_with(law, "length = st Q; flow = throughput(serve);");
    EXPECT_TRUE(proves(solve(network)["length"], pollaczek_khinchine(squared_cv))) << law;
    EXPECT_TRUE(proves(solve(network)["flow"], 0.5)) << law;
    EXPECT_TRUE(estimates(sample(network, {.samples = 2000})["length"], pollaczek_khinchine(squared_cv), 0.1)) << law;
  }
  for (const auto& [law, squared_cv] :
       std::map<std::string, double>{{"1", 0}, {"erlang(k=4, mean=1)", 0.25}, {"lognormal(cv=1.5, mean=1)", 2.25}}) {
    const Solution found =
        simulate(queue_with(law, "length = st Q; response = mean(sojourn(arrive, serve)); flow = throughput(serve);"));
    EXPECT_TRUE(estimates(found["length"], pollaczek_khinchine(squared_cv), 0.011)) << law;
    EXPECT_TRUE(estimates(found["response"], 2 * pollaczek_khinchine(squared_cv), 0.011)) << law;
    EXPECT_TRUE(estimates(found["flow"], 0.5, 0.011)) << law;
  }
}

TEST(Delays, AreFittedOnlyWhenAskedAndThenHaveNoBound) {
  EXPECT_TRUE(throws<LimitError>([] { solve(queue_with("fixed(1)")); }, {"simulate", "--phases"}));
  const Result fixed = solve(queue_with("fixed(1)"), {.phases = 10})["length"];
  EXPECT_NEAR(fixed.value, pollaczek_khinchine(0.1), 1e-6);
  EXPECT_NEAR(fixed.change.value(), -0.25 * 0.05, 1e-6);
  EXPECT_TRUE(std::isnan(fixed.error));
  EXPECT_NEAR(solve(queue_with("lognormal(cv=1.5, mean=1)"), {.phases = 16})["length"].value, pollaczek_khinchine(2.25),
              1e-4);
  for (const std::string law : {"lognormal(cv=1, mean=2)", "uniform(1, 3)", "gamma(cv=2, mean=2)"}) {
    const Network network =
        modern("events loc end after " + law +
               "; network n (continuous) aut A stt on to (off) end stt off results p = reach(st A == off, 1, 0, 2.5);");
    const auto miss = [&](int phases) {
      return std::abs(solve(network, {.phases = phases})["p"].value - parse_law(law).shape.cdf(1.25));
    };
    EXPECT_LT(miss(512), std::min(0.01, miss(4))) << law;
  }
}

// Work W and a checkpoint C start again after each failure, and so does the recovery R. No failure strikes in the
// downtime D.
TEST(Delays, GiveTheCostOfCheckpointingInLargeRuns) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  const Network network =
      modern(R"(events loc work after 3; loc save after 0.5; loc recover after 1; loc wait after 2; loc fail (0.2);
      network n (continuous) aut Job stt working to (saving) work to (down) fail   stt saving to (working) save to (down) fail
                                     stt down to (recovering) wait   stt recovering to (working) recover to (down) fail
      results period = 1 / throughput(save);)");
  EXPECT_TRUE(estimates(simulate(network, {.precision = 0.002})["period"],
                        std::exp(0.2) * (5 + 2) * std::expm1(0.2 * 3.5), 0.002));
}

// The delay needs a whole spell of the switch, and succeeds in one with probability q.
TEST(Delays, StartAfreshWhenAnotherAutomatonDisablesThem) {
  const Network network = modern(R"(events loc flip (1); loc end after erlang(k=3, mean=1);
      network n (continuous) aut Switch stt on to (off) flip stt off to (on) flip
      aut A stt waiting to (lucky) end(3 * (st Switch == on)) to (plain) end(st Switch == on) stt lucky stt plain
      results time = time_to(st A != waiting); luck = reach(st A == lucky);)");
  const double q = std::pow(0.75, 3);
  EXPECT_TRUE(proves(solve(network)["time"], 2 * (1 - q) / q));
  EXPECT_TRUE(proves(solve(network)["luck"], 0.75));
  const Solution found = simulate_at(modern(R"(events loc flip (1); loc end after erlang(k=3, mean=1);
      network n (continuous) aut Switch stt on to (off) flip stt off to (on) flip aut A stt waiting to (over) end(st Switch == on) stt over
      results time = time_to(st A == over); ends = accumulated(throughput(end));)"),
                                     std::array{100.0}, {.samples = 40'000})[0];
  EXPECT_TRUE(estimates(found["time"], 2 * (1 - q) / q, 0.02));
  EXPECT_EQ(found["ends"].value, 1);
}

TEST(Delays, KeepReplicasLumpableAndAgreeWithLargeSimulations) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  for (const std::string events : {"loc mend after erlang(k=3, mean=0.5); loc quit (0.5);",
                                   "loc mend after erlang(k=2, mean=0.5); loc quit after erlang(k=2, mean=1);"}) {
    for (const std::string guard : {"1", "st Shop == open", "nb down < 3"}) {
      const Network network = modern(fmt::format(R"(
          events loc fail after hyperexponential(cv=2, mean=1); syn lease[0..2] after erlang(k=2, mean=1); loc turn (1); {}
          initial = nb up == 3 && st Shop == open; network n (continuous)
          aut M[0..2] stt up to (down) fail stt down to (up) mend({}) to (gone) quit stt gone to (up) lease[at]
          aut Shop stt open to (shut) turn lease[0..2] stt shut to (open) turn
          results working = nb up; first = st M[0] == down; mended = throughput(mend);)",
                                                 events, guard));
      SCOPED_TRACE(events + guard);
      const Solution lumped = solve(network);
      const Solution simulated = simulate(network);
      for (const Result& whole : solve(network, {.lumping = false}).results) {
        EXPECT_NEAR(lumped[whole.name].value, whole.value, 2e-6 * whole.value);
        EXPECT_TRUE(estimates(simulated[whole.name], whole.value, 0.011));
      }
      EXPECT_LT(lumped.solved_states, lumped.states / 3);
    }
  }
}

TEST(Percentiles, OfAPassageAreProvedAndSimulated) {
  const std::string text =
      R"(events loc end (2); loc miss (1); network n (continuous) aut A stt on to (off) end to (lost) miss stt off stt lost
      results early = quantile(time_to(st A != on), 1e-9); late = quantile(time_to(st A != on), 0.999); some = quantile(time_to(st A == off), 0.5);
              never = quantile(time_to(st A == off), 0.7); at_once = quantile(time_to(st A == on), 0.5);)";
  const Solution solution = solve(modern(text));
  EXPECT_TRUE(proves(solution["early"], -std::log1p(-1e-9) / 3));
  EXPECT_TRUE(proves(solution["late"], std::log(1000) / 3));
  EXPECT_TRUE(proves(solution["some"], std::log(4) / 3));
  EXPECT_EQ(solution["never"].value, infinity);
  EXPECT_EQ(solution["at_once"].value, 0);
  Network network = modern(text);
  EXPECT_TRUE(throws<LimitError>([&] { simulate(network); }, {"'early'", "more samples"}));
  network.queries.erase(network.queries.begin());
  for (const Result& found : simulate(network, {.samples = 100'000}).results)
    EXPECT_TRUE(estimates(found, solution[found.name].value));
  const Network slotted = modern(
      "events loc end (0.1); network n (discrete) aut A stt on to (off) end stt off results t = quantile(time_to(st A "
      "== off), 0.99);");
  EXPECT_EQ(solve(slotted)["t"].value, 44);
}

TEST(Percentiles, OfResponseTimeCoverThoseOfMM1OverALargeNumberOfSeeds) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  const Network network = modern(
      R"(events loc arrive (0.7); loc serve (1); network q (continuous) aut Q stt n[0..200] to (++) arrive to (--) serve
      results p50 = quantile(sojourn(arrive, serve), 0.5); p99 = quantile(sojourn(arrive, serve), 0.99); usual = mean(sojourn(arrive, serve));)");
  const std::map<std::string, double> truths{
      {"p50", std::log(2) / 0.3}, {"p99", std::log(100) / 0.3}, {"usual", 1 / 0.3}};
  std::map<std::string, int> covered;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    for (const Result& found : simulate(network, {.precision = 0.08, .seed = seed}).results)
      covered[found.name] += std::abs(found.value - truths.at(found.name)) <= found.error ? 1 : 0;
  }
  for (const auto& [name, count] : covered) EXPECT_GE(count, 89) << name;
  for (const Result& found : simulate(network).results) EXPECT_TRUE(estimates(found, truths.at(found.name), 0.011));
  EXPECT_TRUE(throws<LimitError>([&] { solve(network); }, {"simulate"}));
  EXPECT_TRUE(throws<InputError>([] { simulate(queue_with("1", "t = mean(sojourn(serve, arrive));")); }, {"matched"}));
}

TEST(Percentiles, OfResponseTimeSurviveLumping) {
  const Solution found =
      simulate(gallery("two_choices.san", {}, {"response = mean(sojourn(arrive, serve))"}), {.precision = 0.03});
  EXPECT_TRUE(estimates(found["response"], solve(gallery("two_choices.san"))["wait"].value));
}

TEST(OpenRanges, WithholdAnAnswerThatDependsOnThem) {
  const auto queue = [](int capacity) {
    return modern(
        fmt::format("events loc come (1); loc go (2); network q (continuous) aut Q stt n[0..{}] open to (++) come to "
                    "(--) go results l = st Q;",
                    capacity));
  };
  EXPECT_NEAR(solve(queue(19))["boundary(Q)"].value, 1 / (std::exp2(20) - 1), 1e-12);
  EXPECT_TRUE(throws<LimitError>([&] { solve(queue(18)); }, {"n[0..18] of Q", "widen"}));
  EXPECT_NO_THROW(solve(queue(18), {.tolerance = 1e-5}));
  EXPECT_NO_THROW(solve_at(queue(5), std::array{0.1}));
  EXPECT_TRUE(throws<LimitError>([&] { solve_at(queue(5), std::array{0.1, 5.0}); }, {"at time 5"}));
  EXPECT_TRUE(throws<LimitError>([&] { sample(queue(5)); }, {"of Q"}));
  EXPECT_TRUE(throws<LimitError>([&] { simulate(queue(5)); }, {"of Q"}));
  EXPECT_EQ(simulate(queue(60))["boundary(Q)"].value, 0);
}

TEST(Realism, KeepsItsWordsFreeForNames) {
  EXPECT_TRUE(proves(solved(R"(identifiers after = 2; in = 1; count = 3; events loc open after; loc size in;
      network n (continuous) aut A stt quantile to (sojourn) open stt sojourn to (quantile) size results r = count * st A;)")
                         ["r"],
                     2));
}

}  // namespace
}  // namespace peps::test
