// Derivatives against closed forms and against differences of tight solves. Each has a bound that must hold.
#include <fmt/format.h>

#include <random>

#include "support.hpp"

namespace peps::test {
namespace {

Solution differentiated(const Model& model, const Parameters& parameters = {}, const SolveOptions& options = {}) {
  return Study(model, {.sensitivity = true, .options = options}, false).solve(parameters)[0];
}

Model from_gallery(const std::string& name, std::vector<std::string> results = {}) {
  return load(std::string(PEPS_MODELS) + "/" + name, {.results = std::move(results)});
}

testing::AssertionResult has_slope(const Result& result, const std::string& parameter, double truth) {
  if (!result.derivatives.contains(parameter))
    return testing::AssertionFailure() << result.name << " has no derivative for " << parameter;
  return proves(
      {result.name + " by " + parameter, result.derivatives.at(parameter), result.derivative_errors.at(parameter)},
      truth, 1e-6, truth == 0 ? 1e-8 : 0);
}

TEST(Derivatives, MatchClosedForms) {
  const Solution solution =
      differentiated(parse(R"(dialect modern; identifiers N = 5; a = 2; b = 3; idle = 7; twice = 2 * a;
    events loc fail (twice / 2); loc mend (b); network n (continuous) aut M[1..N] stt up to (down) fail stt down to (up) mend
    results down = nb down; cost = b * nb down; first = time_to(nb down > 0); ratio = mean(nb down) / mean(nb up);)"));
  EXPECT_TRUE(has_slope(solution["down"], "a", 5.0 * 3 / 25));
  EXPECT_TRUE(has_slope(solution["down"], "b", -5.0 * 2 / 25));
  EXPECT_TRUE(has_slope(solution["down"], "idle", 0));
  EXPECT_TRUE(has_slope(solution["cost"], "b", 5.0 * 4 / 25));
  EXPECT_TRUE(has_slope(solution["first"], "a", -1.0 / 20));
  EXPECT_TRUE(has_slope(solution["ratio"], "b", -2.0 / 9));
  EXPECT_EQ(solution["down"].derivatives.size(), 3);
}

TEST(Derivatives, PassThroughFactorsThatAreZero) {
  const Solution crowd = differentiated(parse(R"(dialect modern; identifiers d = 0; events loc m (1); syn shock (1);
    network n (continuous) aut P[1..2] stt up to (down) shock(d) to (up) shock(1 - d) stt down to (up) m to (==) shock
    results x = nb down;)"));
  EXPECT_TRUE(has_slope(crowd["x"], "d", 2));
  const Model rewarded({"a.sm", R"(ctmc const double r = 0; module m x : [0..1];
    [go] x = 0 -> r : (x' = 1); [] x = 1 -> 2 : (x' = 0); endmodule rewards [go] true : 3; endrewards)"},
                       {.properties = {{"a.csl", R"("gain": R=? [ S ])"}}});
  EXPECT_TRUE(has_slope(differentiated(rewarded)["gain"], "r", 3));
}

TEST(Derivatives, CoverReducibleChainsAndCopiesThatAParameterTellsApart) {
  const Solution solution = differentiated(parse(R"(dialect modern; identifiers win = 1; a = 2; b = 2;
    events loc w (win); loc l (3); loc fa (a); loc fb (b); loc m (1);
    network n (continuous) aut F stt open to (won) w to (lost) l stt won stt lost
    aut A stt up to (down) fa stt down to (up) m  aut B stt up to (down) fb stt down to (up) m
    results x = st F == won && st A == down;)"));
  EXPECT_LT(solution.solved_states, solution.states);
  EXPECT_TRUE(has_slope(solution["x"], "win", 3.0 / 16 * 2 / 3));
  EXPECT_TRUE(has_slope(solution["x"], "a", 0.25 / 9));
  EXPECT_TRUE(has_slope(solution["x"], "b", 0));
}

// At a load of 1 the length is uniform, and its derivative for the log of the load is its variance.
TEST(Derivatives, HoldOnALongQueue) {
  constexpr double size = 20'000;
  const Solution solution = differentiated(from_gallery("queue.san"), {{"K", size}, {"lambda", 2}, {"mu", 2}});
  EXPECT_TRUE(has_slope(solution["length"], "lambda", size * (size + 2) / 24));
  EXPECT_TRUE(has_slope(solution["length"], "mu", -size * (size + 2) / 24));
}

TEST(Derivatives, KeepTheirDigitsForRareEvents) {
  const Solution solution =
      differentiated(from_gallery("queue.san", {"fill=time_to(st Q == K)"}), {{"K", 300}, {"lambda", 1}, {"mu", 2}});
  // The full queue has the probability (1 - r) r^K, and the mean time to it is mu r^-K / (mu - lambda)^2, all but for
  // r^K.
  const double full = std::ldexp(0.5, -300);
  EXPECT_TRUE(has_slope(solution["full"], "lambda", full * (300 - 1)));
  EXPECT_TRUE(has_slope(solution["fill"], "mu", std::ldexp(2, 300) * (301.0 / 2 - 2)));
}

TEST(Derivatives, AreOneSidedWhereAParameterIsZero) {
  const Solution spare = differentiated(parse(R"(dialect modern; identifiers extra = 0; events loc fail (2e-5 + extra);
    network n (continuous) aut A stt up to (down) fail stt down results life = time_to(st A == down);)"));
  EXPECT_TRUE(has_slope(spare["life"], "extra", -2.5e9));
  const Solution opened = differentiated(parse(R"(dialect modern; identifiers wear = 0; crash = 0;
    events loc w (wear); loc m (4); loc c (crash); loc f (2);
    network n (continuous) aut A stt up to (down) w stt down to (up) m aut J stt runs to (done) f to (lost) c stt done stt lost
    results down = st A == down; lost = reach(st J == lost); finish = time_to(st J == done);)"));
  EXPECT_TRUE(has_slope(opened["down"], "wear", 0.25));
  EXPECT_TRUE(has_slope(opened["lost"], "crash", 0.5));
  EXPECT_FALSE(opened["finish"].derivatives.contains("crash"));  // It jumps to infinity.
}

TEST(Derivatives, FollowTheMeansOfDelays) {
  const Solution solution = differentiated(parse(R"(dialect modern; identifiers m = 2; r = 0.5; k = 3; p = 0.25;
    events loc work after erlang(k=k, mean=m); loc rest after exponential(rate=r); network n (continuous)
    aut A[1..2] stt busy to (idle) work(p) to (busy) work(1 - p) stt idle to (busy) rest
    results busy = nb busy / 2;)"));
  // Busy for m / p = 8, and idle for 1 / r = 2.
  EXPECT_TRUE(has_slope(solution["busy"], "m", 0.02 * 4));
  EXPECT_TRUE(has_slope(solution["busy"], "p", 0.02 * -32));
  EXPECT_TRUE(has_slope(solution["busy"], "r", 0.08 * 4));
  EXPECT_FALSE(solution["busy"].derivatives.contains("k"));
}

TEST(Derivatives, CoverSlotsAndTheirThroughputs) {
  const Solution solution = differentiated(parse(R"(dialect modern; identifiers a = 0.2; b = 0.3;
    events loc rise (a); loc fall (b); network n (discrete) aut A stt off to (on) rise stt on to (off) fall
    results on = st A == on; rises = throughput(rise);)"));
  EXPECT_TRUE(has_slope(solution["on"], "a", 0.3 / 0.25));
  EXPECT_TRUE(has_slope(solution["rises"], "a", 0.09 / 0.25));
  EXPECT_TRUE(has_slope(solution["rises"], "b", 0.04 / 0.25));
}

TEST(Derivatives, CoverResultsAtATime) {
  const std::string model = R"(dialect modern; identifiers a = 1e-9; T = 4; events loc fail (a);
    network n ({}) aut A stt up to (down) fail stt down results lost = reach(st A == down, 1, 0, T); work = accumulated(st A == up, 0, T);)";
  const Solution smooth = differentiated(parse(fmt::format(fmt::runtime(model), "continuous")));
  EXPECT_TRUE(has_slope(smooth["lost"], "a", 4 * std::exp(-4e-9)));
  EXPECT_TRUE(has_slope(smooth["work"], "a", -8 + 64e-9 / 3));
  EXPECT_FALSE(smooth["lost"].derivatives.contains("T"));
  const Solution slotted = differentiated(parse(fmt::format(fmt::runtime(model), "discrete")), {{"a", 0.25}});
  EXPECT_TRUE(has_slope(slotted["lost"], "a", 4 * std::pow(0.75, 3)));
}

TEST(Derivatives, AreLeftOutAtThresholdsAndCorners) {
  const Solution solution = differentiated(from_gallery("resource_sharing.san"));
  for (const Result& result : solution.results) EXPECT_EQ(result.derivatives.size(), 2) << result.name;
  const Model model = parse(R"(dialect modern; identifiers c = 2; events loc in (1); loc out (min(st Q, c));
    network n (continuous) aut Q stt n[0..4] to (++) in to (--) out results length = st Q; soon = quantile(time_to(st Q == 4), 0.5);)");
  EXPECT_TRUE(differentiated(model)["length"].derivatives.empty());
  const Solution between = differentiated(model, {{"c", 2.5}});
  EXPECT_LT(between["length"].derivatives.at("c"), 0);
  EXPECT_TRUE(between["soon"].derivatives.empty());
  EXPECT_NE(between.warnings.at(0).find("'soon'"), std::string::npos);
}

// Richardson's extrapolation of central differences.
void expect_differences(const Model& model, Parameters at, const std::string& name, double value,
                        const Solution& solution) {
  const auto solved = [&](double factor) {
    Parameters near = at;
    near.emplace_back(name, value * factor);
    return solve(model.network(near), {.tolerance = 1e-12}).results;
  };
  const std::array sides{solved(0.998), solved(0.999), solved(1.001), solved(1.002)};
  for (std::size_t i = 0; const Result& result : solution.results) {
    const double slope =
        (8 * (sides[2][i].value - sides[1][i].value) - sides[3][i].value + sides[0][i].value) / (0.012 * value);
    ASSERT_TRUE(result.derivatives.contains(name)) << result.name << " by " << name;
    EXPECT_NEAR(result.derivatives.at(name), slope,
                result.derivative_errors.at(name) + 1e-8 * std::abs(result.value) / value + 1e-8 * std::abs(slope))
        << result.name << " by " << name;
    ++i;
  }
}

TEST(Derivatives, MatchDifferencesThroughEveryFunction) {
  constexpr std::array forms{"a * st Q + b",
                             "a / (b + st Q)",
                             "sqrt(a * st Q) + b",
                             "pow(a + st Q, b)",
                             "pow(st Q, a) + b",
                             "exp(-a * st Q) + log(1 + b)",
                             "log2(a + 2) * log10(b + 10)",
                             "2 + sin(a * st Q) * cos(b)",
                             "atan(a) + tanh(b * st Q) + tan(a / 4)",
                             "abs(a - st Q) + min(a, b, st Q) + max(a, b)",
                             "st Q > a ? b : a + floor(b)"};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto form = [&] { return forms[random() % forms.size()]; };
  for (int round = 0; round < 12; ++round) {
    const std::array drawn{form(), form(), form(), form()};
    const std::string text = fmt::format(R"(dialect modern; identifiers a = 1.3; b = 0.7;
      events loc in ({}); syn out ({}); loc wake (b); loc quit (0.1 * a); network n (continuous)
      aut Q stt n[0..3] to (++) in to (--) out({}) aut P[1..2] stt on to (on) out(b) to (off) out stt off to (on) wake to (off) out
      aut F stt open to (left) quit(st Q == 0) to (right) quit(st Q == 3) stt left stt right
      results plain = ({}) * (st F == left); served = throughput(out); fill = accumulated({}, st Q == 3);
      lost = 1 - reach(st F == left); mixed = sqrt(fill) * a / served; soon = mean(a * st Q, 2); span = accumulated(st Q * b, 1, 3);)",
                                         forms[round % forms.size()], drawn[3], drawn[2], drawn[1], drawn[0]);
    SCOPED_TRACE(text);
    const Model model = parse(text);
    const Solution solution =
        differentiated(model, {}, {.method = round % 2 == 0 ? Method::automatic : Method::bicgstab});
    expect_differences(model, {}, "a", 1.3, solution);
    expect_differences(model, {}, "b", 0.7, solution);
  }
}

TEST(Derivatives, MatchDifferencesOnALargeModel) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  const Model model = from_gallery("line.san");
  for (const double slow : {0.1, 1e-3})
    expect_differences(model, {{"K", 25}}, "slow", slow, differentiated(model, {{"K", 25}, {"slow", slow}}));
}

}  // namespace
}  // namespace peps::test
