// Sweeps that start from their neighbours, derivatives, and tables of points.
#include <fmt/core.h>

#include "peps/skeleton.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

TEST(Sweep, StartsFromItsNeighboursAndProvesTheSameResults) {
  Solver solver;
  long cold = 0;
  long warm = 0;
  for (int point = 0; point < 8; ++point) {
    const Network network = gallery("line.san", {{"K", 20}, {"slow", 0.1 + 0.002 * point}});
    const Solution alone = solve(network);
    const Solution swept = solver.solve(network);
    EXPECT_NEAR(swept["jobs"].value, alone["jobs"].value, swept["jobs"].error + alone["jobs"].error);
    EXPECT_TRUE(proves(swept["lit"], 0.25));
    cold = alone.effort.sweeps;
    warm = swept.effort.sweeps;
  }
  EXPECT_LT(warm, cold / 2);
}

TEST(Sweep, NoticesWhenTheStatesChange) {
  Solver solver;
  for (const auto& [r, mu, states] : {std::tuple(2, 6, 37), {2, 5, 37}, {3, 5, 93}, {3, 0, 93}, {3, 1, 93}}) {
    const Network network = gallery("resource_sharing.san", {{"R", 1.0 * r}, {"mu", 1.0 * mu}});
    const Solution solution = solver.solve(network);
    EXPECT_EQ(solution.states, states);
    EXPECT_TRUE(proves(solution["full"], solve(network)["full"].value));
  }
  EXPECT_THROW(solver.solve(gallery("resource_sharing.san", {{"R", 3}, {"mu", -1}})), InputError);
  EXPECT_EQ(skeleton_of(gallery("resource_sharing.san", {{"lambda", 2}})),
            skeleton_of(gallery("resource_sharing.san")));
  EXPECT_NE(skeleton_of(gallery("resource_sharing.san", {{"R", 3}})), skeleton_of(gallery("resource_sharing.san")));
}

Solution differentiated(const Model& model, const Parameters& parameters = {}) {
  return Study(model, {.sensitivity = true}, false).solve(parameters)[0];
}

TEST(Derivatives, MatchClosedForms) {
  const Solution solution =
      differentiated(parse(R"(dialect modern; identifiers N = 5; a = 2; b = 3; idle = 7; twice = 2 * a;
    events loc fail (twice / 2); loc mend (b); network n (continuous) aut M[1..N] stt up to (down) fail stt down to (up) mend
    results down = nb down; cost = b * nb down; first = time_to(nb down > 0); ratio = mean(nb down) / mean(nb up);)"));
  const auto expect = [&](const char* result, const char* parameter, double slope) {
    EXPECT_NEAR(solution[result].derivatives.at(parameter), slope, 1e-8) << result << ' ' << parameter;
  };
  expect("down", "a", 5.0 * 3 / 25);
  expect("down", "b", -5.0 * 2 / 25);
  expect("down", "idle", 0);
  expect("cost", "b", 5.0 * 4 / 25);
  expect("first", "a", -1.0 / 20);
  expect("ratio", "b", -2.0 / 9);
  EXPECT_EQ(solution["down"].derivatives.size(), 3);
}

TEST(Derivatives, CoverReducibleChainsAndCopiesThatAParameterTellsApart) {
  const Solution solution = differentiated(parse(R"(dialect modern; identifiers win = 1; a = 2; b = 2;
    events loc w (win); loc l (3); loc fa (a); loc fb (b); loc m (1);
    network n (continuous) aut F stt open to (won) w to (lost) l stt won stt lost
    aut A stt up to (down) fa stt down to (up) m  aut B stt up to (down) fb stt down to (up) m
    results x = st F == won && st A == down;)"));
  EXPECT_LT(solution.solved_states, solution.states);
  EXPECT_NEAR(solution["x"].derivatives.at("win"), 3.0 / 16 * 2 / 3, 1e-8);
  EXPECT_NEAR(solution["x"].derivatives.at("a"), 0.25 / 9, 1e-8);
  EXPECT_NEAR(solution["x"].derivatives.at("b"), 0, 1e-8);
}

TEST(Derivatives, MatchCentralDifferencesOnALargeModel) {
  const Model model = load(std::string(PEPS_MODELS) + "/line.san");
  for (const double slow : {0.1, 1e-3}) {
    const auto jobs = [&](double at) {
      return solve(model.network({{"K", 25}, {"slow", at}}), {.tolerance = 1e-11})["jobs"].value;
    };
    const double difference = (jobs(slow * 1.001) - jobs(slow * 0.999)) / (0.002 * slow);
    const Solution solution = differentiated(model, {{"K", 25}, {"slow", slow}});
    EXPECT_NEAR(solution["jobs"].derivatives.at("slow") / difference, 1, 1e-5);
    EXPECT_NEAR(solution["lit"].derivatives.at("slow") * slow, 0, 1e-7);
  }
}

TEST(Derivatives, LeaveOutThresholds) {
  const Solution solution = differentiated(load(std::string(PEPS_MODELS) + "/resource_sharing.san"));
  for (const Result& result : solution.results) EXPECT_EQ(result.derivatives.size(), 2) << result.name;
}

std::string points(const std::string& csv) {
  Grid grid;
  add_points(grid, {"points.csv", csv}, std::vector<std::string>{"N", "mu", "k", "K", "nodes"});
  std::string listed;
  for (std::size_t i = 0; i < grid.size(); ++i) {
    for (const Parameter& parameter : grid[i]) listed += fmt::format("{}={} ", parameter.name, parameter.text());
  }
  return listed;
}

TEST(Points, AreReadAsSpreadsheetsSaveThem) {
  for (const char* csv :
       {"N,mu\n2,0.5\n3,1.25\n", "\uFEFFN;mu\r\n2;0,5\r\n3;1,25", "Essai de février\n\nn\tMU\n2\t0.5\n\t\n3\t1,25\n",
        "Runs,,\n,\"N\", mu\n,2,\"0,5\"\n,,\n,3,1.250\n", "sep=;\nN;mu;\n+2;5E-1;\n3;1.25;\n"}) {
    EXPECT_EQ(points(csv), "N=2 mu=0.5 N=3 mu=1.25 ") << csv;
  }
  EXPECT_EQ(points("mu\n0,5\n1/3\n"), "mu=0.5 mu=1/3 ");
  for (const std::string cell : {"1 + nb busy", "at+1", "%Q+1", "min (N, 3)"})
    EXPECT_EQ(points("mu;N\n" + cell + ";1"), "mu=" + cell + " N=1 ");
  EXPECT_EQ(points("mu,Remarks\nsqrt(N) + 1e-3,as built\n2,\n"), "mu=sqrt(N) + 1e-3 mu=2 ");
}

TEST(Points, NameWhatIsWrong) {
  const auto refuses = [](const std::string& csv, std::initializer_list<std::string_view> parts) {
    return throws<InputError>([&] { points(csv); }, parts);
  };
  EXPECT_TRUE(refuses("Title\nN,muu\n1,2\n", {"points.csv:2:", "'muu'", "did you mean 'mu'?"}));
  EXPECT_TRUE(refuses("N,mu\n1,\n", {":2:", "no value for 'mu'"}));
  EXPECT_TRUE(refuses("N,mu\n1,0,5\n", {":2:", "more values"}));
  EXPECT_TRUE(refuses("N;mu\n1.000;2\n", {"'1.000'", "thousands"}));
  EXPECT_TRUE(refuses("N,mu\n\"1,000\",2\n", {"'1,000'", "thousands"}));
  for (const std::string cell : {"n/a", "-", "#DIV/0!", "3 ms"})
    EXPECT_TRUE(refuses("N,mu\n1,2\n1," + cell, {"points.csv:3:", cell, "under 'mu' is not a number"}));
  EXPECT_TRUE(refuses("N,notes\n1,2\n", {"did you mean 'nodes'?"}));
  EXPECT_TRUE(refuses("N,N\n1,2\n", {"twice"}));
  EXPECT_TRUE(refuses("1,2\n", {"expected a header"}));
}

}  // namespace
}  // namespace peps::test
