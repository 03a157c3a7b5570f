#include "sim/random/variates.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/random/variates.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace peps::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Base = Shape::Base;

constexpr std::size_t batch = Variates::batch;
constexpr hn::CappedTag<float, 16> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Vec = hn::Vec<decltype(tag)>;
using Batch = std::array<float, batch + 16>;

HWY_INLINE Vec all(double value) { return hn::Set(tag, static_cast<float>(value)); }
HWY_INLINE Vec load(const float* from) { return hn::LoadU(tag, from); }

struct Source {
  Key key;
  std::uint64_t sample;
  std::uint64_t& step;

  void words(WordBlock& block) const { block.fill(key, sample, std::exchange(step, step + WordBlock::lanes)); }

  // Above 0 and at most 1. Small ones keep all their digits, so it is they that make the tails.
  HWY_NOINLINE void uniforms(float* __restrict values) const {
    WordBlock block;
    words(block);
    for (const auto& row : block.words) {
      for (const std::uint32_t word : row) *values++ = static_cast<float>(word) * 0x1p-32F + 0x1p-33F;
    }
  }

  // Box and Muller.
  HWY_NOINLINE void normals(float* values) const {
    uniforms(values);
    for (float *first = values, *second = values + batch / 2; first < values + batch / 2;
         first += lanes, second += lanes) {
      const Vec radius = hn::Sqrt(hn::Mul(all(-2), hn::Log(tag, load(first))));
      const Vec angle = hn::Mul(all(2 * std::numbers::pi), load(second));
      hn::StoreU(hn::Mul(radius, hn::Cos(tag, angle)), tag, first);
      hn::StoreU(hn::Mul(radius, hn::Sin(tag, angle)), tag, second);
    }
  }

  // Marsaglia and Tsang: d (1 + t)^3 for a normal t of variance 1 / 9d, by rejection. Their test is written so that
  // little cancels. A shape below 1 is reached from the one above it.
  HWY_NOINLINE std::size_t gammas(double shape, float* values) const {
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    Batch z;
    Batch u;
    normals(z.data());
    uniforms(u.data());
    const Vec slope = all(1 / std::sqrt(9 * d));
    std::size_t count = 0;
    for (std::size_t i = 0; i < batch; i += lanes) {
      const Vec t = hn::Mul(slope, load(&z[i]));
      const Vec root = hn::Add(t, all(1));
      const Vec square = hn::Mul(load(&z[i]), load(&z[i]));
      auto is_taken = hn::Lt(load(&u[i]), hn::NegMulAdd(hn::Mul(all(0.0331 / (1.5 * d)), square), square, all(1)));
      if (!hn::AllTrue(tag, is_taken)) {
        const Vec series = hn::Mul(t, hn::MulAdd(t, hn::MulAdd(t, all(1.0 / 3), all(-0.5)), all(1)));
        const Vec rest = hn::Sub(hn::Log1p(tag, hn::Max(t, all(-1 + 1e-7))), series);
        is_taken = hn::Lt(hn::Log(tag, load(&u[i])), hn::Mul(all(3 * d), rest));
      }
      const Vec value = hn::Mul(hn::Mul(all(d), root), hn::Mul(root, root));
      count += hn::CompressStore(value, hn::And(is_taken, hn::Gt(root, all(0))), tag, values + count);
    }
    if (shape >= 1) return count;
    uniforms(u.data());
    for (std::size_t i = 0; i < count; i += lanes) {
      const Vec power = hn::Exp(tag, hn::Max(hn::Div(hn::Log(tag, load(&u[i])), all(shape)), all(-80)));
      hn::StoreU(hn::Mul(load(values + i), power), tag, values + i);
    }
    return count;
  }

  std::size_t bases(const Shape& shape, float* values) const {
    const auto a = static_cast<float>(shape.a);
    const auto rest = static_cast<float>(1 - shape.a);
    Batch other;
    std::size_t count = batch;
    switch (shape.base) {
      case Base::none:
      case Base::empirical: std::fill_n(values, batch, 1.0F); break;
      case Base::gamma: return gammas(shape.a, values);
      case Base::exponential:
      case Base::hyperexponential:
        uniforms(values);
        for (float* at = values; at < values + batch; at += lanes) hn::StoreU(hn::Abs(hn::Log(tag, load(at))), tag, at);
        if (shape.base == Base::exponential) break;
        uniforms(other.data());
        for (std::size_t i = 0; i < batch; ++i) values[i] *= other[i] < rest ? 0.5F / rest : 0.5F / a;
        break;
      case Base::lognormal:
        normals(values);
        for (float* at = values; at < values + batch; at += lanes)
          hn::StoreU(hn::Exp(tag, hn::Mul(all(a), load(at))), tag, at);
        break;
      case Base::normal:
        normals(other.data());
        count = 0;
        for (std::size_t i = 0; i < batch; i += lanes) {
          const Vec value = hn::MulAdd(all(a), load(&other[i]), all(1));
          count += hn::CompressStore(value, hn::Gt(value, all(0)), tag, values + count);
        }
        break;
      case Base::uniform: uniforms(values); break;
      case Base::triangular:  // A mixture of the lesser and the greater of two uniform numbers (Stein and Keblis).
        uniforms(values);
        uniforms(other.data());
        for (std::size_t i = 0; i < batch; ++i)
          values[i] = rest * std::min(values[i], other[i]) + a * std::max(values[i], other[i]);
        break;
      case Base::beta:
        count = gammas(shape.a, values);
        count = std::min(count, gammas(shape.b, other.data()));
        for (std::size_t i = 0; i < count; ++i) values[i] /= values[i] + other[i];
    }
    return count;
  }
};

}  // namespace

std::size_t make_variates(const Shape& shape, double scale, Key key, std::uint64_t sample, std::uint64_t& step,
                          double* __restrict values) {
  const Source source{key, sample, step};
  if (shape.base == Base::empirical) {
    WordBlock block;
    source.words(block);
    for (const auto& row : block.words) {
      for (const std::uint32_t word : row) *values++ = scale * (*shape.values)[word * shape.values->size() >> 32U];
    }
    return batch;
  }
  Batch bases;
  const std::size_t count = source.bases(shape, bases.data());
  const double floor = shape.floor;
  for (std::size_t i = 0; i < count; ++i) values[i] = floor + scale * bases[i];
  return count;
}

}  // namespace peps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peps {

HWY_EXPORT(make_variates);

std::size_t Variates::make(double* values) {
  return HWY_DYNAMIC_DISPATCH(make_variates)(shape_, scale_, key_, sample_, step_, values);
}

void Variates::refill() {
  next_ = 0;
  end_ = make(held_.data());
}

void Variates::fill(std::span<double> values) {
  while (!values.empty()) {
    if (next_ == end_ && values.size() >= held_.size()) {
      values = values.subspan(make(values.data()));
      continue;
    }
    if (next_ == end_) refill();
    const std::size_t count = std::min(values.size(), end_ - next_);
    std::copy_n(held_.data() + std::exchange(next_, next_ + count), count, values.data());
    values = values.subspan(count);
  }
}

}  // namespace peps
#endif
