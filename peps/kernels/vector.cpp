#include "peps/kernels/vector.hpp"

#include <sys/mman.h>

#include <new>

#include "peps/base/double_double.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peps/kernels/vector.cpp"
#include <hwy/foreach_target.h>

#include "peps/kernels/pack.hpp"

HWY_BEFORE_NAMESPACE();
namespace peps::HWY_NAMESPACE {

// Chunks start on a pack, so only a vector's last pack overhangs, and then into its margin of zeros.
void combine_chunk(Chunk chunk, Vector& out, std::span<const Scaled> terms) {
  for (std::size_t i = chunk.first; i < chunk.last; i += pack_size) {
    Pack value = broadcast(0);
    for (const Scaled& term : terms)
      value = multiply_add(broadcast(term.coefficient), load(term.vector->data() + i), value);
    store(value, out.data() + i, chunk.last - i);
  }
}

double dot_chunk(Chunk chunk, const Vector& a, const Vector& b) {
  Pack even = broadcast(0);
  Pack odd = broadcast(0);
  for (std::size_t i = chunk.first; i < chunk.last; i += pack_size) {
    const Pack next = multiply_add(load(a.data() + i), load(b.data() + i), even);
    even = odd;
    odd = next;
  }
  return total(even + odd);
}

double sum_chunk(Chunk chunk, const Vector& a) {
  Pack sums = broadcast(0);
  for (std::size_t i = chunk.first; i < chunk.last; i += pack_size) sums = sums + load(a.data() + i);
  return total(sums);
}

double norm_chunk(Chunk chunk, const Vector& a) {
  Pack sums = broadcast(0);
  for (std::size_t i = chunk.first; i < chunk.last; i += pack_size) sums = sums + magnitude(load(a.data() + i));
  return total(sums);
}

WeightedSum weigh_chunk(Chunk chunk, const Vector& p, const Vector& f) {
  Pack high = broadcast(0);
  Pack low = high;
  Pack magnitudes = high;
  Pack least = broadcast(f[chunk.first]);
  Pack most = least;
  for (std::size_t i = chunk.first; i < chunk.last; i += pack_size) {
    const Pack values = load(f.data() + i);
    const Pack product = load(p.data() + i) * values;
    const Pack next = high + product;
    low = low + sum_error(high, product, next);
    high = next;
    magnitudes = magnitudes + magnitude(product);
    if (i + pack_size > chunk.last) break;
    least = lesser(least, values);
    most = greater(most, values);
  }
  WeightedSum result{
      {0, total(low)}, total(magnitudes), std::ranges::min(entries_of(least)), std::ranges::max(entries_of(most))};
  for (const double lane : entries_of(high)) result.total += lane;
  for (std::size_t i = chunk.last / pack_size * pack_size; i < chunk.last; ++i) result += {{}, 0, f[i], f[i]};
  return result;
}

}  // namespace peps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peps {

HWY_EXPORT(combine_chunk);
HWY_EXPORT(dot_chunk);
HWY_EXPORT(sum_chunk);
HWY_EXPORT(norm_chunk);
HWY_EXPORT(weigh_chunk);

Vector::Vector(std::size_t size) : size_(size) {
  constexpr std::size_t huge_page = std::size_t{1} << 21U;
  const std::size_t wanted = (size + 3 * pack_size) * sizeof(double);
  const std::size_t alignment = wanted < huge_page ? pack_size * sizeof(double) : huge_page;
  const std::size_t bytes = (wanted + alignment - 1) / alignment * alignment;
  // Not aligned_alloc: glibc cannot give its hole to the next vector of the same size, and the heap would grow
  // threefold.
  std::size_t room = bytes + alignment;
  memory_.reset(std::malloc(room));
  if (!memory_) throw std::bad_alloc();
  void* start = memory_.get();
  std::align(alignment, bytes, start, room);
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) madvise(start, bytes, MADV_HUGEPAGE);
#endif
  data_ = std::fill_n(static_cast<double*>(start), pack_size, 0.0);
  std::fill_n(data_ + size, 2 * pack_size, 0.0);
  fill(0);
}

void Vector::fill(double value) {
  for_each_chunk(size(), [&](Chunk chunk) { std::fill(data_ + chunk.first, data_ + chunk.last, value); });
}

void combine(Chunk chunk, Vector& out, std::span<const Scaled> terms) {
  HWY_DYNAMIC_DISPATCH(combine_chunk)(chunk, out, terms);
}
double dot(Chunk chunk, const Vector& a, const Vector& b) { return HWY_DYNAMIC_DISPATCH(dot_chunk)(chunk, a, b); }
double sum(Chunk chunk, const Vector& a) { return HWY_DYNAMIC_DISPATCH(sum_chunk)(chunk, a); }

void combine(Vector& out, std::initializer_list<Scaled> terms) {
  for_each_chunk(out.size(), [&](Chunk chunk) { combine(chunk, out, terms); });
}
double dot(const Vector& a, const Vector& b) {
  return reduce_chunks(a.size(), [&](Chunk chunk) { return dot(chunk, a, b); });
}
double sum(const Vector& a) {
  return reduce_chunks(a.size(), [&](Chunk chunk) { return sum(chunk, a); });
}
Vector copy_of(const Vector& a) {
  Vector copy(a.size());
  combine(copy, {{1, &a}});
  return copy;
}
void add_precisely(PreciseVector& x, const Vector& d) {
  if (x.low.size() == 0) x.low = Vector(d.size());
  for_each_chunk(d.size(), [&](Chunk chunk) {
    for (std::size_t i = chunk.first; i < chunk.last; ++i) {
      DoubleDouble first{x.high[i], x.low[i]};
      first += d[i];
      DoubleDouble second{first.high, 0};
      second += first.low;
      x.high[i] = second.high;
      x.low[i] = second.low;
    }
  });
}

double spread(const Vector& a) {
  const WeightedSum squares = weigh(a, a);
  return std::isfinite(squares.magnitude) ? squares.most - squares.least : NAN;
}

double norm(const Vector& a) {
  return reduce_chunks(a.size(), [&](Chunk chunk) { return HWY_DYNAMIC_DISPATCH(norm_chunk)(chunk, a); });
}
WeightedSum weigh(const Vector& p, const Vector& f) {
  return reduce_chunks(p.size(), [&](Chunk chunk) { return HWY_DYNAMIC_DISPATCH(weigh_chunk)(chunk, p, f); });
}

}  // namespace peps
#endif
