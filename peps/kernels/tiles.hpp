// The small matrices that a descriptor is made of, each stored once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "peps/base/intern.hpp"
#include "peps/kernels/vector.hpp"

namespace peps {

/// The most states in a block: its sums stay in the first-level cache.
constexpr std::size_t max_block_size = 2560;

constexpr std::size_t round_up_to_packs(std::size_t size) { return (size + pack_size - 1) / pack_size * pack_size; }

#pragma pack(push, 4)
struct TileEntry {
  std::uint16_t row;
  std::uint16_t column;
  double value;

  bool operator==(const TileEntry&) const = default;
};
#pragma pack(pop)

/// Entries (row + i, column + i) for i below 8, where `row` starts a pack. It takes two plain loads and no gather.
struct Diagonal {
  std::int16_t row;
  std::int16_t column;   ///< May be a little outside the tile, where the values are zero.
  std::uint32_t values;  ///< Where they start in `Tiles::values()`.

  bool operator==(const Diagonal&) const = default;
};

/// The rates between two blocks. It has diagonals, or else entries where values repeat too little for diagonals to be
/// compact; the identity has neither.
struct Tile {
  std::vector<Diagonal> diagonals;           ///< By row.
  std::vector<std::uint32_t> first_of_pack;  ///< Where each pack of rows starts among the diagonals, then their end.
  std::vector<TileEntry> entries;            ///< By row.
  std::uint16_t rows = 0;
  std::uint16_t first_column = 0;
  std::uint16_t last_column = 0;

  bool operator==(const Tile&) const = default;
};

class Tiles {
 public:
  static constexpr std::uint32_t identity = 0;
  static constexpr std::uint32_t zero = 1;

  /// The number of the tile with these rows, columns and entries, which must be distinct. Reorders them.
  std::uint32_t intern(std::size_t rows, std::size_t columns, std::span<TileEntry> entries);

  /// Where these values start in `values()`. They are followed by zeros up to a whole pack.
  std::uint32_t intern_values(std::span<const double> values);

  const Tile& operator[](std::uint32_t tile) const { return tiles_[tile]; }
  [[nodiscard]] const double* values() const { return reinterpret_cast<const double*>(packs_.data()); }
  [[nodiscard]] std::size_t size() const { return tiles_.size(); }
  [[nodiscard]] std::size_t bytes() const;

  /// Calls `visit(row, column, value)` for each entry of a tile with this many rows.
  template <class Visit>
  void for_each_entry(std::uint32_t tile, std::size_t rows, const Visit& visit) const {
    for (std::size_t row = 0; tile == identity && row < rows; ++row) visit(row, row, 1.0);
    for (const TileEntry& entry : tiles_[tile].entries) visit(entry.row, entry.column, entry.value);
    for (const Diagonal& diagonal : tiles_[tile].diagonals) {
      for (int i = 0; i < static_cast<int>(pack_size); ++i) {
        const double value = values()[diagonal.values + i];
        if (value != 0) visit(diagonal.row + i, diagonal.column + i, value);
      }
    }
  }

 private:
  struct alignas(64) PackValues : std::array<double, pack_size> {};

  [[nodiscard]] std::optional<std::uint32_t> find_values(std::span<const double> values, std::uint32_t hash) const;
  bool encode_diagonals(Tile& tile, std::span<TileEntry> entries);

  std::vector<Tile> tiles_ = std::vector<Tile>(2);
  std::vector<PackValues> packs_;
  InternTable tile_table_;
  InternTable value_table_;
  std::size_t tile_bytes_ = 0;
};

}  // namespace peps
