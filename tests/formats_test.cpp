// Whatever in a workflow or a trace changes the answer is honoured, or refused by name.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "sim/online/swf.hpp"
#include "support.hpp"
#include "workflows.hpp"

namespace peps::test {
namespace {

// As in "a=1 b=2 a>b:10", with a dependency's bytes and time added up.
std::string described(const std::string& name, const std::string& text) {
  const Workflow workflow = parse_workflow({name, text});
  std::vector<std::string> parts;
  for (const Task& task : workflow.tasks)
    parts.push_back(
        fmt::format("{}={}{}", task.name, task.duration, task.cores > 1 ? fmt::format("x{}", task.cores) : ""));
  for (const auto& [parent, child, bytes, time] : workflow.dependencies) {
    parts.push_back(fmt::format("{}>{}{}", workflow.tasks[parent].name, workflow.tasks[child].name,
                                bytes + time > 0 ? fmt::format(":{}", bytes + time) : ""));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

testing::AssertionResult refuses(const std::string& name, const std::string& text,
                                 std::initializer_list<std::string_view> parts) {
  return throws<InputError>([&] { parse_workflow({name, text}); }, parts);
}

TEST(Dot, RefusesWhatADrawingWouldSayOtherwise) {
  const auto graph = [](const std::string& body) { return "digraph { node [duration=1]; " + body + " }"; };
  EXPECT_TRUE(refuses("a.dot", graph("a -> task-1 -> b"), {"task-1", "quotes"}));
  EXPECT_TRUE(refuses("a.dot", graph("a [runtime=5]"), {"'runtime'"}));
  EXPECT_TRUE(refuses("a.dot", graph("a -> b [time=5]"), {"'time'"}));
  EXPECT_TRUE(refuses("a.dot", graph("subgraph cluster_x { b c } a -> b [lhead=cluster_x]"), {"lhead"}));
  EXPECT_TRUE(refuses("a.dot", graph("subgraph cluster_x { b c } a -> cluster_x"), {"cluster_x"}));
  EXPECT_EQ(described("a.dot", graph("a [duration=2, cost=100]")), "a=2");
}

TEST(Csv, FollowsRfc4180) {
  EXPECT_EQ(
      described("a.csv",
                "task,duration,after,notes\n\"p\"\"\",1,,\"two\nlines, one cell\"\np,2,,\"a \\\"\nc,4, \"p\"\"\" ,\n"),
      "p\"=1 p=2 c=4 p\">c");
  EXPECT_EQ(described("a.csv", "The 5\" plan\ntask;duration\n2\" pipe;1\nmiddle;2\n3\" pipe;4\n"),
            "2\" pipe=1 middle=2 3\" pipe=4");
  EXPECT_EQ(described("a.csv", "#,task,duration\n1,a,1\n# b is gone, for now\n#---\n3,\"#c\",2"), "a=1 #c=2");
  EXPECT_TRUE(refuses("a.csv", "task,duration\na,1\n\"b,2\nc,3", {"a.csv:3:1", "quotation"}));
  EXPECT_TRUE(refuses("a.csv", "task,duration\na,\"1\"0", {"a.csv:2:", "quotation"}));
  EXPECT_TRUE(refuses("a.csv", "id,duration\n1,1\n#2,5", {"a.csv:3", "a row or a comment"}));
}

TEST(TaskTable, LetsASummaryRowStandForTheWorkUnderIt) {
  const std::string plan =
      "Start=1 Design=5 Build=2 Ship=1 Start>Design Start>Build Design>Build Design>Ship Build>Ship";
  EXPECT_EQ(described("a.csv",
                      "ID,Name,Duration,Predecessors,Outline Level\n1,Start,1,,1\n2,Phase,7 days,1,1\n3,Design,5,,2\n"
                      "4,Inner,2,3,2\n5,Build,2,,3\n6,Ship,1,2,1\n"),
            plan);
  EXPECT_EQ(described("a.csv",
                      "WBS,Task,Duration,After\n1,Start,1,\n2.0,Phase,7,Start\n2.1,Design,5,\n2.10,Build,2,Design\n3,"
                      "Ship,1,Phase\n"),
            plan);
  EXPECT_EQ(described("a.csv", "task,duration,summary\nAll,3,Yes\na,1,No\nb,2,No"), "a=1 b=2");
  EXPECT_TRUE(
      refuses("a.csv", "task,duration,summary,after\nAll,3,Yes,\na,3,No,\nb,2,No,All", {"a.csv:2", "outline level"}));
  EXPECT_TRUE(refuses("a.csv", "task,duration\nPhase,7\n   Design,5\n   Build,2", {"a.csv:2", "summary"}));
  EXPECT_TRUE(refuses("a.csv", "id,task,duration\n1,Phase,5\n1.1,Design,5\n1.2,Build,2", {"a.csv:2", "summary"}));
}

TEST(TaskTable, ReadsEveryColumnOfDependenciesAndNamesWhatItLeaves) {
  EXPECT_EQ(
      described("a.csv", "task,duration,after,blocked by,successors,cores\na,1,,,d,\nb,1,,,,4\nc,1,a,b,,1\nd,1,,,,"),
      "a=1 b=1x4 c=1 d=1 a>c b>c a>d");
  EXPECT_NE(table("task,duration,work\na,1,8").warnings.at(0).find("'work' is not read"), std::string::npos);
  EXPECT_TRUE(refuses("a.csv", "task,duration,parent\na,1,\nb,1,a", {"'parent'"}));
  EXPECT_TRUE(refuses("a.csv", "wbs,task,duration,after\n0,all,8,\n1,a,3,\n2,b,5,a", {"'all'", "summary"}));
  EXPECT_EQ(described("a.csv", "wbs,task,duration,after\n0,meet,1,\n1,a,3,meet"), "meet=1 a=3 meet>a");
}

TEST(Dot, MeansWhatGraphvizMeans) {
  EXPECT_EQ(described("a.dot", R"(digraph { a [duration=1]; "graph" [duration=50]; "edge" [Duration="7"] })"),
            "a=1 graph=50 edge=7");
  EXPECT_EQ(
      described(
          "a.dot",
          "digraph { node [duration=2]; a -> b:in -> { c; subgraph s { node [duration=7]; d } }\n b [duration=5]; e }"),
      "a=2 b=5 c=2 d=7 e=2 a>b b>c b>d");
  EXPECT_EQ(
      described("a.gv", "digraph { node [size=1e9]; edge [duration=5]; a -> b [size=2]; \"a\" -> \"c\" + \"d\" }"),
      "a=1 b=1 cd=1 a>b:7 a>cd:5");
  EXPECT_EQ(described("a.dot", "strict digraph { node [duration=1]; a -> b [size=9]; a -> b [size=2]; b [cores=2] }"),
            "a=1 b=1x2 a>b:2");
  EXPECT_EQ(described("a.dot", "digraph { node [duration=1]; a -> b [size=9]; a -> b [size=2] }"), "a=1 b=1 a>b:9");
  EXPECT_TRUE(refuses("a.dot", "graph { a [size=1] }", {"digraph"}));
  EXPECT_TRUE(refuses("a.dot", "digraph {\n a [size=1]\n a -> -> b }", {"a.dot:3", "near '->'"}));
  EXPECT_TRUE(refuses("a.dot", "digraph { a [duration=5s] }", {"'5s'"}));
  EXPECT_TRUE(refuses("a.dot", "digraph { a [size=1] }\ndigraph { b [size=1] }", {"second graph"}));
  EXPECT_TRUE(refuses("a.dot", "digraph { node [size=1]; a -> b [dir=back] }", {"dir=back"}));
  EXPECT_TRUE(refuses("a.dot", "digraph { a [label=\"open }", {"a.dot:1"}));
  EXPECT_TRUE(refuses("a.dot", "digraph { a [size=1] /* open", {"a.dot:1"}));
  EXPECT_TRUE(refuses("a.dot", "digraph " + std::string(100'000, '{'), {"a.dot:1"}));
  EXPECT_EQ(described("a.dot", "digraph { a [duration=1] }"), "a=1");  // Nothing of those is left in the parser.
}

TEST(Dax, ReadsFactsWhereverTheyStand) {
  EXPECT_EQ(described("a.dax", R"(<adag><file name="listed"><metadata key="size">20</metadata></file>
      <executable name="x"><profile namespace="pegasus" key="runtime"> 3 </profile></executable>
      <job id="a" name="x"><profile namespace="env" key="runtime">99</profile><profile namespace="pegasus" key="cores">2</profile>
        <uses name="own" link="output"><metadata key="size">4</metadata></uses><uses name="listed" link="output"/>
        <uses name="late" link="output"/><uses name="idle" link="none" size="1000"/></job>
      <dax id="s" file="inner.dax"><metadata key="runtime">100</metadata><uses name="own" link="input"/>
        <stdin name="listed"/><uses name="late" link="input" size="300"/><uses name="idle" link="input"/></dax>
      <child ref="s"><parent ref="a"/></child></adag>)"),
            "a=3x2 s=100 a>s:324");
  EXPECT_TRUE(refuses("a.dax", "<adag><job id='a' runtime='1'/><dag id='b'/></adag>", {"<dag> 'b' has no runtime"}));
  EXPECT_TRUE(refuses("a.dax", "<adag><job id='a' runtime='1'/><loop/></adag>", {"<loop>"}));
  EXPECT_TRUE(refuses("a.dax", "<adag><job id='a' runtime='1'><profile key='runtime'>2</profile></job></adag>",
                      {"both 1 and 2"}));
}

TEST(WfFormat, FindsTasksByEitherKey) {
  const auto old = [](const std::string& tasks) { return R"({"workflow": {"tasks": [)" + tasks + "]}}"; };
  EXPECT_EQ(described("a.json", old(R"({"name": "a", "id": "1", "runtime": 1, "children": ["c"]},
      {"name": "b", "id": "2", "runtime": 2, "parents": ["1"], "cores": 4}, {"name": "c", "id": "3", "runtime": 3})")),
            "a=1 b=2x4 c=3 a>b a>c");
  EXPECT_EQ(
      described(
          "a.json",
          old(R"({"name": "a", "id": "1", "runtime": 1}, {"name": "a", "id": "2", "runtime": 2, "parents": ["1"]})")),
      "1=1 2=2 1>2");
  const auto run = [](const std::string& tasks) {
    return R"({"workflow": {"specification": {"tasks": [{"id": "a"}]}, "execution": {"tasks": [)" + tasks + "]}}}";
  };
  const std::string ran = R"({"id": "a", "runtimeInSeconds": 1, "coreCount": 2})";
  EXPECT_EQ(described("a.json", run(ran)), "a=1x2");
  EXPECT_TRUE(refuses("a.json", run(ran + "," + ran), {"'a' was run more than once"}));
  EXPECT_TRUE(refuses("a.json", run(ran + R"(, {"id": "z"})"), {"'z' was run"}));
  const Workflow wide = parse_workflow({"a.json", run(ran)});
  EXPECT_EQ(makespan(wide)["mean"].value, 1);
  EXPECT_TRUE(throws<InputError>([&] { makespan(wide, {.platform = Platform::alike(2)}); }, {"'a' needs 2 cores"}));
}

std::string job(const std::string& first_fields, int status, const std::string& last_fields = "-1 -1") {
  return fmt::format("{} -1 -1 4 500 -1 {} 1 1 1 1 1 {}\n", first_fields, status, last_fields);
}

TEST(Swf, JoinsThePartsOfAJob) {
  const std::string parts = job("1 5 -1 100 4", 2) + job("1 -1 -1 50 4", 3);
  for (const std::string& text : {parts, job("1 5 -1 150 4", 1) + parts}) {
    const Log log = read_swf({"a.swf", text}, 4);
    ASSERT_EQ(log.jobs.size(), 1);
    EXPECT_TRUE(log.jobs[0].submitted == 5 && log.jobs[0].runtime == 150 && log.warnings.empty());
  }
}

TEST(Swf, TakesHeadersOnlyWhereTheyBeginALine) {
  const Log log = read_swf(
      {"a.swf", "; Note: MaxProcs: 8 until May\n;  maxprocs: 4 (2 2)\n; AllowOveruse: True\n" + job("1 0 -1 900 4", 1)},
      {});
  EXPECT_EQ(log.processors, 4);
  EXPECT_EQ(log.jobs.at(0).runtime, 900);
}

TEST(Swf, RefusesWhatItCannotFollow) {
  const auto refused = [](const std::string& text, std::string_view cause) {
    return throws<InputError>([&] { read_swf({"a.swf", "; MaxProcs: 4\n" + text}, {}); }, {"a.swf:", cause});
  };
  EXPECT_TRUE(refused(job("1 0 -1 9 4", 1, "-1 -1 7"), "19"));
  EXPECT_TRUE(refused(job("2 0 -1 9 4", 1, "1 30"), "preceding job"));
  EXPECT_TRUE(refused(job("1 0 -1 9 4", 2) + job("1 -1 -1 9 2", 3), "different numbers of processors"));
  EXPECT_TRUE(refused("; MaxProcs: 8\n" + job("1 0 -1 9 4", 1), "another number"));
}

}  // namespace
}  // namespace peps::test
