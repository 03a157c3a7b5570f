// The Standard Task Graph format: the number of tasks, then for each its number, time, count of parents and parents.
// Those may instead follow on lines of their own, each with the time of its transfer.
#include <fmt/format.h>
#include <utility>

#include "input/lines.hpp"
#include "sim/workflow/formats/readers.hpp"

namespace peps {

void read_stg(const Text& text, WorkflowBuilder& builder) {
  struct Row {
    Place place;
    double id;
    double time;
    std::vector<std::pair<double, double>> parents;
  };
  LineReader lines(text, '#');
  const std::optional<Line> heading = lines.next();
  if (!heading) return;
  std::vector<Row> rows;
  for (std::optional<Line> line = lines.next(); line;) {
    builder.watchdog().tick();
    const Place place = line->place;
    const std::vector<double> numbers = numbers_on(*std::exchange(line, lines.next()));
    if (numbers.size() < 3) builder.refuse(place, "expected a task's number, its time and how many parents it has");
    Row& row = rows.emplace_back(Row{place, numbers[0], numbers[1]});
    for (const double parent : std::span(numbers).subspan(3)) row.parents.emplace_back(parent, 0);
    for (; numbers.size() == 3 && line && static_cast<double>(row.parents.size()) < numbers[2]; line = lines.next()) {
      const std::vector<double> transfer = numbers_on(*line);
      if (transfer.size() != 2) break;
      row.parents.emplace_back(transfer[0], transfer[1]);
    }
    if (static_cast<double>(row.parents.size()) != numbers[2])
      builder.refuse(place, fmt::format("this task should have {} parents, and has {}", numbers[2], row.parents.size()),
                     "if the file has a column more, remove it");
  }
  const double stated = numbers_on(*heading).at(0);
  const auto count = static_cast<double>(rows.size());
  if (count != stated && count != stated + 2)
    builder.refuse(heading->place,
                   fmt::format("this says {} tasks, but {} follow, where two may be dummies", stated, count));
  // The dummies at either end are left out, unless they take time.
  const bool has_dummies = count > 2 && rows.front().id == 0 && rows.front().time == 0 &&
                           rows.front().parents.empty() && rows.back().time == 0;
  for (const Row& row : std::span(rows).subspan(has_dummies ? 1 : 0, rows.size() - (has_dummies ? 2 : 0))) {
    builder.add_task({fmt::to_string(row.id), row.time}, row.place);
    for (const auto& [parent, time] : row.parents) {
      if (!has_dummies || parent != 0)
        builder.add_dependency(fmt::to_string(parent), fmt::to_string(row.id), 0, time, row.place);
    }
  }
}

}  // namespace peps
