#include "sim/workflow/draws.hpp"

#include <map>

namespace peps {

DrawPlan::DrawPlan(const SchedulingProblem& problem)
    : seed_(problem.options.sampling.seed), row_of_(problem.tasks() + problem.workflow.dependencies.size() + 1) {
  std::map<Shape, std::size_t> numbers;
  std::vector<std::vector<std::size_t>> members;
  const auto add = [&](const Shape& shape, std::size_t variate) {
    const auto [known, is_new] = numbers.try_emplace(shape, shapes_.size());
    if (is_new) {
      shapes_.push_back(shape);
      members.emplace_back();
    }
    members[known->second].push_back(variate);
  };
  for (const int task : problem.workflow.order) add(problem.shape(task), task);
  for (const Dependency& each : problem.workflow.dependencies) {
    if (problem.options.transfers.base != Shape::Base::none && problem.transfer(each) > 0)
      add(problem.options.transfers, problem.tasks() + problem.number_of(each));
  }
  add({}, row_of_.size() - 1);
  for (std::uint32_t row = 0; const std::vector<std::size_t>& variates : members) {
    for (const std::size_t variate : variates) row_of_[variate] = row++;
    ends_.push_back(row);
  }
}

void DrawPlan::draw(std::uint64_t block, std::span<SampleRow> rows) const {
  for (std::size_t shape = 0, first = 0; shape < shapes_.size(); first = ends_[shape++]) {
    const std::span<double> values(reinterpret_cast<double*>(&rows[first]), (ends_[shape] - first) * block_samples);
    if (shapes_[shape].base == Shape::Base::none) {
      std::ranges::fill(values, 1);
    } else {
      Variates(shapes_[shape], {seed_, Purpose::duration, static_cast<std::uint32_t>(shape)}, block).fill(values);
    }
  }
}

}  // namespace peps
