#include "state_writer.hpp"

#include <fmt/format.h>

#include "input/csv.hpp"
#include "study/columns.hpp"

namespace peps::cli {

void StateWriter::write(const Row& row) {
  using Names = std::vector<std::string>;
  if (const std::optional<Distribution>& distribution = row.solution.distribution) {
    const std::span<const double> probabilities = distribution->probabilities();
    write(row.parameters, row.time ? Names{"time"} : Names(), distribution->automata(), {"probability"},
          probabilities.size(), [&](std::size_t i, std::span<std::string> cells) {
            if (row.time) cells[0] = fmt::to_string(*row.time);
            cells.back() = fmt::to_string(probabilities[i]);
            return distribution->state(i);
          });
  }
  if (!row.solution.sampling || !row.solution.sampling->draws) return;
  const Draws& draws = *row.solution.sampling->draws;
  const std::size_t width = draws.automata.size();
  write(row.parameters, draws.times.empty() ? Names() : Names{"time", "event"}, draws.automata, {},
        draws.states.size() / width, [&](std::size_t i, std::span<std::string> cells) {
          if (!draws.times.empty()) {
            cells[0] = fmt::to_string(draws.times[i]);
            cells[1] = draws.events[i] < 0 ? "" : csv_text(draws.event_names[draws.events[i]]);
          }
          const std::span<const int> state = std::span(draws.states).subspan(i * width, width);
          return State(state.begin(), state.end());
        });
}

void StateWriter::write(const Parameters& parameters, const std::vector<std::string>& before,
                        const std::vector<Automaton>& automata, const std::vector<std::string>& after,
                        std::size_t count, const std::function<State(std::size_t, std::span<std::string>)>& fill) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) names.push_back(csv_text(parameter.name));
  names.insert(names.end(), before.begin(), before.end());
  const std::size_t first = names.size();
  for (const Automaton& automaton : automata) names.push_back(csv_text(automaton.name));
  names.insert(names.end(), after.begin(), after.end());
  if (header_.empty()) out_ << (header_ = csv_line(names));
  if (header_ != csv_line(names)) throw InputError("--save needs the same automata at every point of a sweep");

  std::vector<std::string> cells = csv_texts(leading_cells(parameters, std::nullopt));
  cells.resize(names.size());
  State last(automata.size(), -1);
  for (std::size_t i = 0; i < count && out_; ++i) {
    if (i % 4096 == 0) resources_.report("saving", static_cast<double>(i) / static_cast<double>(count));
    State state = fill(i, std::span(cells).subspan(parameters.size()));
    for (std::size_t a = 0; a < state.size(); ++a) {
      if (state[a] != last[a]) cells[first + a] = csv_text(automata[a].state_name(state[a]));
    }
    last = std::move(state);
    out_ << csv_line(cells);
  }
}

}  // namespace peps::cli
