#include "peps/kernels/descriptor.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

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

std::vector<Descriptor::Entry> Descriptor::rows_of(std::size_t block) const {
  std::vector<Entry> entries;
  for (std::size_t state = starts[block]; state < starts[block + 1]; ++state) entries.push_back({state, state, 0});
  for_each_transition(block, [&](std::size_t source, std::size_t target, double rate) {
    entries[source - starts[block]].value -= rate;
    entries.push_back({source, target, rate});
  });
  std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(entry.row, entry.column); });
  return entries;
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
