#include "squaring.hpp"

namespace peps {
namespace {

// A pair of doubles. Each operation errs by less than `twofold_error` of its operands' magnitudes.
struct Twofold {
  double high = 0;
  double low = 0;

  friend Twofold operator+(Twofold a, Twofold b) {
    CompensatedSum sum{a.high, a.low + b.low};
    sum += b.high;
    const double high = sum.value();
    return {high, sum.low - (high - sum.high)};
  }
  friend Twofold operator*(Twofold a, Twofold b) {
    const double high = a.high * b.high;
    return {high, std::fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high)};
  }
  static Twofold reciprocal(double x) { return {1 / x, std::fma(-1 / x, x, 1) / x}; }
};
constexpr double twofold_error = 16 * unit_roundoff * unit_roundoff;

class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns) : columns_(columns), entries_(rows * columns) {}

  static Matrix identity(std::size_t size) {
    Matrix unit(size, size);
    for (std::size_t i = 0; i < size; ++i) unit(i, i) = {1};
    return unit;
  }

  [[nodiscard]] std::size_t rows() const { return entries_.size() / columns_; }
  Twofold& operator()(std::size_t row, std::size_t column) { return entries_[row * columns_ + column]; }
  Twofold operator()(std::size_t row, std::size_t column) const { return entries_[row * columns_ + column]; }

  /// *this += scale * a * b
  Matrix& add_product(const Matrix& a, const Matrix& b, Twofold scale = {1}) {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, rows(), 1 + 2000 / (columns_ * columns_)), [&](const auto& run) {
      for (std::size_t i = run.begin(); i < run.end(); ++i) {
        for (std::size_t k = 0; k < a.columns_; ++k) {
          const Twofold factor = a(i, k) * scale;
          for (std::size_t j = 0; factor.high != 0 && j < columns_; ++j) (*this)(i, j) = (*this)(i, j) + factor * b(k, j);
        }
      }
    });
    return *this;
  }
  friend Matrix operator*(const Matrix& a, const Matrix& b) { return std::move(Matrix(a.rows(), b.columns_).add_product(a, b)); }

 private:
  std::size_t columns_;
  std::vector<Twofold> entries_;
};

Matrix dense_generator(const Descriptor& q) {
  Matrix dense(q.size(), q.size());
  for (std::size_t block = 0; block < q.blocks(); ++block) {
    for (const Descriptor::Link& link : q.links(Side::backward).of(block)) {
      q.tiles.for_each_entry(link.tile, q.size_of(block), [&](std::size_t row, std::size_t column, double value) {
        const std::size_t i = q.starts[block] + row;
        dense(i, q.starts[link.block] + column) = Twofold{link.coefficient} * Twofold{value};
        dense(i, i) = dense(i, i) + Twofold{-link.coefficient} * Twofold{value};
      });
    }
  }
  return dense;
}

// What a relative change in the rates can do to a mean in unit time, once this much time still remains after it: the
// largest, over states, of the sum of each rate times the total variation between the rows of its two ends.
double sensitivity(const Matrix& generator, const Matrix& moves) {
  double largest = 0;
  for (std::size_t x = 0; x < moves.rows(); ++x) {
    double sum = 0;
    for (std::size_t y = 0; y < moves.rows(); ++y) {
      if (generator(x, y).high <= 0) continue;
      double distance = 4 * unit_roundoff;
      for (std::size_t z = 0; z < moves.rows(); ++z) distance += std::abs(moves(x, z).high - moves(y, z).high) / 2;
      sum += generator(x, y).high * distance;
    }
    largest = std::max(largest, sum);
  }
  return largest;
}

struct Propagated {
  std::array<Vector, 2> distributions;  // By reading.
  double error;                         // In total variation.
};

// The time is a whole number of short spans. `moves` is the transition matrix over a span and `stays` its integral;
// both are doubled for each binary digit of that number.
Propagated propagate(const Descriptor& q, const Matrix& generator, const Vector& start, double time, bool discrete,
                     const Resources& resources) {
  constexpr int taylor_terms = 20;  // With |Q| span <= 1/8, the rest is below 1e-38.
  const std::size_t size = q.size();
  const double fastest = q.max_exit_rate();
  const double spans = discrete ? time : std::exp2(std::ceil(std::log2(std::max(1.0, 16 * fastest * time))));
  double span = discrete ? 1 : time / spans;
  const Matrix unit = Matrix::identity(size);
  Matrix series = unit;
  for (int k = discrete ? 1 : taylor_terms; k > 1; --k) series = Matrix(unit).add_product(generator, series, Twofold{span} * Twofold::reciprocal(k));
  Matrix stays = Matrix(size, size).add_product(unit, series, {span});
  Matrix moves = Matrix(unit).add_product(generator, stays);

  Matrix now(1, size);
  Matrix sum(1, size);
  for (std::size_t i = 0; i < size; ++i) now(0, i) = {start[i]};
  const double rounding = safety * (spans + 1) * 16 * static_cast<double>(size + taylor_terms) * twofold_error;
  double exposure = fastest * span;
  for (double left = spans; left > 0; left = std::floor(left / 2), span *= 2) {
    resources.report("squaring", 1 - std::log2(left) / std::log2(spans + 1));
    if (q.rate_roundings > 0) exposure += span * (sensitivity(generator, moves) + 2 * fastest * rounding);
    if (std::fmod(left, 2) == 1) {
      sum.add_product(now, stays);
      now = now * moves;
    }
    if (left < 2) break;
    stays = Matrix(stays).add_product(moves, stays);
    moves = moves * moves;
  }
  Propagated result{{Vector(size), Vector(size)}, std::expm1(rounding) + safety * q.rate_roundings * unit_roundoff * exposure};
  for (std::size_t i = 0; i < size; ++i) {
    result.distributions[0][i] = std::max(0.0, now(0, i).high + now(0, i).low);
    result.distributions[1][i] = std::max(0.0, sum(0, i).high + sum(0, i).low);
  }
  return result;
}

}  // namespace

double squaring_cost(const Descriptor& q, const TransientQuestion& question, double steps, const Resources& resources) {
  const auto size = static_cast<double>(q.size());
  if (7 * size * size * sizeof(Twofold) > resources.memory) return infinity;
  return 3 * size * size * (size + 20) * (2 * std::log2(steps + 1) + 20) * static_cast<double>(question.times.size());
}

std::vector<Answers> solve_by_squaring(const Descriptor& q, const Vector& start, const TransientQuestion& question, bool discrete,
                                       const std::function<void(std::size_t, Vector&)>& tabulate, const Resources& resources) {
  constexpr double relative = 8 * unit_roundoff;  // For the start, the conversion to doubles, and the sums.
  const Matrix generator = dense_generator(q);
  Vector values(q.size());
  std::vector<Answers> all;
  for (const double time : question.times) {
    Propagated found = propagate(q, generator, start, time, discrete, resources);
    Answers& answers = all.emplace_back();
    for (std::size_t i = 0; i < question.items.size(); ++i) {
      const Reading reading = question.items[i].reading;
      tabulate(i, values);
      const Weighing sum = weigh(found.distributions[static_cast<std::size_t>(reading)], values);
      const Interval range = range_over(reading, time, {sum.least, sum.most});
      answers.means.push_back(Estimate::near(sum.total.value(), safety * (2 * found.error * range.magnitude() + relative * sum.magnitude), range));
    }
    if (question.wants_distribution) answers.distribution = {std::move(found.distributions[0]), {2 * found.error, relative}};
  }
  return all;
}

}  // namespace peps
