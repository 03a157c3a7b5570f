#include "peps/kernels/descriptor.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <utility>

namespace peps {

void Descriptor::for_each_share(Side side, int shares_per_thread, const std::function<void(Chunk)>& work) const {
  constexpr double least_work = 1e4;  // Of a share, in packs: about what it costs to wake a thread.
  const std::vector<double>& before = links(side).work;
  const int threads = tbb::this_task_arena::max_concurrency();
  const auto shares = static_cast<int>(std::min<double>(threads * shares_per_thread, before.back() / least_work));
  if (threads == 1 || shares <= 1) {
    work({0, blocks()});
    return;
  }
  const auto boundary = [&](int share) -> std::size_t {
    return share == shares ? blocks()
                           : std::ranges::lower_bound(before, before.back() * share / shares) - before.begin();
  };
  const auto run = [&](int share) { work({boundary(share), boundary(share + 1)}); };
  if (shares <= threads) {
    tbb::parallel_for(0, shares, run, tbb::static_partitioner());
  } else {
    tbb::parallel_for(0, shares, run);
  }
}

double Descriptor::exit_rate(std::size_t block, std::size_t offset) const {
  const Exits& exit = exits[block];
  double rate = exit.constant;
  for (std::size_t term = 0; term < exit.terms; ++term)
    rate += exit.coefficients[term] * tiles.values()[exit.values[term] + offset];
  return rate;
}

void Descriptor::exit_rates(Vector& rates) const {
  tbb::parallel_for(std::size_t{0}, blocks(), [&](std::size_t block) {
    for (std::size_t i = 0; i < size_of(block); ++i) rates[starts[block] + i] = exit_rate(block, i);
  });
}

double Descriptor::max_exit_rate() const {
  std::vector<double> largest(blocks());
  tbb::parallel_for(std::size_t{0}, blocks(), [&](std::size_t block) {
    double most = 0;
    for (std::size_t i = 0; i < size_of(block); ++i) most = std::max(most, exit_rate(block, i));
    largest[block] = most;
  });
  return std::ranges::max(largest);
}

void Descriptor::list_transitions(std::size_t block, const TransitionVisitor& visit) const {
  std::array<Transition, 256> batch;  // Small enough to stay in the first cache.
  std::size_t count = 0;
  for (const Link& link : links(Side::backward).of(block)) {
    const std::size_t from = starts[block];
    const std::size_t to = starts[link.block];
    tiles.for_each_entry(link.tile, size_of(block), [&](std::size_t row, std::size_t column, double value) {
      batch[count++] = {from + row, to + column, link.coefficient, value};
      if (count == batch.size()) visit({batch.data(), std::exchange(count, 0)});
    });
  }
  visit({batch.data(), count});
}

bool Descriptor::scales_rates() const {
  return std::ranges::any_of(links(Side::backward).links,
                             [](const Link& link) { return link.tile > Tiles::zero && link.coefficient != 1; });
}

std::size_t Descriptor::bytes() const {
  std::size_t total = tiles.bytes() + std::span(starts).size_bytes() + std::span(exits).size_bytes();
  for (const Links& side : sides) {
    total +=
        std::span(side.links).size_bytes() + std::span(side.first).size_bytes() + std::span(side.work).size_bytes();
  }
  return total;
}

}  // namespace peps
