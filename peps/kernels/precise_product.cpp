// The product in twice the precision, with a bound on its error: what every proof rests on.
//
// Each product and sum is split into its rounded value and its exact error, and the errors are added up separately
// (Ogita, Rump and Oishi's Dot2). With k terms, that leaves at most (k + 4)^2 u^2 times the sum of their magnitudes.
#include <cfloat>

#include "peps/kernels/descriptor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peps/kernels/precise_product.cpp"
#include <hwy/foreach_target.h>

#include "peps/kernels/pack.hpp"

HWY_BEFORE_NAMESPACE();
namespace peps::HWY_NAMESPACE {
namespace {

// A `DoubleDouble` in each lane.
struct PrecisePack {
  Pack high;
  Pack low;
};

HWY_INLINE PrecisePack times(const PrecisePack& a, const PrecisePack& b) {
  const Pack high = a.high * b.high;
  return {high, multiply_add(a.low, b.high, multiply_add(a.high, b.low, product_error(a.high, b.high, high)))};
}

HWY_INLINE PrecisePack plus(const PrecisePack& a, const PrecisePack& b) {
  const Pack high = a.high + b.high;
  return {high, a.low + (sum_error(a.high, b.high, high) + b.low)};
}

// Sums over the entries in each row of a block.
class RowSums {
 public:
  // Of rate times x; without x, of the rates alone.
  void gather(const Descriptor& q, Side side, std::size_t block, const PreciseVector* x) {
    const std::size_t size = q.size_of(block);
    sums_.assign(3 * round_up_to_packs(size), 0.0);
    x_ = x;
    for (const Descriptor::Link& link : q.links(side).of(block)) {
      const std::size_t start = q.starts[link.block];
      const Pack coefficient = broadcast(link.coefficient);
      for (std::size_t i = 0; link.tile == Tiles::identity && i < size; i += pack_size) {
        add(i, {coefficient, broadcast(0)}, start + i);
      }
      for (const Diagonal d : q.tiles[link.tile].diagonals) {
        add(d.row, rate(coefficient, load(q.tiles.values() + d.values)), start + d.column);
      }
      for (const TileEntry entry : q.tiles[link.tile].entries) {
        const std::size_t lane = entry.row % pack_size;
        const Pack value = head(broadcast(entry.value), lane + 1) - head(broadcast(entry.value), lane);
        add(entry.row - lane, rate(coefficient, value), start + entry.column - lane);
      }
    }
  }

  [[nodiscard]] HWY_INLINE PrecisePack at(std::size_t row) const {
    return {load(&sums_[3 * row]), load(&sums_[3 * row + pack_size])};
  }
  [[nodiscard]] HWY_INLINE Pack magnitudes_at(std::size_t row) const { return load(&sums_[3 * row + 2 * pack_size]); }

  static HWY_INLINE PrecisePack read(const PreciseVector& x, std::size_t at) {
    const auto offset = static_cast<std::ptrdiff_t>(at);  // A little below zero where a pack overhangs.
    return {load(x.high.data() + offset), x.low.size() == 0 ? broadcast(0) : load(x.low.data() + offset)};
  }

 private:
  static HWY_INLINE PrecisePack rate(const Pack& coefficient, const Pack& value) {
    const Pack high = coefficient * value;
    return {high, product_error(coefficient, value, high)};
  }

  HWY_INLINE void add(std::size_t row, const PrecisePack& rates, std::size_t column) {
    const PrecisePack term = x_ == nullptr ? rates : times(rates, read(*x_, column));
    const PrecisePack total = plus(at(row), term);
    store(total.high, &sums_[3 * row]);
    store(total.low, &sums_[3 * row + pack_size]);
    if (x_ != nullptr) store(magnitudes_at(row) + magnitude(term.high), &sums_[3 * row + 2 * pack_size]);
  }

  const PreciseVector* x_ = nullptr;
  std::vector<double> sums_;  // For each pack of rows: high parts, low parts, magnitudes.
};

}  // namespace

void multiply_blocks_precisely(const Descriptor& q, Side side, const PreciseVector& x, Vector& y, Vector& error,
                               Chunk blocks) {
  const double terms = q.widest + 6.0;
  const Pack second_order = broadcast(terms * terms * DBL_EPSILON * DBL_EPSILON);
  const Pack underflow = broadcast(terms * DBL_MIN);
  RowSums inflows;
  RowSums exits;
  for (std::size_t block = blocks.first; block < blocks.last; ++block) {
    inflows.gather(q, side, block, &x);
    exits.gather(q, Side::backward, block, nullptr);
    for (std::size_t i = 0, size = q.size_of(block); i < size; i += pack_size) {
      const std::size_t at = q.starts[block] + i;
      const PrecisePack outflow = times(exits.at(i), RowSums::read(x, at));
      const PrecisePack net = plus(inflows.at(i), {broadcast(0) - outflow.high, broadcast(0) - outflow.low});
      const Pack value = net.high + net.low;
      const Pack bound = multiply_add(second_order, inflows.magnitudes_at(i) + magnitude(outflow.high),
                                      multiply_add(broadcast(2 * DBL_EPSILON), magnitude(value), underflow));
      store(value, y.data() + at, size - i);
      store(&error == &y ? magnitude(value) + bound : bound, error.data() + at, size - i);
    }
  }
}

}  // namespace peps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peps {

HWY_EXPORT(multiply_blocks_precisely);

void Descriptor::multiply_precisely(Side side, const PreciseVector& x, Vector& y, Vector& error) const {
  for_each_share(side, 16, [&](Chunk run) {
    HWY_DYNAMIC_DISPATCH(multiply_blocks_precisely)(*this, side, x, y, error, run);
  });
}

}  // namespace peps
#endif
