#include "peps/kernels/tiles.hpp"

#include <algorithm>
#include <numeric>

#include "peps/base/error.hpp"

namespace peps {
namespace {

std::uint32_t hash_of(std::span<const double> values) {
  Hasher hasher;
  for (const double value : values) hasher.add(value);
  return hasher.value();
}

std::uint32_t hash_of(const Tile& tile) {
  Hasher hasher;
  for (const Diagonal& diagonal : tile.diagonals) hasher.add(std::bit_cast<std::uint64_t>(diagonal));
  for (const TileEntry& entry : tile.entries) hasher.add(entry.row, entry.column, entry.value);
  return hasher.value();
}

// Orders entries by `group`, which is below `groups`, and within each by `key`.
template <class Group, class Key>
void sort_in_groups(std::span<TileEntry> entries, std::size_t groups, const Group& group, const Key& key) {
  std::vector<std::uint32_t> next(groups + 1);
  for (const TileEntry& entry : entries) ++next[group(entry) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (const TileEntry& entry : std::vector(entries.begin(), entries.end())) entries[next[group(entry)]++] = entry;
  for (std::size_t i = 0; i < groups; ++i) {
    std::ranges::sort(entries.begin() + (i == 0 ? 0 : next[i - 1]), entries.begin() + next[i], {}, key);
  }
}

}  // namespace

std::optional<std::uint32_t> Tiles::find_values(std::span<const double> values, std::uint32_t hash) const {
  return value_table_.find(hash, [&](std::uint32_t first) {
    const std::span<const double> kept = std::span(this->values(), packs_.size() * pack_size).subspan(first);
    const auto is_zero = [](double value) { return value == 0; };
    return kept.size() >= values.size() && std::ranges::equal(values, kept.first(values.size())) &&
           std::all_of(kept.data() + values.size(), kept.data() + round_up_to_packs(values.size()), is_zero);
  });
}

std::uint32_t Tiles::intern_values(std::span<const double> values) {
  const std::uint32_t hash = hash_of(values);
  if (const auto found = find_values(values, hash)) return *found;
  const std::size_t first = packs_.size() * pack_size;
  if (first + values.size() >= UINT32_MAX) throw LimitError("the model has more than 4e9 distinct rates");
  packs_.resize((first + round_up_to_packs(values.size())) / pack_size);
  for (std::size_t i = 0; i < values.size(); ++i) packs_[(first + i) / pack_size][i % pack_size] = values[i];
  value_table_.insert(hash, static_cast<std::uint32_t>(first));
  return static_cast<std::uint32_t>(first);
}

// False if diagonals would take more room than a list of entries, once the values outgrow the cache.
bool Tiles::encode_diagonals(Tile& tile, std::span<TileEntry> entries) {
  constexpr std::size_t cached_bytes = std::size_t{1} << 19U;
  const std::size_t packs = round_up_to_packs(tile.rows) / pack_size;
  const auto pack_of = [](const TileEntry& entry) { return entry.row / pack_size; };
  const auto shift_of = [](const TileEntry& entry) { return entry.column - entry.row; };
  sort_in_groups(entries, packs, pack_of, shift_of);
  std::vector<Diagonal> diagonals;
  std::vector<PackValues> values;
  for (const TileEntry& entry : entries) {
    const auto row = static_cast<std::int16_t>(pack_of(entry) * pack_size);
    const Diagonal diagonal{row, static_cast<std::int16_t>(row + shift_of(entry)), 0};
    if (diagonals.empty() || diagonals.back() != diagonal) {
      diagonals.push_back(diagonal);
      values.emplace_back();
    }
    values.back()[entry.row % pack_size] = entry.value;
  }
  std::vector<std::uint32_t> unseen;
  for (const PackValues& pack : values) {
    if (const std::uint32_t hash = hash_of(pack); !find_values(pack, hash)) unseen.push_back(hash);
  }
  std::ranges::sort(unseen);
  unseen.erase(std::unique(unseen.begin(), unseen.end()), unseen.end());
  const bool cached = (packs_.size() + unseen.size()) * sizeof(PackValues) <= cached_bytes &&
                      unseen.size() <= std::max<std::size_t>(256, diagonals.size() / 2);
  const std::size_t bytes = diagonals.size() * sizeof(Diagonal) + packs * sizeof(std::uint32_t) +
                            (cached ? 0 : unseen.size() * sizeof(PackValues));
  if (bytes > entries.size_bytes()) return false;
  tile.first_of_pack.resize(packs + 1);
  for (std::size_t i = 0; i < diagonals.size(); ++i) {
    diagonals[i].values = intern_values(values[i]);
    ++tile.first_of_pack[diagonals[i].row / pack_size + 1];
  }
  std::partial_sum(tile.first_of_pack.begin(), tile.first_of_pack.end(), tile.first_of_pack.begin());
  tile.diagonals.assign(diagonals.begin(), diagonals.end());
  return true;
}

std::uint32_t Tiles::intern(std::size_t rows, std::size_t columns, std::span<TileEntry> entries) {
  const auto is_unit = [](const TileEntry& entry) { return entry.row == entry.column && entry.value == 1; };
  if (rows == columns && entries.size() == rows && std::ranges::all_of(entries, is_unit)) return identity;
  const auto column_of = [](const TileEntry& entry) { return entry.column; };
  Tile tile;
  tile.rows = static_cast<std::uint16_t>(rows);
  tile.first_column = std::ranges::min(entries, {}, column_of).column;
  tile.last_column = std::ranges::max(entries, {}, column_of).column;
  if (!encode_diagonals(tile, entries)) {
    sort_in_groups(
        entries, rows, [](const TileEntry& entry) { return entry.row; }, column_of);
    tile.entries.assign(entries.begin(), entries.end());
  }
  const auto equal = [&](std::uint32_t id) { return tiles_[id] == tile; };
  return tile_table_.intern(hash_of(tile), equal, [&] {
    tile_bytes_ += sizeof(Tile) + std::span(tile.diagonals).size_bytes() + std::span(tile.first_of_pack).size_bytes() +
                   std::span(tile.entries).size_bytes();
    tiles_.push_back(std::move(tile));
    return tiles_.size() - 1;
  });
}

std::size_t Tiles::bytes() const {
  return tile_bytes_ + packs_.size() * sizeof(PackValues) + tile_table_.bytes() + value_table_.bytes();
}

}  // namespace peps
