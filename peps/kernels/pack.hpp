// Eight doubles as one value, in the vector instructions of the target that Highway is compiling for.
// Highway includes a kernel file once for each target, so the guard below is one that toggles.
#if defined(PEPS_PACK_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef PEPS_PACK_HPP
#undef PEPS_PACK_HPP
#else
#define PEPS_PACK_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>
#include <cstdint>

#include "peps/kernels/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace peps::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

struct Pack {
  using Tag = hn::CappedTag<double, pack_size>;
  static constexpr std::size_t lanes = hn::MaxLanes(Tag());
  static constexpr std::size_t count = pack_size / lanes;

  hn::Vec<Tag> parts[count];  // NOLINT(modernize-avoid-c-arrays): a template argument would drop the alignment.
};

// The pack whose part `i` is the given expression. A lambda would lose the target's attributes.
#undef PEPS_PACK_OF
#define PEPS_PACK_OF(expression)                                                                        \
  Pack result;                                                                                          \
  _Pragma("GCC unroll 8") for (std::size_t i = 0; i < Pack::count; ++i) result.parts[i] = (expression); \
  return result

HWY_INLINE Pack broadcast(double value) { PEPS_PACK_OF(hn::Set(Pack::Tag(), value)); }
HWY_INLINE Pack load(const double* from) { PEPS_PACK_OF(hn::LoadU(Pack::Tag(), from + i * Pack::lanes)); }
HWY_INLINE Pack operator+(const Pack& a, const Pack& b) { PEPS_PACK_OF(hn::Add(a.parts[i], b.parts[i])); }
HWY_INLINE Pack operator-(const Pack& a, const Pack& b) { PEPS_PACK_OF(hn::Sub(a.parts[i], b.parts[i])); }
HWY_INLINE Pack operator*(const Pack& a, const Pack& b) { PEPS_PACK_OF(hn::Mul(a.parts[i], b.parts[i])); }
HWY_INLINE Pack operator/(const Pack& a, const Pack& b) { PEPS_PACK_OF(hn::Div(a.parts[i], b.parts[i])); }
HWY_INLINE Pack lesser(const Pack& a, const Pack& b) { PEPS_PACK_OF(hn::Min(a.parts[i], b.parts[i])); }
HWY_INLINE Pack greater(const Pack& a, const Pack& b) { PEPS_PACK_OF(hn::Max(a.parts[i], b.parts[i])); }
HWY_INLINE Pack magnitude(const Pack& a) { PEPS_PACK_OF(hn::Abs(a.parts[i])); }
HWY_INLINE Pack multiply_add(const Pack& a, const Pack& b, const Pack& c) {
  PEPS_PACK_OF(hn::MulAdd(a.parts[i], b.parts[i], c.parts[i]));
}

/// The first `count` entries of `pack`, then zeros.
HWY_INLINE Pack head(const Pack& pack, std::size_t count) {
  PEPS_PACK_OF(hn::IfThenElseZero(hn::FirstN(Pack::Tag(), count - std::min(count, i * Pack::lanes)), pack.parts[i]));
}

HWY_INLINE void store(const Pack& pack, double* to) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Pack::count; ++i) hn::StoreU(pack.parts[i], Pack::Tag(), to + i * Pack::lanes);
}

/// Stores only the first `count` entries, if there are fewer than a pack.
HWY_INLINE void store(const Pack& pack, double* to, std::size_t count) {
  if (HWY_LIKELY(count >= pack_size)) {
    store(pack, to);
    return;
  }
  std::array<double, pack_size> entries;
  store(pack, entries.data());
  for (std::size_t i = 0; i < count; ++i) to[i] = entries[i];
}

HWY_INLINE std::array<double, pack_size> entries_of(const Pack& pack) {
  std::array<double, pack_size> entries;
  store(pack, entries.data());
  return entries;
}

HWY_INLINE double total(const Pack& pack) {
  const std::array<double, pack_size> e = entries_of(pack);
  return ((e[0] + e[1]) + (e[2] + e[3])) + ((e[4] + e[5]) + (e[6] + e[7]));
}

/// A bit for each entry in which they are equal.
HWY_INLINE std::uint32_t equal_bits(const Pack& a, const Pack& b) {
  std::uint32_t bits = 0;
  for (std::size_t i = 0; i < Pack::count; ++i) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(Pack::Tag(), hn::Eq(a.parts[i], b.parts[i]), bytes.data());
    bits |= std::uint32_t{bytes[0]} << (i * Pack::lanes);
  }
  return bits;
}

/// Exactly a * b - product, where product is a * b rounded.
HWY_INLINE Pack product_error(const Pack& a, const Pack& b, const Pack& product) {
#if HWY_NATIVE_FMA
  PEPS_PACK_OF(hn::MulSub(a.parts[i], b.parts[i], product.parts[i]));
#else
  std::array entries{entries_of(a), entries_of(b), entries_of(product)};
  for (std::size_t i = 0; i < pack_size; ++i) entries[2][i] = std::fma(entries[0][i], entries[1][i], -entries[2][i]);
  return load(entries[2].data());
#endif
}

/// Exactly a + b - sum, where sum is a + b rounded.
HWY_INLINE Pack sum_error(const Pack& a, const Pack& b, const Pack& sum) {
  const Pack taken = sum - a;
  return (a - (sum - taken)) + (b - taken);
}

}  // namespace peps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
