#include "solvers/transient/squaring.hpp"

#include "peps/base/double_double.hpp"
#include "solvers/proof/certificate.hpp"

namespace peps {
namespace {

class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns) : columns_(columns), entries_(rows * columns) {}

  static Matrix identity(std::size_t size) {
    Matrix unit(size, size);
    for (std::size_t i = 0; i < size; ++i) unit(i, i) = {1};
    return unit;
  }

  [[nodiscard]] std::size_t rows() const { return entries_.size() / columns_; }
  DoubleDouble& operator()(std::size_t row, std::size_t column) { return entries_[row * columns_ + column]; }
  DoubleDouble operator()(std::size_t row, std::size_t column) const { return entries_[row * columns_ + column]; }

  /// *this += scale * a * b
  Matrix& add_product(const Matrix& a, const Matrix& b, DoubleDouble scale = {1}) {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, rows(), 1 + 2000 / (columns_ * columns_)),
                      [&](const auto& run) {
                        for (std::size_t i = run.begin(); i < run.end(); ++i) {
                          for (std::size_t k = 0; k < a.columns_; ++k) {
                            const DoubleDouble factor = a(i, k) * scale;
                            for (std::size_t j = 0; factor.high != 0 && j < columns_; ++j)
                              (*this)(i, j) = (*this)(i, j) + factor * b(k, j);
                          }
                        }
                      });
    return *this;
  }
  friend Matrix operator*(const Matrix& a, const Matrix& b) {
    return std::move(Matrix(a.rows(), b.columns_).add_product(a, b));
  }

 private:
  std::size_t columns_;
  std::vector<DoubleDouble> entries_;
};

Matrix dense_generator(const Operator& q) {
  Matrix dense(q.size(), q.size());
  for (std::size_t block = 0; block < q.blocks(); ++block) {
    q.list_transitions(block, [&](std::span<const Transition> batch) {
      for (const auto& [source, target, scale, value] : batch) {
        dense(source, target) = DoubleDouble{scale} * DoubleDouble{value};
        dense(source, source) = dense(source, source) + DoubleDouble{-scale} * DoubleDouble{value};
      }
    });
  }
  return dense;
}

// What a relative change in the rates can do to a mean, for each unit of time spent in each state, while at least the
// span of `moves` still remains: the sum of each rate times the total variation between the rows of its two ends.
std::vector<double> sensitivities(const Matrix& generator, const Matrix& moves, double rounding) {
  std::vector<double> sums(moves.rows());
  for (std::size_t x = 0; x < moves.rows(); ++x) {
    for (std::size_t y = 0; y < moves.rows(); ++y) {
      if (generator(x, y).high <= 0) continue;
      double distance = 4 * unit_roundoff + 2 * rounding;
      for (std::size_t z = 0; z < moves.rows(); ++z) distance += std::abs(moves(x, z).high - moves(y, z).high) / 2;
      sums[x] += generator(x, y).high * distance;
    }
  }
  return sums;
}

struct Exposure {
  double span;
  std::vector<double> sensitivities;
};

// What rates that are off by a relative `off` can do to each reading, for a function whose range is 1 wide. The time
// spent in each state is `stays`, to within that same effect, so each pass improves the bound of the last.
std::array<double, 2> rate_effects(std::span<const Exposure> exposures, const Vector& stays, double time, double off,
                                   double rounding) {
  std::array<double, 2> effects{1, time};
  for (int pass = 0; pass < 40; ++pass) {
    double instant = 0;
    double integral = 0;
    for (const auto& [span, rates] : exposures) {
      double by_stays = 0;
      for (std::size_t x = 0; x < rates.size(); ++x) by_stays += rates[x] * (stays[x] * (1 + rounding) + effects[1]);
      instant += std::min(span * std::ranges::max(rates), by_stays);
      integral += span * by_stays;
    }
    effects[0] = std::min(effects[0], safety * off * instant);
    effects[1] = std::min({effects[1], safety * off * integral, effects[0] * time});
  }
  return effects;
}

struct Propagated {
  std::array<Vector, 2> distributions;  // By reading.
  std::array<ErrorBound, 2> bounds;
};

// The time is a whole number of short spans. `moves` is the transition matrix over a span and `stays` its integral;
// both are doubled for each binary digit of that number.
Propagated propagate(const Operator& q, const Matrix& generator, const Vector& start, double time, bool discrete,
                     const Resources& resources) {
  constexpr int taylor_terms = 28;  // With |Q| span <= 1/8, the rest is below 1e-55.
  const std::size_t size = q.size();
  const double fastest = q.max_exit_rate();
  const double spans = discrete ? time : std::exp2(std::ceil(std::log2(std::max(1.0, 16 * fastest * time))));
  double span = discrete ? 1 : time / spans;
  const Matrix unit = Matrix::identity(size);
  Matrix series = unit;
  for (int k = discrete ? 1 : taylor_terms; k > 1; --k)
    series = Matrix(unit).add_product(generator, series, DoubleDouble{span} * (DoubleDouble{1} / k));
  Matrix stays = Matrix(size, size).add_product(unit, series, {span});
  Matrix moves = Matrix(unit).add_product(generator, stays);

  Matrix now(1, size);
  Matrix sum(1, size);
  for (std::size_t i = 0; i < size; ++i) now(0, i) = {start[i]};
  const double rounding = safety * (spans + 1) * 16 * static_cast<double>(size + taylor_terms) * DoubleDouble::error;
  std::vector<Exposure> exposures{{span, sensitivities(generator, unit, 0)}};
  for (double left = spans; left > 0; left = std::floor(left / 2), span *= 2) {
    resources.report("squaring", 1 - std::log2(left) / std::log2(spans + 1));
    if (q.rate_roundings > 0) exposures.push_back({span, sensitivities(generator, moves, rounding)});
    if (std::fmod(left, 2) == 1) {
      sum.add_product(now, stays);
      now = now * moves;
    }
    if (left < 2) break;
    stays = Matrix(stays).add_product(moves, stays);
    moves = moves * moves;
  }
  // Rates off by d also change the likelihood of a path by a relative d for each jump, and for each mean jump; paths of
  // more than 2 * jumps + 200 are negligible. In discrete time the chance of staying is a difference, so neither this
  // nor the rounding is relative.
  const double off = safety * q.rate_roundings * unit_roundoff;
  const double by_paths = discrete ? DBL_MAX : std::fmin(std::expm1(off * (3 * fastest * time + 200)), DBL_MAX);
  const double absolute = discrete ? std::expm1(rounding) : spans * 1e-50;
  const double relative =
      (discrete ? 0 : std::expm1(rounding)) + 8 * unit_roundoff;  // And the start and the last sums.
  Propagated result{{Vector(size), Vector(size)}, {}};
  for (std::size_t i = 0; i < size; ++i) {
    result.distributions[0][i] = std::max(0.0, now(0, i).high + now(0, i).low);
    result.distributions[1][i] = std::max(0.0, sum(0, i).high + sum(0, i).low);
  }
  Vector stayed = copy_of(result.distributions[1]);
  for (double& entry : stayed) entry += absolute * time;
  const std::array<double, 2> effects = rate_effects(exposures, stayed, time, off, relative);
  result.bounds = {{{absolute, relative, {effects[0], by_paths}}, {absolute * time, relative, {effects[1], by_paths}}}};
  return result;
}

}  // namespace

double squaring_cost(const Operator& q, const TransientQuestion& question, double steps, const Resources& resources) {
  const auto size = static_cast<double>(q.size());
  if (7 * size * size * sizeof(DoubleDouble) > resources.memory) return infinity;
  return 3 * size * size * (size + 20) * (2 * std::log2(steps + 1) + 20) * static_cast<double>(question.times.size());
}

std::vector<Answers> solve_by_squaring(const Operator& q, const Vector& start, const TransientQuestion& question,
                                       bool discrete, const std::function<void(std::size_t, Vector&)>& tabulate,
                                       const Resources& resources) {
  const Matrix generator = dense_generator(q);
  Vector values(q.size());
  std::vector<Answers> all;
  for (const double time : question.times) {
    Propagated found = propagate(q, generator, start, time, discrete, resources);
    Answers& answers = all.emplace_back();
    for (std::size_t i = 0; i < question.items.size(); ++i) {
      const Reading reading = question.items[i].reading;
      tabulate(i, values);
      const WeightedSum sum = weigh(found.distributions[static_cast<std::size_t>(reading)], values);
      const Interval range = range_over(reading, time, {sum.least, sum.most});
      const double error = found.bounds[static_cast<std::size_t>(reading)].error(
          2 * Interval{sum.least, sum.most}.magnitude(), sum.magnitude);
      answers.means.push_back(Estimate::near(sum.total.value(), safety * error, range));
    }
    if (question.wants_distribution) answers.distribution = {std::move(found.distributions[0]), found.bounds[0]};
  }
  return all;
}

}  // namespace peps
