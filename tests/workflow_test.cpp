// Every format gives the same graph, and a faulty file says where and why.
#include "support.hpp"
#include "workflows.hpp"

namespace peps::test {
namespace {

// Tasks of 1, 2 and 3, of which the last waits for both others. The first sends it 10 bytes.
void expect_join(const std::string& name, const std::string& text, double bytes = 10) {
  SCOPED_TRACE(text);
  std::string saved = "\uFEFF";
  for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
  for (const Workflow& workflow : {parse_workflow({name, text}), parse_workflow({name, saved})}) {
    ASSERT_EQ(workflow.tasks.size(), 3);
    ASSERT_EQ(workflow.dependencies.size(), 2);
    for (int i = 0; i < 3; ++i) EXPECT_DOUBLE_EQ(workflow.tasks[i].duration, i + 1);
    for (int i = 0; i < 2; ++i)
      EXPECT_TRUE(workflow.dependencies[i].parent == i && workflow.dependencies[i].child == 2);
    EXPECT_EQ(workflow.dependencies[0].bytes + workflow.dependencies[0].time, bytes);
    EXPECT_EQ(workflow.dependencies[1].bytes, 0);
  }
}

TEST(Workflow, ReadsWfFormat) {
  expect_join("a.json", R"({"workflow": {"jobs": [
      {"name": "a", "id": "1", "runtime": 1, "files": [{"name": "x", "link": "output", "size": 10}, {"name": "y", "link": "output", "size": 5}]},
      {"name": "b", "id": "2", "runtime": 2, "parents": []},
      {"name": "c", "id": "3", "runtimeInSeconds": 3, "parents": ["b", "a"], "files": [{"name": "x", "link": "input", "sizeInBytes": 9}]}]}})");
  expect_join("a.JSON",
              R"({"workflow": {"specification": {"metrics": {}, "files": [{"id": "x", "sizeInBytes": 10}], "tasks": [
      {"name": "same", "id": "a", "children": ["c"], "outputFiles": ["x"]}, {"name": "same", "id": "b"},
      {"name": "same", "id": "c", "parents": ["a", "b"], "inputFiles": ["x", "z"]}]},
      "execution": {"tasks": [{"id": "c", "runtimeInSeconds": 3}, {"id": "a", "runtimeInSeconds": 1}, {"id": "b", "runtimeInSeconds": 2}]}}})");
}

TEST(Workflow, ReadsDaxStgAndDot) {
  expect_join("a.dax", R"(<?xml version="1.0"?><adag>
      <job id="a" runtime="1"><uses file="x" link="output" size="10"/></job>
      <job id="b"><profile key="runtime">2</profile><uses name="y" link="output" size="-4"/></job>
      <job id="c" runtime="3"><uses file="x" link="input" size="7"/><uses file="y" link="input"/></job>
      <child ref="c"><parent ref="a"/><parent ref="b"/></child></adag>)");
  expect_join("a.stg", "3\n0 0 0\n1 1 1 0\n2 2 1 0\n3 3 2 1 2\n4 0 1 3\n# CP Length : 5", 0);
  expect_join("a.stg", "3 7\n1 1 0\n2 2 0\n3 3 2\n  1 10\n  2 0\n");
  expect_join(
      "a.dot",
      "// made by hand\ndigraph G {\n node [shape=box]\n 1 [size=\"1e9\", alpha=\"0.2\"] 2\n 1 -> \"é c\" [size "
      "=\"10\"]\n /* b */ 2 [size=2000000000];\n2->\"é c\"; \"é c\" [duration=3]\n}\n");
}

TEST(Workflow, ReadsTablesAsSpreadsheetsSaveThem) {
  expect_join("a.csv", "task,duration,predecessors\na,1,\nb,2,\nc,3,a:10;b\n");
  expect_join("a.csv",
              "Plan d'été;;\n\nTask;Duration (h);Depends_On;Notes\nmise à "
              "jour;1,0;-;\"two\nlines\"\n;;\nb;2;\nc;3;\"mise à jour, b\"\n",
              0);
  expect_join("a.tsv", "ID\tName\tLaw\tParents\n1\tx\texponential(1)\t\n2\ty\tpert(1, 2, 3)\t\n3\tz\t3\t1 2", 0);
  expect_join("a.csv", "task,p1,p2,after\na,0.5,1.5,\nb,2,2,\nc,1,5,a b\n", 0);
  EXPECT_TRUE(table("task,duration,law\na,4,gamma(cv=0.5)").tasks[0].shape == shape("erlang(4)"));
}

TEST(Workflow, TakesNamesBesideIdsAndThreePointEstimates) {
  const std::string header = "ID,Task,Optimistic,Most likely,Pessimistic,Blocked by,Owner\n";
  const Workflow named = table(header + "1,Dig,1,2,9,,Site\n2,Pour,1,1,1,1,Site");
  EXPECT_EQ(named.tasks[0].name, "Dig");
  EXPECT_DOUBLE_EQ(named.tasks[0].duration, 3);
  EXPECT_TRUE(named.tasks[0].shape == shape("pert(1, 2, 9)"));
  EXPECT_TRUE(named.dependencies.size() == 1 && named.warnings.empty());
  EXPECT_EQ(table(header + "1,Dig,1,2,9,,\n2,Dig,1,1,1,1,").tasks[1].name, "2");
}

TEST(Workflow, KeepsEveryTransferTime) {
  EXPECT_EQ(table("task,time,after,previous\na,1,,b:50\nb,1,a,").carried.at(0).time, 50);
  expect_join("a.dot",
              "digraph { node [duration=1]; a; b [duration=2]; c [size=3e9]; b -> c; edge [size=10]; a -> c }");
}

TEST(Workflow, FindsATaskInAnyLetterCaseAndKeepsALinkedSum) {
  const Workflow read = parse_workflow({"a.csv", "task,time,after\nFetch,1,\nsum,2,FETCH:4"});
  ASSERT_EQ(read.dependencies.size(), 1);
  EXPECT_EQ(read.dependencies[0].time, 4);
}

TEST(Workflow, FindsANumberedTaskThatPandasWroteAsAFraction) {
  EXPECT_EQ(table("task,time,after\n1,1,\n2,1,1.0").dependencies.size(), 1);
  EXPECT_EQ(table("id,name,time,after\n1.0,a,1,\n2.0,b,1,1").dependencies.size(), 1);
}

TEST(Workflow, TellsIdsFromNames) {
  const std::string header = "id,name,duration,predecessors\n";
  EXPECT_EQ(table(header + "1,a,5,\n2,a,7,1\n3,c,1,2\n4,d,1,c").dependencies.back().parent, 2);
  EXPECT_TRUE(throws<InputError>([&] { table(header + "1,a,5,\n2,b,7,1\nTotal,all,12,"); }, {"sum of other rows"}));
  EXPECT_TRUE(throws<InputError>([&] { table(header + "1,2,5,\n2,b,7,\n3,c,1,2"); }, {"the id of one task"}));
}

TEST(Workflow, EndsACommentAtAnyLineEnd) {
  EXPECT_EQ(parse_workflow({"a.dot", "// one\rdigraph { # two\r a [duration=1] /*/ b */ }"}).tasks.size(), 1);
}

TEST(Workflow, TakesANegativeDurationAsZeroWithAWarning) {
  const Workflow workflow = table("task,duration\na,-1.5\nb,2");
  EXPECT_EQ(workflow.tasks[0].duration, 0);
  EXPECT_NE(workflow.warnings.at(0).find("tasks.csv:2"), std::string::npos);
}

TEST(Workflow, NamesThePlaceAndTheCauseOfAFault) {
  const auto refuses = [](const std::string& name, const std::string& text,
                          std::initializer_list<std::string_view> parts) {
    EXPECT_TRUE(throws<InputError>([&] { parse_workflow({name, text}); }, parts));
  };
  refuses("a.csv", "task,time,after\na,1,c\nb,1,a\nc,1,b", {"cycle", "a -> b -> c -> a"});
  refuses("a.csv", "task,time,after\nfetch,1,\nb,1,fecth", {"a.csv:3", "'fecth'", "'fetch'"});
  refuses("a.csv", "task,time\na,1\na,2", {"a.csv:3", "already"});
  refuses("a.csv", "task,time,predecesors\na,1,", {"'predecessors'"});
  refuses("a.csv", "task,time,follows\na,1,", {"'follows'"});
  refuses("a.csv", "task,time,after\na,1,\nb,1,\nc,1,a,b", {"a.csv:4", "quotes"});
  refuses("a.csv", "task;time\na;1,500", {"thousands"});
  refuses("a.csv", "task,time\na,1\nb,2\nTotal:,3", {"a.csv:4", "sum of other rows"});
  refuses("a.csv", "task,time,after\nab,1,\nAB,2,\nc,3,Ab", {"a.csv:4", "'Ab'"});
  refuses("a.csv", "task,time\na,3 days", {"a.csv:2:3", "unit"});
  refuses("a.csv", "task,time,SD\na,3,1", {"a.csv:1:11", "'law'"});
  refuses("a.csv", "id,task,time\n1,a,3\n1,b,3", {"already"});
  refuses("a.csv", "task,time,law\na,3,exponential(2)", {"mean 2"});
  refuses("a.json", "{\n\"workflow\": [,", {"a.json:2", "JSON"});
  refuses("a.json", R"({"workflow": {"tasks": [{"name": "a"}]}})", {"'a' has no runtime"});
  refuses("a.xml", "<adag>\n<job id='a' runtime='x'/></adag>", {"a.xml:2", "'x'"});
  refuses("a.stg", "5\n0 0 0\n1 1 1 0\n", {"5 tasks"});
  refuses("a.stg", "1\n1 1 0 99\n", {"a.stg:2", "column"});
  refuses("a.dot", "digraph { a [size=1] a -> b }", {"task 'b' has no size"});
  refuses("a.dot", "digraph { a [size=1", {"does not end"});
  refuses("a.pdf", "", {"format"});
}

}  // namespace
}  // namespace peps::test
