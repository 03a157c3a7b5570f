// Sweeps that start from their neighbours, and tables of points.
#include <fmt/format.h>

#include "peps/model/skeleton.hpp"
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
    cold = alone.statistics.sweeps;
    warm = swept.statistics.sweeps;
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

TEST(Study, OfAWorkflowHasARowForEachScheduler) {
  const auto workflow = std::make_shared<const Workflow>(parse_workflow({"a.csv", "task,duration\na,2\nb,2\nc,2"}));
  Study study(workflow, {.contenders = {{"heft"}, {"dynamic"}}});
  const std::vector<Row> rows = study.rows({{"processors", 2}, {"deadline", 3}});
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[1].solution["mean"].value, 4);
  EXPECT_EQ(rows[1].solution["on_time"].value, 0);
  EXPECT_TRUE(rows[1].makespan->is_dynamic);
  EXPECT_EQ(study.rows({{"processors", 0}})[0].status, Status::bad_input);
  EXPECT_TRUE(throws<InputError>([&] { study.check({{"procesors", 2}}); }, {"'processors'"}));
}

TEST(Results, SayWhichKindTheyAre) {
  const Network queue = gallery("queue.san");
  EXPECT_EQ(solve(queue).results[0].kind, Result::Kind::proved);
  EXPECT_EQ(sample(queue, {.samples = 100}).results[0].kind, Result::Kind::interval);
  const Workflow workflow = parse_workflow({"a.csv", "task,duration\na,exponential(2)\nb,exponential(2)"});
  EXPECT_EQ(makespan(workflow, {.method = "exact"})["mean"].kind, Result::Kind::proved);
  EXPECT_EQ(makespan(workflow, {.method = "sculli"})["mean"].kind, Result::Kind::estimate);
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
  EXPECT_TRUE(refuses("N,mu\n1,2\n#DIV/0!,3\n", {":3:", "a row or a comment"}));
  for (const std::string cell : {"n/a", "-", "#DIV/0!", "3 ms"})
    EXPECT_TRUE(refuses("N,mu\n1,2\n1," + cell, {"points.csv:3:", cell, "under 'mu' is not a number"}));
  EXPECT_TRUE(refuses("N,notes\n1,2\n", {"did you mean 'nodes'?"}));
  EXPECT_TRUE(refuses("N,N\n1,2\n", {"twice"}));
  EXPECT_TRUE(refuses("1,2\n", {"expected a header"}));
}

}  // namespace
}  // namespace peps::test
