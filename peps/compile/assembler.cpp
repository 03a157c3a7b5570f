#include "peps/compile/assembler.hpp"

#include <algorithm>
#include <cfloat>
#include <numeric>
#include <tuple>
#include <utility>

namespace peps {
namespace {

// The size of all but the last block of a run.
std::size_t block_step(std::size_t run) {
  const std::size_t blocks = (run + max_block_size - 1) / max_block_size;
  return round_up_to_packs((run + blocks - 1) / blocks);
}

std::size_t block_size(std::size_t run, std::size_t step, std::size_t block) {
  return std::min(step, run - block * step);
}

std::uint16_t most_in_a_row(std::span<const TileEntry> entries, std::size_t rows) {
  std::vector<std::uint16_t> counts(rows);
  std::uint16_t most = 0;
  for (const TileEntry& entry : entries) most = std::max(most, ++counts[entry.row]);
  return most;
}

}  // namespace

Assembler::Writer::Writer(Assembler& assembler, std::size_t sources, std::size_t targets)
    : descriptor_(assembler.descriptor_),
      sources_(sources),
      targets_(targets),
      source_step_(block_step(sources)),
      target_step_(block_step(targets)) {}

void Assembler::Writer::add(std::size_t source, std::size_t target, Rate rate) {
  if (source >= (block_ + 1) * source_step_) {
    flush();
    block_ = static_cast<std::uint32_t>(source / source_step_);
  }
  roundings_ = std::max(roundings_, rate.roundings);
  entries_.push_back({static_cast<std::uint32_t>(target / target_step_),
                      {static_cast<std::uint16_t>(source - block_ * source_step_),
                       static_cast<std::uint16_t>(target % target_step_), rate.value}});
}

Piece Assembler::Writer::finish() {
  flush();
  return std::move(piece_);
}

void Assembler::Writer::flush() {
  if (entries_.empty()) return;
  std::vector<double> sums(block_size(sources_, source_step_, block_));
  for (const Entry& entry : entries_) sums[entry.entry.row] += entry.entry.value;
  const auto [least, most] = std::ranges::minmax(sums);
  if (least == most) {
    piece_.sums.push_back({block_, most, std::nullopt});
  } else {
    const bool uniform = std::ranges::all_of(sums, [top = most](double sum) { return sum == 0 || sum == top; });
    for (double& sum : sums) sum /= uniform ? most : 1;
    piece_.sums.push_back({block_, uniform ? most : 1, descriptor_.tiles.intern_values(sums)});
  }
  std::ranges::stable_sort(entries_, {}, &Entry::block);
  std::vector<TileEntry> tile;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    tile.push_back(entries_[i].entry);
    if (i + 1 < entries_.size() && entries_[i + 1].block == entries_[i].block) continue;
    add_part(entries_[i].block, tile);
    tile.clear();
  }
  entries_.clear();
}

// A tile whose entries are all equal is stored with ones, so that events of different rates share it.
void Assembler::Writer::add_part(std::uint32_t target, std::span<TileEntry> entries) {
  const auto [least, most] = std::ranges::minmax(entries, {}, [](const TileEntry& entry) { return entry.value; });
  const bool uniform = least.value == most.value;
  for (TileEntry& entry : entries) entry.value = uniform ? 1 : entry.value;
  const std::size_t sources = block_size(sources_, source_step_, block_);
  const std::size_t targets = block_size(targets_, target_step_, target);
  Piece::Part part{};
  part.source = block_;
  part.target = target;
  part.scale = {uniform ? least.value : 1, roundings_};
  part.entries_range = uniform ? Interval{1, 1} : Interval{least.value, most.value};
  part.entries = static_cast<std::uint32_t>(entries.size());
  part.widest_row = most_in_a_row(entries, sources);
  part.backward = descriptor_.tiles.intern(sources, targets, entries);
  for (TileEntry& entry : entries) entry = {entry.column, entry.row, entry.value};
  part.widest_column = most_in_a_row(entries, targets);
  part.forward = descriptor_.tiles.intern(targets, sources, entries);
  piece_.parts.push_back(part);
}

void Assembler::add_run(std::size_t size) {
  const std::size_t end = descriptor_.size() + size;
  for (const std::size_t step = block_step(size); descriptor_.size() < end;) {
    descriptor_.starts.push_back(std::min(end, descriptor_.size() + step));
  }
  descriptor_.exits.resize(descriptor_.blocks());
  widths_.resize(descriptor_.blocks());
}

std::uint32_t Assembler::block_at(std::size_t state) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(descriptor_.starts, state) - descriptor_.starts.begin());
}

void Assembler::place(const Piece& piece, Rate scale, std::size_t source, std::size_t target) {
  if (std::exchange(run_in_hand_, source) != source) settle_exits();
  const std::uint32_t from = block_at(source);
  const std::uint32_t to = block_at(target);
  for (const Piece::Part& part : piece.parts) {
    const Rate coefficient = scale * part.scale;
    descriptor_.least_rate = std::min(descriptor_.least_rate, coefficient.value * part.entries_range.low);
    descriptor_.greatest_rate = std::max(descriptor_.greatest_rate, coefficient.value * part.entries_range.high);
    placed_.push_back({from + part.source, to + part.target, part.forward, part.backward, coefficient.value});
    descriptor_.rate_roundings = std::max(descriptor_.rate_roundings, coefficient.roundings);
    descriptor_.transitions += part.entries;
    descriptor_.widest = std::max({descriptor_.widest, widths_[from + part.source][0] += part.widest_row,
                                   widths_[to + part.target][1] += part.widest_column});
  }
  for (const Piece::RowSums& sums : piece.sums)
    unsettled_.push_back({from + sums.source, scale.value * sums.scale, sums.values});
}

// Gathers the terms of each block's exit rates. If there are too many, they are added up into one.
void Assembler::settle_exits() {
  std::ranges::stable_sort(unsettled_, {}, [](const Piece::RowSums& s) { return std::pair(s.source, s.values); });
  for (std::size_t i = 0; i < unsettled_.size();) {
    const std::uint32_t block = unsettled_[i].source;
    Descriptor::Exits& exits = descriptor_.exits[block];
    std::vector<std::pair<std::uint32_t, double>> terms;
    for (; i < unsettled_.size() && unsettled_[i].source == block; ++i) {
      const Piece::RowSums& sums = unsettled_[i];
      if (sums.values && (terms.empty() || terms.back().first != *sums.values)) terms.emplace_back(*sums.values, 0);
      (sums.values ? terms.back().second : exits.constant) += sums.scale;
    }
    if (terms.size() > Descriptor::Exits::most_terms) {
      std::vector<double> total(descriptor_.size_of(block));
      for (const auto& [values, coefficient] : terms) {
        for (std::size_t j = 0; j < total.size(); ++j) total[j] += coefficient * descriptor_.tiles.values()[values + j];
      }
      terms = {{descriptor_.tiles.intern_values(total), 1}};
    }
    for (const auto& [values, coefficient] : terms) {
      exits.values[exits.terms] = values;
      exits.coefficients[exits.terms++] = coefficient;
    }
  }
  unsettled_.clear();
}

Descriptor::Links Assembler::gather(Side side) const {
  const bool forward = side == Side::forward;
  Descriptor::Links result;
  result.first.assign(descriptor_.blocks() + 1, 1);
  for (const Placed& link : placed_)
    result.first[forward ? link.target : link.source] += link.source != link.target ? 1 : 0;
  std::exclusive_scan(result.first.begin(), result.first.end(), result.first.begin(), std::size_t{0});
  result.links.resize(result.first.back());
  std::vector<std::size_t> last = result.first;
  for (std::uint32_t block = 0; block < descriptor_.blocks(); ++block)
    result.links[last[block]] = {0, block, Tiles::zero};
  for (const Placed& link : placed_) {
    const std::uint32_t block = forward ? link.target : link.source;
    result.links[link.source == link.target ? result.first[block] : ++last[block]] = {
        link.coefficient, forward ? link.source : link.target, forward ? link.forward : link.backward};
  }
  result.work = {0};
  for (std::size_t block = 0; block < descriptor_.blocks(); ++block) {
    const std::span<Descriptor::Link> links(&result.links[result.first[block]], last[block] + 1 - result.first[block]);
    std::ranges::sort(links.subspan(1), {},
                      [](const Descriptor::Link& link) { return std::pair(link.tile, link.block); });
    const std::size_t packs = descriptor_.size_of(block) / pack_size + 1;
    std::size_t work = 4 * packs;
    for (const Descriptor::Link& link : links) {
      const Tile& tile = descriptor_.tiles[link.tile];
      work += 8 + (link.tile == Tiles::identity ? packs : tile.diagonals.size() + tile.entries.size());
    }
    result.work.push_back(result.work.back() + static_cast<double>(work));
  }
  return result;
}

std::size_t Assembler::bytes() const {
  return descriptor_.bytes() + placed_.size() * (sizeof(Placed) + 2 * sizeof(Descriptor::Link));
}

Descriptor Assembler::finish() && {
  // Outside this range the errors of products, which proofs rely on, are themselves rounded.
  if (descriptor_.least_rate < 1e-280 || descriptor_.greatest_rate > 1e200) {
    throw LimitError("the rate of a move is outside the range from 1e-280 to 1e200", "choose another unit of time");
  }
  settle_exits();
  descriptor_.sides = {gather(Side::forward), gather(Side::backward)};
  return std::move(descriptor_);
}

}  // namespace peps
