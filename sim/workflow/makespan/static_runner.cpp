#include <bit>
#include <utility>

#include "sim/workflow/makespan/runner.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/workflow/makespan/static_runner.cpp"
#include <hwy/foreach_target.h>

#include "peps/kernels/pack.hpp"

#ifndef PEPS_STATIC_RUNNER_TYPES
#define PEPS_STATIC_RUNNER_TYPES
namespace peps {

// A project with rows in place of activities, as small as it can be.
struct Passage {
  struct Step {
    std::uint32_t row;
    std::uint32_t links;
    double mean;
  };

  std::vector<Step> steps;
  std::vector<std::uint32_t> sources;
  std::vector<double> delays;   // By link; empty if all are zero.
  std::vector<double> hazards;  // By step; the same.
  std::vector<int> tasks;
  std::vector<std::uint32_t> is_critical;  // By row: a bit for each sample.
};

}  // namespace peps
#endif

HWY_BEFORE_NAMESPACE();
namespace peps::HWY_NAMESPACE {
namespace {

constexpr std::size_t packs = block_samples / pack_size;

struct Times {
  Pack parts[packs];  // NOLINT(modernize-avoid-c-arrays): as in Pack.
};

HWY_INLINE Times arrival(const Passage& passage, const SampleRow* rows, std::size_t link) {
  Times times;
  for (std::size_t i = 0; i < packs; ++i) times.parts[i] = load(&rows[passage.sources[link]][i * pack_size]);
  if (passage.delays.empty()) return times;
  for (Pack& part : times.parts) part = part + broadcast(passage.delays[link]);
  return times;
}

HWY_INLINE Times start_of(const Passage& passage, const SampleRow* rows, std::size_t first, std::size_t last) {
  Times start;
  for (Pack& part : start.parts) part = broadcast(0);
  for (std::size_t link = first; link < last; ++link) {
    const Times next = arrival(passage, rows, link);
    for (std::size_t i = 0; i < packs; ++i) start.parts[i] = greater(start.parts[i], next.parts[i]);
  }
  return start;
}

// A task is critical where a critical one starts just as its input arrives.
void trace_back(Passage& passage, const SampleRow* rows, Runner::Outputs& outputs) {
  passage.is_critical[passage.steps.back().row] = UINT32_MAX >> (block_samples - outputs.samples);
  for (std::size_t i = passage.steps.size(), last = passage.sources.size(); i-- > 0; last -= passage.steps[i].links) {
    const Passage::Step step = passage.steps[i];
    const std::uint32_t samples = std::exchange(passage.is_critical[step.row], 0);
    if (samples == 0) continue;
    if (passage.tasks[i] >= 0) outputs.critical[passage.tasks[i]] += std::popcount(samples);
    if (step.links == 1) {
      passage.is_critical[passage.sources[last - 1]] |= samples;
      continue;
    }
    const Times start = start_of(passage, rows, last - step.links, last);
    for (std::size_t link = last - step.links; link < last; ++link) {
      const Times next = arrival(passage, rows, link);
      std::uint32_t decides = 0;
      for (std::size_t part = 0; part < packs; ++part)
        decides |= equal_bits(start.parts[part], next.parts[part]) << (part * pack_size);
      passage.is_critical[passage.sources[link]] |= samples & decides;
    }
  }
}

}  // namespace

// Each row of variates becomes the row of its activity's finish times.
void run_passage(Passage& passage, SampleRow* rows, Runner::Outputs& outputs) {
  outputs.hazard.fill(0);
  for (std::size_t i = 0; i < passage.hazards.size(); ++i) {
    for (std::size_t lane = 0; lane < block_samples; ++lane)
      outputs.hazard[lane] += passage.hazards[i] * rows[passage.steps[i].row][lane];
  }
  for (std::size_t first = 0; const Passage::Step step : passage.steps) {
    const Times start = start_of(passage, rows, first, first + step.links);
    double* const row = rows[step.row].data();
    for (std::size_t i = 0; i < packs; ++i)
      store(start.parts[i] + broadcast(step.mean) * load(row + i * pack_size), row + i * pack_size);
    first += step.links;
  }
  outputs.makespan = rows[passage.steps.back().row];
  trace_back(passage, rows, outputs);
}

}  // namespace peps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peps {

HWY_EXPORT(run_passage);

namespace {

class StaticRunner : public Runner {
 public:
  StaticRunner(const ActivityNetwork& activity_network, const DrawPlan& plan) : activity_network_(activity_network) {
    for (const ActivityNetwork::Activity& activity : activity_network.activities) {
      passage_.steps.push_back(
          {plan.row_of(activity.variate), static_cast<std::uint32_t>(activity.link_count), activity.mean});
      passage_.hazards.push_back(activity.hazard);
      passage_.tasks.push_back(activity.task);
    }
    for (const ActivityNetwork::Link& link : activity_network.links) {
      passage_.sources.push_back(passage_.steps[link.from].row);
      passage_.delays.push_back(link.delay);
    }
    for (std::vector<double>* numbers : {&passage_.delays, &passage_.hazards}) {
      if (std::ranges::max(*numbers) == 0) numbers->clear();
    }
    passage_.is_critical.resize(plan.rows());
  }

  void run(std::span<SampleRow> rows, Outputs& outputs) override {
    HWY_DYNAMIC_DISPATCH(run_passage)(passage_, rows.data(), outputs);
  }

  std::vector<TaskExecution> executions(std::span<const SampleRow> rows, std::size_t sample) override {
    std::vector<double> finishes;
    for (const Passage::Step& step : passage_.steps) finishes.push_back(rows[step.row][sample]);
    return activity_network_.executions(finishes);
  }

 private:
  const ActivityNetwork& activity_network_;
  Passage passage_;
};

}  // namespace

std::unique_ptr<Runner> static_runner(const ActivityNetwork& activity_network, const DrawPlan& plan) {
  return std::make_unique<StaticRunner>(activity_network, plan);
}

}  // namespace peps
#endif
