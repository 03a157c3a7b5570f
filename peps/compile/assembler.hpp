// Puts a descriptor together from the rates between runs of states.
#pragma once

#include <cstdint>
#include <vector>

#include "peps/kernels/descriptor.hpp"
#include "peps/states/transitions.hpp"

namespace peps {

/// The rates from one run of states to another, as tiles between their blocks. A piece may be placed many times.
struct Piece {
  struct Part {
    std::uint32_t source;  ///< Blocks, counted from the first of each run.
    std::uint32_t target;
    std::uint32_t forward;
    std::uint32_t backward;
    Rate scale;
    Interval entries_range;  ///< Before the scale.
    std::uint32_t entries;
    std::uint16_t widest_row;
    std::uint16_t widest_column;
  };
  /// The row sums of one source block: `scale` times a run of the tiles' values, or times one.
  struct RowSums {
    std::uint32_t source;
    double scale;
    std::optional<std::uint32_t> values;
  };

  std::vector<Part> parts;
  std::vector<RowSums> sums;
};

class Assembler {
 public:
  /// Collects a piece. Sources must come in order, and the entries of one source must have distinct targets.
  class Writer {
   public:
    Writer(Assembler& assembler, std::size_t sources, std::size_t targets);
    void add(std::size_t source, std::size_t target, Rate rate);
    Piece finish();

   private:
    struct Entry {
      std::uint32_t block;  // Of the target.
      TileEntry entry;      // With the source as its row.
    };

    void flush();
    void add_part(std::uint32_t target, std::span<TileEntry> entries);

    Descriptor& descriptor_;
    std::size_t sources_;
    std::size_t targets_;
    std::size_t source_step_;
    std::size_t target_step_;
    std::uint32_t block_ = 0;  // Of the sources in hand.
    int roundings_ = 0;
    std::vector<Entry> entries_;
    Piece piece_;
  };

  /// Adds a run of states, which becomes one block or several of about equal size. All runs come before any piece.
  void add_run(std::size_t size);

  /// Places a piece, scaled, between the runs that start at these states. A run takes at most one piece to itself.
  void place(const Piece& piece, Rate scale, std::size_t source, std::size_t target);

  [[nodiscard]] std::size_t bytes() const;
  Descriptor finish() &&;

 private:
  struct Placed {
    std::uint32_t source;
    std::uint32_t target;
    std::uint32_t forward;
    std::uint32_t backward;
    double coefficient;
  };

  [[nodiscard]] std::uint32_t block_at(std::size_t state) const;
  void settle_exits();
  [[nodiscard]] Descriptor::Links gather(Side side) const;

  Descriptor descriptor_;
  std::vector<Placed> placed_;
  std::vector<std::array<int, 2>> widths_;  // By block: bounds on the entries in a row and in a column.
  std::vector<Piece::RowSums> unsettled_;   // Terms of the exit rates of the run in hand, by absolute block.
  std::size_t run_in_hand_ = 0;
};

}  // namespace peps
