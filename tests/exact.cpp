#include "exact.hpp"

#include <boost/multiprecision/cpp_bin_float.hpp>

namespace peps::test {
namespace {

namespace mp = boost::multiprecision;
using Number = mp::number<mp::cpp_bin_float<300>, mp::et_off>;
using ExactRow = std::vector<Number>;
using Matrix = std::vector<ExactRow>;

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product(a.size(), ExactRow(b[0].size()));
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < b.size(); ++k) {
      for (std::size_t j = 0; a[i][k] != 0 && j < b[k].size(); ++j) product[i][j] += a[i][k] * b[k][j];
    }
  }
  return product;
}

Matrix identity_plus(Matrix a, const Number& scale) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (Number& entry : a[i]) entry *= scale;
    a[i][i] += 1;
  }
  return a;
}

// The mean integral of f discounted at a vanishing rate: the solution of (discount - Q) v = f.
ExactRow discounted(Matrix q, ExactRow f, const Number& discount) {
  for (std::size_t k = 0; k < q.size(); ++k) q[k][k] -= discount;
  for (std::size_t k = 0; k < q.size(); ++k) {
    for (std::size_t i = k + 1; i < q.size(); ++i) {
      if (q[i][k] == 0) continue;
      const Number share = q[i][k] / q[k][k];
      for (std::size_t j = k; j < q.size(); ++j) q[i][j] -= share * q[k][j];
      f[i] -= share * f[k];
    }
  }
  for (std::size_t k = q.size(); k-- > 0;) {
    for (std::size_t j = k + 1; j < q.size(); ++j) f[k] += q[k][j] * f[j];
    f[k] /= -q[k][k];
  }
  return f;
}

// The mean of f at a time, or its integral up to then, from each state. One more state integrates.
ExactRow propagated(Matrix q, const ExactRow& f, double time, bool discrete, bool integrates) {
  Matrix column;
  for (std::size_t i = 0; i < f.size(); ++i) {
    q[i].push_back(integrates ? f[i] : 0);
    column.push_back({integrates ? 0 : f[i]});
  }
  q.emplace_back(f.size() + 1);
  column.push_back({1});
  Matrix step = identity_plus(q, 1);
  double steps = time;
  if (!discrete) {
    Number fastest = 0;
    for (std::size_t i = 0; i < f.size(); ++i) fastest = std::max(fastest, -q[i][i]);
    steps = std::exp2(std::ceil(std::log2(1 + 1024 * time * static_cast<double>(fastest))));
    step = identity_plus(q, 0);
    for (int k = 40; k > 0; --k) step = identity_plus(q * step, Number(time) / steps / k);
  }
  for (; steps > 0; steps = std::floor(steps / 2)) {
    if (std::fmod(steps, 2) == 1) column = step * column;
    if (steps > 1) step = step * step;
  }
  ExactRow values;
  for (std::size_t i = 0; i < f.size(); ++i) values.push_back(column[i][0]);
  return values;
}

}  // namespace

long double exact_measure(const Network& network, const ReferenceChain& chain, const Measure& measure, double time) {
  const std::size_t size = chain.states.size();
  const auto value = [&](Expr e, std::size_t i) { return evaluate(network.expressions, e, chain.states[i]); };
  const auto generator = [&](Expr goal) {
    Matrix q(size, ExactRow(size));
    for (std::size_t i = 0; i < size; ++i) {
      if (value(goal, i) != 0 || value(measure.during, i) == 0) continue;
      for (const auto& [target, rate] : chain.rates[i]) q[i][i] -= q[i][target] = rate;
    }
    return q;
  };
  const auto from_start = [&](const ExactRow& values) {
    Number total = 0;
    for (const std::size_t i : chain.start) total += values[i];
    return total / chain.start.size();
  };
  const bool integrates = measure.kind == Measure::Kind::accumulated;
  const bool reaches = measure.kind == Measure::Kind::reach;
  const Matrix q = generator(measure.goal);
  const Number discount = pow(Number(10), -140);
  ExactRow f;
  ExactRow going;
  for (std::size_t i = 0; i < size; ++i) {
    going.emplace_back(value(measure.goal, i) == 0 ? 1 : 0);
    f.push_back(reaches ? 1 - going[i] : going[i] * value(measure.function, i));
  }
  time = measure.until.value_or(time) - (reaches ? measure.from : 0);
  if (time < 0) return 0;
  if (time == infinity && integrates && from_start(discounted(q, going, discount)) * discount > 1e-70) return infinity;
  ExactRow values = time < infinity ? propagated(q, f, time, network.discrete, integrates) : discounted(q, f, discount);
  for (Number& entry : values) entry *= time == infinity && !integrates ? discount : 1;
  if (integrates && measure.from > 0) {
    return static_cast<long double>(from_start(values) -
                                    from_start(propagated(q, f, measure.from, network.discrete, true)));
  }
  if (measure.from > 0) {
    const Matrix before = generator(Expr::zero);
    if (network.discrete) values = propagated(before, values, 1, true, false);
    for (std::size_t i = 0; i < size; ++i) values[i] *= value(measure.during, i) != 0 ? 1 : 0;
    values = propagated(before, values, measure.from - (network.discrete ? 1 : 0), network.discrete, false);
  }
  return static_cast<long double>(from_start(values));
}

}  // namespace peps::test
