// Results at given times, and discrete time, against closed forms.
#include <fmt/format.h>

#include <sstream>

#include "support.hpp"

namespace peps::test {
namespace {

// Machine i fails at rate (i + 1) unit and is mended at rate 2 unit.
Network machines(int count, double unit) {
  return parse(R"(dialect modern; identifiers N = 1; unit = 1; events loc fail ((at + 1) * unit); loc mend (2 * unit);
    network n (continuous) aut M[1..N] stt up to (down) fail stt down to (up) mend
    results down = st M[1] == down; downtime = accumulated(st M[1] == down); failed = reach(st M[1] == down);)")
      .network({{"N", 1.0 * count}, {"unit", unit}});
}

void expect_machines(const Solution& solution, double unit) {
  const double t = solution.time.value() * unit;
  const double down = -std::expm1(-3 * t) / 3;
  EXPECT_TRUE(proves(solution["down"], down, 1e-6, 1e-30)) << t;
  EXPECT_TRUE(proves(solution["downtime"], (t - down) / 3 / unit, 1e-6, 1e-30)) << t;
  EXPECT_TRUE(proves(solution["failed"], -std::expm1(-t), 1e-6, 1e-30)) << t;
}

TEST(Transient, MatchesTheClosedFormAtEveryTimeInOnePass) {
  const std::vector<double> times{2, 0, 0.1, 30, 2, 0.5};
  const std::vector<Solution> solutions = solve_at(machines(6, 1), times);
  for (std::size_t i = 0; i < times.size(); ++i) {
    EXPECT_EQ(solutions.at(i).time, times[i]);
    expect_machines(solutions[i], 1);
  }
  EXPECT_LE(solutions[0].statistics.sweeps,
            1.1 * static_cast<double>(solve_at(machines(6, 1), std::array{30.0})[0].statistics.sweeps));
}

TEST(Transient, CostsTheSameInAnyUnitOfTime) {
  const long sweeps = solve_at(machines(6, 1), std::array{2.0})[0].statistics.sweeps;
  for (const double unit : {0x1p-30, 0x1p30}) {
    const Solution solution = solve_at(machines(6, unit), std::array{2 / unit})[0];
    expect_machines(solution, unit);
    EXPECT_EQ(solution.statistics.sweeps, sweeps);
  }
}

TEST(Transient, StopsOnceTheChainHasMixed) {
  const Solution solution = solve_at(machines(11, 1), std::array{1e12})[0];
  expect_machines(solution, 1);
  EXPECT_LT(solution.statistics.sweeps, 5000);
}

TEST(Transient, DoesNotStopWhileASlowPartStillMoves) {
  const Network network = parse(R"(dialect modern; events loc fast (1.1); loc slow (1e-12);
    network n (continuous) aut F stt a to (b) fast(0.3) stt b to (a) fast aut S stt a to (b) slow stt b to (a) slow
    results moved = st S == b;)")
                              .network();
  for (const Solution& solution : solve_at(network, std::array{1e3, 1e12})) {
    EXPECT_TRUE(proves(solution["moved"], -std::expm1(-2e-12 * solution.time.value()) / 2));
  }
}

TEST(Transient, CoversIntervalsOfTime) {
  const Solution solution = solved(R"(events loc fail (1); loc mend (2); network n (continuous)
    aut M stt up to (down) fail stt down to (up) mend
    results some = reach(st M == down, 1, 1, 2); first = reach(st M == down, st M == up, 1, 2);
            later = reach(st M == down, st M == up, 1); time = accumulated(st M == down, 1, 2);)");
  const double down = -std::expm1(-3) / 3;
  EXPECT_TRUE(proves(solution["some"], 1 - (1 - down) * std::exp(-1)));
  EXPECT_TRUE(proves(solution["first"], std::exp(-1) - std::exp(-2)));
  EXPECT_TRUE(proves(solution["later"], std::exp(-1)));
  EXPECT_TRUE(proves(solution["time"], (1 - (std::exp(-3) - std::exp(-6)) / 3) / 3));
}

TEST(Transient, LosesOnlyTheTimesAtWhichAResultHasNoValue) {
  const Network network =
      gallery("queue.san", {{"K", 1}}, {"wait = mean(st Q) / throughput(serve)", "gap = 1 / throughput(serve)"});
  const std::array times{0.0, 1.0};
  for (const std::vector<Solution>& found : {solve_at(network, times), simulate_at(network, times)}) {
    EXPECT_TRUE(std::isnan(found[0]["wait"].value) && !std::isfinite(found[0]["gap"].value));
    EXPECT_EQ(found[0]["length"].value, 0);
    EXPECT_NEAR(found[1]["wait"].value, 0.5, 1e-6);
    EXPECT_NE(found[1].warnings.at(0).find("'wait' has no value at time 0"), std::string::npos);
  }
  EXPECT_TRUE(throws<InputError>([&] { solve_at(network, std::array{0.0}); }, {"'wait' is undefined at time 0"}));
}

TEST(Transient, ProvesAProbabilityGivenARareEvent) {
  // With arrivals alone, the length is a Poisson variate.
  const auto given = [](int length, std::span<const double> times) {
    const std::string ratio =
        "c = mean(st Q > " + std::to_string(length) + ") / mean(st Q >= " + std::to_string(length) + ")";
    return solve_at(gallery("queue.san", {{"K", 60}, {"mu", 0}}, {ratio}), times, {.tolerance = 1e-9})[0]["c"];
  };
  double beyond = 0;
  for (int k = 40; k > 4; --k) beyond = (1 + beyond) * 0.001 / k;
  const Result found = given(4, std::array{0.001});
  EXPECT_TRUE(proves(found, beyond / (1 + beyond)));
  EXPECT_LT(found.error, 1e-9 * found.value);
  EXPECT_TRUE(throws<LimitError>([&] { given(40, std::array{0.001, 30.0}); }, {"could not be proved at time 0.001"}));
}

TEST(Transient, GivesTheDistribution) {
  const Distribution found = solve_at(machines(1, 1), std::array{0.5}, {.distribution = true})[0].distribution.value();
  EXPECT_NEAR(found.probabilities()[1], -std::expm1(-1.5) / 3, found.error());
  EXPECT_LT(found.error(), 1e-6);
}

std::string slotted(int departure, int arrival, const std::string& phantom = "") {
  return fmt::format(R"(dialect modern; events loc depart (1 / 3) priority {}; loc arrive (1 / 2) priority {};
    network n (discrete) aut Q stt n[0..2] to (++) arrive to (--) depart {}
    results length = st Q; served = throughput(depart); fill = time_to(st Q == 2);)",
                     departure, arrival, phantom);
}

void expect_matrix(const std::string& text, const std::array<double, 9>& sixths) {
  std::stringstream file;
  export_matrix_market(parse(text).network(), file);
  std::string header;
  std::getline(std::getline(file, header), header);
  std::array<double, 9> found{};
  for (std::size_t row = 0, column = 0; file >> row >> column;) file >> found.at(3 * row + column - 4);
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], sixths[i] / 6, 1e-15) << i;
}

TEST(Discrete, OrdersEventsByPriorityAndHonoursPhantomArcs) {
  expect_matrix(slotted(1, 2), {3, 3, 0, 1, 3, 2, 0, 2, 4});
  expect_matrix(slotted(1, 2, "from n[2] to (==) arrive"), {3, 3, 0, 1, 3, 2, 0, 1, 5});
  expect_matrix(slotted(2, 1, "from n[0] to (==) depart"), {4, 2, 0, 1, 3, 2, 0, 2, 4});
}

TEST(Discrete, CountsInSlots) {
  const Solution solution = solved(slotted(1, 2));
  EXPECT_TRUE(proves(solution["length"], 9.0 / 7));
  EXPECT_TRUE(proves(solution["served"], 2.0 / 7));
  EXPECT_TRUE(proves(solution["fill"], 6));
  EXPECT_TRUE(proves(solve_at(parse(slotted(1, 2)).network(), std::array{2.0})[0]["length"], 5.0 / 6));
}

TEST(Discrete, KeepsThePhaseOfAPeriodicChain) {
  const Network ring = parse(
                           "dialect modern; events loc e (1); network n (discrete) aut A stt s[0..6] to (s[(sts + 1) "
                           "mod 7]) e results x = st A;")
                           .network();
  for (const Solution& solution : solve_at(ring, std::array{10.0, 1e12})) {
    EXPECT_TRUE(proves(solution["x"], std::fmod(solution.time.value(), 7)));
  }
  EXPECT_TRUE(throws<InputError>([&] { solve_at(ring, std::array{1.5}); }, {"whole"}));
}

TEST(Discrete, RefusesWhatIsNoProbabilityOrHasNoOrder) {
  const auto with = [](const std::string& events, const std::string& arcs) {
    return "events " + events + " network n (discrete) aut Q stt n[0..2] " + arcs;
  };
  EXPECT_TRUE(refused(slotted(1, 1), {"'depart' and 'arrive'", "the same priority"}));
  EXPECT_TRUE(refused(with("loc a (0.5); loc b (0.5);", "to (++) a to (--) b"), {"no priority"}));
  EXPECT_TRUE(refused(with("loc a (1.5);", "to (++) a"), {"probability of event 'a' is above 1"}));
  EXPECT_TRUE(refused(with("loc a (0.75);", "to (++) a to (n[0]) a"), {"add up to 1.5"}));
  EXPECT_EQ(check(parse(with("loc a (1);", "to (n[1]) a(0.7) a(0.2) to (n[2]) a(0.1)")).network()).transient_states, 1);
}

}  // namespace
}  // namespace peps::test
