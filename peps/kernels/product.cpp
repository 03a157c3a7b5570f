// The product and the Gauss-Seidel sweep.
#include <utility>

#include "peps/kernels/descriptor.hpp"

#include <boost/container/static_vector.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peps/kernels/product.cpp"
#include <hwy/foreach_target.h>

#include "peps/kernels/pack.hpp"

HWY_BEFORE_NAMESPACE();
namespace peps::HWY_NAMESPACE {
namespace {

using Link = Descriptor::Link;

// A lambda has the instruction set of its target only if it says so.
#undef PEPS_KERNEL
#define PEPS_KERNEL __attribute__((always_inline)) HWY_ATTR

// One value for each state of a block, with room for packs that overhang it.
class Buffer {
 public:
  Buffer() { entries_.fill(0); }
  double* data() { return entries_.data() + pack_size; }

 private:
  alignas(64) std::array<double, max_block_size + 2 * pack_size> entries_;
};

struct Stream {
  double coefficient;
  const double* data;
};

// Scaled runs of memory, to be added up.
using Streams = boost::container::static_vector<Stream, 34>;
bool is_full(const Streams& streams) { return streams.size() + 2 >= Streams::capacity(); }

// Blocks are too short for the hardware to learn their streams in time. The next block mostly continues them.
template <Order order>
HWY_INLINE void prefetch(const double* at, std::size_t entries = 256) {
  const std::uintptr_t ahead = entries * sizeof(double);
  const auto address = reinterpret_cast<std::uintptr_t>(at);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be outside the vector, where a pointer may not go.
  __builtin_prefetch(reinterpret_cast<const void*>(order == Order::ascending ? address + ahead : address - ahead));
}

template <Order order = Order::ascending>
HWY_INLINE Pack add_streams(std::span<const Stream> streams, std::size_t i, Pack value) {
  for (const Stream& stream : streams) {
    prefetch<order>(stream.data + i);
    value = multiply_add(broadcast(stream.coefficient), load(stream.data + i), value);
  }
  return value;
}

// Calls `body(i, value)` for each pack of a block in turn, with `start` plus the streams there. Several packs share one
// trip through the list of streams, if the registers hold them.
template <Order order, class Body>
HWY_INLINE void for_each_pack(std::span<const Stream> streams, double start, std::size_t size, const Body& body) {
  constexpr std::size_t group = std::max<std::size_t>(1, 4 / Pack::count);
  const std::size_t packs = round_up_to_packs(size) / pack_size;
  const auto nth = [packs](std::size_t n) { return pack_size * (order == Order::ascending ? n : packs - 1 - n); };
  std::size_t n = 0;
  for (; n + group <= packs; n += group) {
    Pack values[group];  // NOLINT(modernize-avoid-c-arrays): as in Pack.
    for (Pack& value : values) value = broadcast(start);
    for (const Stream& stream : streams) {
      const Pack coefficient = broadcast(stream.coefficient);
#pragma GCC unroll 4
      for (std::size_t k = 0; k < group; ++k) {
        prefetch<order>(stream.data + nth(n + k));
        values[k] = multiply_add(coefficient, load(stream.data + nth(n + k)), values[k]);
      }
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < group; ++k) body(nth(n + k), values[k]);
  }
  for (; n < packs; ++n) body(nth(n), add_streams<order>(streams, nth(n), broadcast(start)));
}

// What the pass over one block reads. Vector stores may alias anything, so this is held by value to stay in registers.
struct Pass {
  std::size_t size;
  std::span<const Stream> streams;
  const Diagonal* diagonals;  // Of its own tile, if that has any.
  const std::uint32_t* first_of_pack;
  const double* values;
  double own_coefficient;

  double exit_constant;
  std::uint32_t exit_terms;
  std::array<Stream, Descriptor::Exits::most_terms> exits;

  [[nodiscard]] HWY_INLINE Pack inflow(std::size_t i, const double* x, const Pack& rest) const {
    if (diagonals == nullptr) return rest;
    const Diagonal* d = diagonals + first_of_pack[i / pack_size];
    const Diagonal* const end = diagonals + first_of_pack[i / pack_size + 1];
    Pack even = broadcast(0);
    Pack odd = broadcast(0);
    for (; end - d >= 2; d += 2) {
      even = multiply_add(load(values + d[0].values), load(x + d[0].column), even);
      odd = multiply_add(load(values + d[1].values), load(x + d[1].column), odd);
    }
    if (d != end) even = multiply_add(load(values + d->values), load(x + d->column), even);
    return multiply_add(broadcast(own_coefficient), even + odd, rest);
  }

  [[nodiscard]] HWY_INLINE Pack exit(std::size_t i) const {
    Pack rate = broadcast(exit_constant);
#pragma GCC unroll 3
    for (std::size_t term = 0; term < exits.size(); ++term) {
      if (term < exit_terms) rate = multiply_add(broadcast(exits[term].coefficient), load(exits[term].data + i), rate);
    }
    return rate;
  }
};

// Works through a run of blocks. For each it first prepares what comes from other blocks: plain streams for identity
// tiles, and one more for the sum of all other tiles. One pass over the block then adds its own tile and its diagonal.
class Worker {
 public:
  Worker(const Descriptor& q, Side side, const Vector& x, Vector& y)
      : q_(q), links_(q.links(side)), values_(q.tiles.values()), x_(x.data()), y_(y.data()) {}

  // Traffic: x once for each link, y once.
  HWY_NOINLINE void multiply(std::size_t block, const Product& product) {
    prepare(block);
    const double* const x = x_ + start_;
    double* const y = y_ + start_;
    if (!own_->entries.empty()) streams_.push_back({1, apply_own_entries(x)});
    const Pass pass = pass_over(block);
    const Pack keep = broadcast(product.keep);
    const Pack scale = broadcast(product.scale);
    for_each_pack<Order::ascending>(pass.streams, 0, pass.size, [&](std::size_t i, const Pack& rest) PEPS_KERNEL {
      prefetch<Order::ascending>(x + i);
      prefetch<Order::ascending>(y + i);
      store(multiply_add(keep - scale * pass.exit(i), load(x + i), scale * pass.inflow(i, x, rest)), y + i,
            pass.size - i);
    });
  }

  // The blocks within [first_fresh, last_fresh) have been swept already, and are read from y.
  template <Order order>
  HWY_NOINLINE void sweep(std::size_t block, const Sweep& sweep, std::size_t first_fresh, std::size_t last_fresh) {
    first_fresh_ = first_fresh;
    last_fresh_ = last_fresh;

    prepare(block);
    if (sweep.b != nullptr) streams_.push_back({1, sweep.b->data() + start_});
    const Pass pass = pass_over(block);
    const double* const x = x_ + start_;
    double* const y = y_ + start_;
    double* const current = scratch_.data();
    for (std::size_t i = 0; i < pass.size; i += pack_size) store(load(x + i), current + i);
    if (!own_->entries.empty()) {
      sweep_entries<order>(pass_over(block), current, sweep);
      return;
    }
    const Pack relaxation = broadcast(sweep.relaxation);
    const Pack remainder = broadcast(1 - sweep.relaxation);
    for_each_pack<order>(pass.streams, sweep.constant, pass.size, [&](std::size_t i, const Pack& rest) PEPS_KERNEL {
      prefetch<order>(y + i);
      prefetch<order>(x + i, pass.size);
      Pack value =
          multiply_add(pass.inflow(i, current, rest), relaxation / pass.exit(i), remainder * load(current + i));
      if (HWY_UNLIKELY(pass.size - i < pack_size)) value = head(value, pass.size - i);
      store(value, current + i);
      store(value, y + i, pass.size - i);
    });
  }

 private:
  [[nodiscard]] const double* source(const Link& link) const {
    const std::size_t start = q_.starts[link.block];
    return (start >= first_fresh_ && q_.starts[link.block + 1] <= last_fresh_ ? y_ : x_) + start;
  }

  void prepare(std::size_t block) {
    start_ = q_.starts[block];
    size_ = q_.size_of(block);
    std::span<const Link> links = links_.of(block);
    own_ = &q_.tiles[links[0].tile];
    own_coefficient_ = links[0].coefficient;
    streams_.clear();
    bool summed = false;
    for (links = links.subspan(1); !links.empty();) {
      if (links[0].tile == Tiles::identity && !is_full(streams_)) {
        streams_.push_back({links[0].coefficient, source(links[0])});
        links = links.subspan(1);
        continue;
      }
      if (!std::exchange(summed, true)) std::fill_n(sums_.data(), round_up_to_packs(size_), 0.0);
      links = links.subspan(apply_tile(links));
    }
    if (summed) streams_.push_back({1, sums_.data()});
  }

  // Adds the first link to the sums, with those after it that share its tile where it pays to add their sources
  // first and apply the tile once. Returns how many it took.
  std::size_t apply_tile(std::span<const Link> links) {
    const Tile& tile = q_.tiles[links[0].tile];
    const std::size_t first = tile.first_column / pack_size * pack_size;
    const bool is_identity = links[0].tile == Tiles::identity;
    const bool is_dense = (tile.diagonals.size() + tile.entries.size()) * 2 * pack_size > tile.last_column - first;
    if (!is_identity && (links.size() == 1 || links[1].tile != links[0].tile || !is_dense)) {
      add_tile(tile, links[0].coefficient, source(links[0]), sums_.data());
      return 1;
    }
    Streams sources;
    std::size_t taken = 0;
    for (; taken < links.size() && links[taken].tile == links[0].tile && !is_full(sources); ++taken) {
      sources.push_back({links[taken].coefficient, source(links[taken])});
    }
    const std::span<const Stream> all(sources.data(), sources.size());
    double* const to = is_identity ? sums_.data() : scratch_.data();
    for (std::size_t i = first, end = is_identity ? size_ : tile.last_column + 1; i < end; i += pack_size) {
      store(add_streams(all, i, is_identity ? load(to + i) : broadcast(0)), to + i);
    }
    if (!is_identity) add_tile(tile, 1, to, sums_.data());
    return taken;
  }

  void add_tile(const Tile& tile, double coefficient, const double* x, double* sums) const {
    const Pack scale = broadcast(coefficient);
    const double* const values = values_;
    for (const Diagonal d : tile.diagonals) {
      prefetch<Order::ascending>(x + d.column);
      store(multiply_add(scale * load(values + d.values), load(x + d.column), load(sums + d.row)), sums + d.row);
    }
    for (const TileEntry entry : tile.entries) sums[entry.row] += coefficient * entry.value * x[entry.column];
  }

  const double* apply_own_entries(const double* x) {
    std::fill_n(scratch_.data(), round_up_to_packs(size_), 0.0);
    add_tile(*own_, own_coefficient_, x, scratch_.data());
    return scratch_.data();
  }

  [[nodiscard]] HWY_INLINE Pass pass_over(std::size_t block) const {
    const Descriptor::Exits& exits = q_.exits[block];
    const auto term = [&](std::size_t i) { return Stream{exits.coefficients[i], values_ + exits.values[i]}; };
    return {size_,
            {streams_.data(), streams_.size()},
            own_->diagonals.empty() ? nullptr : own_->diagonals.data(),
            own_->first_of_pack.data(),
            values_,
            own_coefficient_,
            exits.constant,
            exits.terms,
            {term(0), term(1), term(2)}};
  }

  // A block whose own tile is a list of entries is swept one state at a time.
  template <Order order>
  void sweep_entries(const Pass& pass, double* current, const Sweep& sweep) {
    const double relaxation = sweep.relaxation;
    for (std::size_t i = 0; i < size_; i += pack_size) {
      store(add_streams(pass.streams, i, broadcast(sweep.constant)), sums_.data() + i);
      store(broadcast(relaxation) / pass.exit(i), weights_.data() + i);
    }
    const std::span<const TileEntry> entries = own_->entries;
    const auto nth = [](std::size_t n, std::size_t of) { return order == Order::ascending ? n : of - 1 - n; };
    for (std::size_t step = 0, taken = 0; step < size_; ++step) {
      const std::size_t i = nth(step, size_);
      double inflow = 0;
      for (; taken < entries.size() && entries[nth(taken, entries.size())].row == i; ++taken) {
        const TileEntry& entry = entries[nth(taken, entries.size())];
        inflow += entry.value * current[entry.column];
      }
      current[i] = (sums_.data()[i] + own_coefficient_ * inflow) * weights_.data()[i] + (1 - relaxation) * current[i];
    }
    std::copy_n(current, size_, y_ + start_);
  }

  const Descriptor& q_;
  const Descriptor::Links& links_;
  const double* values_;
  const double* x_;
  double* y_;
  std::size_t first_fresh_ = 0;
  std::size_t last_fresh_ = 0;

  std::size_t start_ = 0;
  std::size_t size_ = 0;
  const Tile* own_ = nullptr;
  double own_coefficient_ = 0;
  Streams streams_;
  Buffer sums_;
  Buffer scratch_;
  Buffer weights_;
};

}  // namespace

void multiply_blocks(const Descriptor& q, const Product& product, const Vector& x, Vector& y, Chunk blocks) {
  Worker worker(q, product.side, x, y);
  for (std::size_t block = blocks.first; block < blocks.last; ++block) worker.multiply(block, product);
}

// Loads overhang a block by less than a pack, so a block that near another thread's states is never read from y.
void sweep_blocks(const Descriptor& q, const Sweep& sweep, const Vector& x, Vector& y, Chunk blocks) {
  Worker worker(q, sweep.side, x, y);
  const std::size_t first = blocks.first == 0 ? 0 : q.starts[blocks.first] + pack_size;
  const std::size_t last =
      blocks.last == q.blocks() ? q.size() : std::max(q.starts[blocks.last], pack_size) - pack_size;
  for (std::size_t step = 0; step < blocks.last - blocks.first; ++step) {
    if (sweep.order == Order::ascending) {
      const std::size_t block = blocks.first + step;
      worker.sweep<Order::ascending>(block, sweep, first, std::min(q.starts[block], last));
    } else {
      const std::size_t block = blocks.last - 1 - step;
      worker.sweep<Order::descending>(block, sweep, std::max(q.starts[block + 1], first), last);
    }
  }
}

}  // namespace peps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peps {

HWY_EXPORT(multiply_blocks);
HWY_EXPORT(sweep_blocks);

void Descriptor::multiply(const Product& product, const Vector& x, Vector& y) const {
  // While the vectors fit the cores' own caches, each thread keeps to one share, which then stays in its cache.
  constexpr std::size_t cached_states = 1U << 18U;
  for_each_share(product.side, size() < cached_states ? 1 : 16, [&](Chunk run) {
    HWY_DYNAMIC_DISPATCH(multiply_blocks)(*this, product, x, y, run);
  });
}

void Descriptor::sweep(const Sweep& sweep, const Vector& x, Vector& y) const {
  for_each_share(sweep.side, 1, [&](Chunk run) { HWY_DYNAMIC_DISPATCH(sweep_blocks)(*this, sweep, x, y, run); });
}

}  // namespace peps
#endif
