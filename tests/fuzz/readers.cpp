// A libFuzzer target for the readers that we wrote. PEPS_READER names one. Any failure but `peps::Error` is a finding.
#include <cstdlib>
#include <map>
#include <peps/peps.hpp>
#include <sstream>

#include "sim/online/swf.hpp"

namespace peps {
namespace {

// What is read also runs, briefly, since a reader may let through what later stages cannot take.
Resources little() {
  return {.threads = 1, .memory = 4e6, .progress = [calls = 0](const Progress&) mutable { return ++calls < 200; }};
}

void run(const Model& model, const Parameters& parameters = {}) {
  const Network network = model.network(parameters);
  simulate_at(network, std::array{1.0}, {.samples = 4, .resources = little()});
  solve(network, {.resources = little()});
  std::ostringstream out;
  export_prism(network, out, little());
}

void run(const Workflow& workflow, const Contender& contender = {}) {
  makespan(workflow, {.platform = Platform::alike(2), .sampling = {.samples = 16, .resources = little()}}, contender);
}

const char* const queue = R"(ctmc const double rate = 1; const int K = 3; label "full" = n = K;
  module Q n : [0..K]; [in] n < K -> rate : (n' = n + 1); [out] n > 0 -> 2 : (n' = n - 1); endmodule
  rewards "length" true : n; [out] true : 1; endrewards)";

const std::map<std::string, void (*)(const std::string&)> readers{
    {"san",
     [](const std::string& text) {
       run(Model({"a.san", text}));
     }},
    {"prism",
     [](const std::string& text) {
       run(Model({"a.sm", text}));
     }},
    {"properties",
     [](const std::string& text) {
       run(Model({"a.sm", queue}, {.properties = {{"a.csl", text}}}));
     }},
    {"points",
     [](const std::string& text) {
       const Model model({"a.sm", queue});
       Grid grid;
       if (text.starts_with("-D")) {
         grid.add(std::string_view(text).substr(2));
       } else {
         add_points(grid, {"a.csv", text}, model.identifiers());
       }
       static_cast<void>(model.network(grid[grid.size() - 1]));
     }},
    {"tasks",
     [](const std::string& text) {
       if (!text.starts_with("task,processor")) return run(parse_workflow({"a.csv", text}));
       const Workflow workflow = parse_workflow({"a.csv", "task,duration,after\na,1,\nb,2,a\nc,3,a\n"});
       run(workflow, {"given", parse_schedule({"b.csv", text}, workflow)});
     }},
    {"stg",
     [](const std::string& text) {
       run(parse_workflow({"a.stg", text}));
     }},
    {"dot",
     [](const std::string& text) {
       run(parse_workflow({"a.dot", text}));
     }},
    {"dax",
     [](const std::string& text) {
       run(parse_workflow({"a.dax", text}));
     }},
    {"json",
     [](const std::string& text) {
       run(parse_workflow({"a.json", text}));
     }},
    {"swf",
     [](const std::string& text) {
       read_swf({"a.swf", text}, std::nullopt);
     }},
};

}  // namespace
}  // namespace peps

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto read = peps::readers.at(std::getenv("PEPS_READER"));  // NOLINT(concurrency-mt-unsafe)
  try {
    read({data, size});
  } catch (const peps::Error&) {
    return 0;
  }
  return 0;
}
