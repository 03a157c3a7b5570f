#include "sim/moves/random_map.hpp"

#include <utility>

#include "peps/base/intern.hpp"

namespace peps {

RandomMaps::RandomMaps(Network network, std::uint64_t seed, const Resources& resources)
    : network_(std::move(network)), seed_(seed) {
  if (network_.discrete) {
    slots_ = plan_slots(network_);
  } else {
    moves_ = moves_of(network_, resources);
  }
  if (moves_.empty()) moves_.emplace_back();
  // The rarest come first, where the sums are finest.
  std::ranges::stable_sort(moves_, {}, &Move::rate);
  double total = 0;
  for (const Move& move : moves_) ends_.push_back(total += move.rate);
  for (double& end : ends_) end = end / total * cells;
  for (std::uint32_t cell = 0; cell < cells; ++cell) {
    const std::uint32_t move = move_at(cell);
    guide_.push_back(move < undecided && ends_[move] >= cell + 1 ? static_cast<std::uint16_t>(move) : undecided);
  }
}

std::uint32_t RandomMaps::move_at(double position) const {
  return static_cast<std::uint32_t>(std::upper_bound(ends_.begin(), ends_.end() - 1, position) - ends_.begin());
}

std::uint32_t RandomMaps::pick_finely(std::uint32_t cell, std::uint64_t sample, std::uint64_t step) const {
  const Words words = words_at(key(Purpose::finer_move), sample, step);
  return move_at(cell + uniform_of(words[0], words[1]));
}

void Mapper::draw(std::uint64_t sample, std::uint64_t first, std::uint64_t last) {
  sample_ = sample;
  last_ = last;
  drawn_.resize(last - first);
  for (std::uint64_t step = last; step-- > first && !maps_.network().discrete;) {
    const std::uint64_t counter = step / RandomMaps::steps_per_counter;
    if (const std::pair wanted(sample, counter / WordBlock::lanes); std::exchange(held_, wanted) != wanted)
      block_.fill(maps_.key(Purpose::move), sample, wanted.second * WordBlock::lanes);
    drawn_[last - 1 - step] = &maps_.moves()[maps_.pick(block_, counter % WordBlock::lanes, sample, step)];
  }
}

bool Mapper::idles(Box box, std::uint64_t step) const {
  Hasher hasher;
  for (const Range range : box) hasher.add(range.first);
  Key key = maps_.key(Purpose::idling);
  key.variant = hasher.value();
  return words_at(key, sample_, step)[0] % 2 == 0;
}

void Mapper::apply(Box box, bool is_lazy) {
  constexpr double work_of_an_event = 10;
  const bool discrete = maps_.network().discrete;
  const double each = (discrete ? work_of_an_event * static_cast<double>(maps_.slots().size()) : 1) +
                      (is_lazy ? 4 + static_cast<double>(box.size()) / 2 : 0);
  work_ += each * static_cast<double>(drawn_.size());
  std::uint64_t step = last_;
  for (const Move* move : drawn_) {
    --step;
    if (is_lazy && idles(box, step)) continue;
    if (discrete) {
      slots_.apply(box, maps_.key(Purpose::chance).seed, sample_, step);
    } else if (const int doubts = doubts_of(*move, box); doubts != impossible) {
      move->is_plain ? peps::apply(*move, box, doubts) : apply_evaluated(*move, box, doubts, step);
    }
  }
}

void Mapper::apply_evaluated(const Move& move, Box box, int doubts, std::uint64_t step) {
  constexpr double work_of_a_read = 10;
  bool is_exact = true;
  const auto read = [&](int automaton) {
    const Range range = narrowed(move, box, automaton);
    is_exact = is_exact && range.size() == 1;
    work_ += work_of_a_read;
    return interval_of(range);
  };
  const Words words = words_at(maps_.key(Purpose::chance), sample_, step);
  const double needed = move.bound * uniform_of(words[0], words[1]);
  const Interval chance = bound_(move.chance, read);
  if (chance.high <= needed || (is_exact && std::isnan(chance.high))) return;
  computed_.clear();
  for (const Part& part : move.parts) {
    if (!part.computed) continue;
    const Interval target = bound_(*part.computed, read);
    const auto state = [&](double position) {
      return static_cast<int>(std::clamp<double>(position, part.to.first, part.to.last));
    };
    // An undefined target is an error where it can be reached. Elsewhere any will do.
    computed_.push_back(!std::isnan(target.low) ? Range{state(target.low), state(target.high)}
                        : is_exact              ? Range{0, 0}
                                                : part.to);
  }
  peps::apply(move, box, doubts + (chance.low > needed ? 0 : 1), computed_.data());
}

}  // namespace peps
