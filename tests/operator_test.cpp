// The proofs over many blocks, the precise product's bound, and solvers on an operator that is not a descriptor.
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <numeric>
#include <peps/eigen.hpp>

#include "peps/base/double_double.hpp"
#include "peps/compile/compiler.hpp"
#include "peps/states/state_space.hpp"
#include "random_network.hpp"
#include "reference.hpp"
#include "solvers/stationary/stationary.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

using Exact = boost::multiprecision::number<boost::multiprecision::cpp_bin_float<400>, boost::multiprecision::et_off>;

std::vector<Transition> transitions_of(const Operator& q) {
  std::vector<Transition> all;
  for (std::size_t block = 0; block < q.blocks(); ++block)
    q.list_transitions(block,
                       [&](std::span<const Transition> batch) { all.insert(all.end(), batch.begin(), batch.end()); });
  return all;
}

// By dense elimination, which shares nothing with the solvers.
std::vector<Exact> exact_distribution(const Operator& q) {
  const std::size_t size = q.size();
  std::vector<std::map<std::size_t, Exact>> rows(size);
  for (const Transition& move : transitions_of(q)) rows[move.source][move.target] += Exact(move.scale) * move.value;
  std::vector<std::map<std::size_t, Exact>> shares(size);
  for (std::size_t k = size - 1; k > 0; --k) {
    rows[k].erase(k);
    Exact exit = 0;
    for (const auto& [j, rate] : rows[k]) exit += rate;
    for (std::size_t i = 0; i < k; ++i) {
      if (!rows[i].contains(k)) continue;
      const Exact share = shares[k][i] = rows[i].extract(k).mapped() / exit;
      for (const auto& [j, rate] : rows[k]) rows[i][j] += share * rate;
    }
  }
  std::vector<Exact> p(size, 0);
  Exact mass = p[0] = 1;
  for (std::size_t k = 1; k < size; ++k) {
    for (const auto& [i, share] : shares[k]) p[k] += p[i] * share;
    mass += p[k];
  }
  for (Exact& each : p) each /= mass;
  return p;
}

// Calls `check` with the closed class of random networks, cut so that nearly every automaton is in the prefix.
void for_each_finely_cut(unsigned count, double spread, const std::function<void(const Descriptor&)>& check) {
  unsigned checked = 0;
  for (unsigned seed = 0; checked < std::max(count / seed_divisor, 2U); ++seed) {
    SCOPED_TRACE(seed);
    const RandomNetwork random(seed, {.most_automata = 5, .most_states = 4, .spread = spread});
    const Resources resources;
    StateSpace space(random.network, resources);
    if (space.closed_classes().cycles.empty()) continue;
    const StateSet states = space.closed_classes().cycles[0];
    if (space.diagram().count(states) > 150) continue;
    const Descriptor q = Compiler(random.network, space.diagram(), resources)
                             .compile({states}, static_cast<int>(random.network.automata.size()) - 1);
    if (q.blocks() < 12) continue;
    check(q);
    ++checked;
  }
}

// The mean of the state's number, or false if the method refuses.
bool proves_a_mean(const Operator& q, const std::vector<Exact>& truth, const SolveOptions& options) {
  const Request request{
      {[](Vector& values) { std::iota(values.begin(), values.end(), 1.0); }},
      [&](std::span<const Estimate> means, const ErrorBound&) { return means[0].meets(options.tolerance, 0); }};
  Exact mean = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) mean += truth[i] * (i + 1);
  try {
    SolveStatistics statistics;
    const Estimate found = solve_stationary(q, request, options, statistics, nullptr).means[0];
    EXPECT_TRUE(found.bounds.low <= mean && mean <= found.bounds.high)
        << found.value << " +- " << found.error() << ", true " << mean;
    return found.meets(options.tolerance, 0);
  } catch (const LimitError&) {
    return false;
  }
}

TEST(Bounds, HoldOverManyBlocksForEveryMethod) {
  int tried = 0;
  int answered = 0;
  for_each_finely_cut(16, 6, [&](const Descriptor& q) {
    const std::vector<Exact> truth = exact_distribution(q);
    for (const Method method :
         {Method::direct, Method::bicgstab, Method::gmres, Method::arnoldi, Method::anderson, Method::aggregation}) {
      ++tried;
      answered += proves_a_mean(q, truth, {.tolerance = tried % 2 == 0 ? 1e-4 : 1e-9, .method = method}) ? 1 : 0;
    }
  });
  EXPECT_GT(answered, 0.8 * tried);
}

// Near the stationary distribution all but the second-order term of the bound vanishes, and terms cancel to their last
// bit.
TEST(PreciseProduct, IsWithinItsSecondOrderBound) {
  int inexact = 0;
  for_each_finely_cut(24, 10, [&](const Descriptor& q) {
    const std::vector<Exact> p = exact_distribution(q);
    for (const Side side : {Side::forward, Side::backward}) {
      PreciseVector x{Vector(q.size()), Vector(q.size())};
      for (std::size_t i = 0; i < q.size(); ++i) {
        const Exact entry = side == Side::forward ? p[i] : 1 + p[i] * 1e-20;
        x.high[i] = static_cast<double>(entry);
        x.low[i] = static_cast<double>(entry - x.high[i]);
      }
      std::vector<Exact> truth(q.size(), 0);
      std::vector<double> magnitudes(q.size());
      const auto add = [&](std::size_t row, const Exact& rate, std::size_t column) {
        truth[row] += rate * (Exact(x.high[column]) + x.low[column]);
        magnitudes[row] += std::abs(static_cast<double>(rate) * x.high[column]);
      };
      for (const auto& [source, target, scale, value] : transitions_of(q)) {
        side == Side::forward ? add(target, Exact(scale) * value, source) : add(source, Exact(scale) * value, target);
        add(source, -Exact(scale) * value, source);
      }
      Vector y(q.size());
      Vector error(q.size());
      q.multiply_precisely(side, x, y, error);
      for (std::size_t i = 0; i < q.size(); ++i) {
        ASSERT_LE(abs(truth[i] - y[i]), error[i]);
        ASSERT_LE(error[i], 1e-27 * magnitudes[i] + 1e-300);
        inexact += abs(truth[i] - y[i]) > 1e-15 * std::abs(y[i]) ? 1 : 0;
      }
    }
  });
  EXPECT_GT(inexact, 0) << "the second-order term was never needed";
}

// The least that an operator must be: a list of its transitions, in one block.
class ListedOperator : public Operator {
 public:
  ListedOperator(std::size_t states, std::vector<Transition> moves) : moves_(std::move(moves)), exits_(states) {
    starts = {0, states};
    transitions = static_cast<double>(moves_.size());
    widest = static_cast<int>(states);
    for (const Transition& move : moves_) {
      exits_[move.source] += move.value;
      least_rate = std::min(least_rate, move.value);
      greatest_rate = std::max(greatest_rate, move.value);
    }
  }

  [[nodiscard]] std::size_t bytes() const override { return moves_.size() * sizeof(Transition); }
  void exit_rates(Vector& rates) const override { std::ranges::copy(exits_, rates.begin()); }
  [[nodiscard]] double max_exit_rate() const override { return std::ranges::max(exits_); }
  void list_transitions(std::size_t /*block*/, const TransitionVisitor& visit) const override { visit(moves_); }
  [[nodiscard]] bool scales_rates() const override { return false; }

  void multiply(const Product& product, const Vector& x, Vector& y) const override {
    for (std::size_t i = 0; i < size(); ++i)
      y[i] = product.keep * x[i] + product.scale * (inflow(product.side, x, i) - exits_[i] * x[i]);
  }

  void sweep(const Sweep& sweep, const Vector& x, Vector& y) const override {
    std::ranges::copy(x, y.begin());
    for (std::size_t step = 0; step < size(); ++step) {
      const std::size_t i = sweep.order == Order::ascending ? step : size() - 1 - step;
      const double given = sweep.constant + (sweep.b != nullptr ? (*sweep.b)[i] : 0);
      y[i] = std::lerp(x[i], (inflow(sweep.side, y, i) + given) / exits_[i], sweep.relaxation);
    }
  }

  void multiply_precisely(Side side, const PreciseVector& x, Vector& y, Vector& error) const override {
    const auto entry = [&](std::size_t i) { return Exact(x.high[i]) + (x.low.size() > 0 ? x.low[i] : 0); };
    std::vector<Exact> sums(size(), 0);
    for (const auto& [source, target, scale, rate] : moves_) {
      side == Side::forward ? sums[target] += entry(source) * rate : sums[source] += entry(target) * rate;
      sums[source] -= entry(source) * rate;
    }
    for (std::size_t i = 0; i < size(); ++i) {
      y[i] = static_cast<double>(sums[i]);
      error[i] = (&error == &y ? 1 + 1e-15 : 1e-15) * std::abs(y[i]) + 1e-100;
    }
  }

 private:
  [[nodiscard]] double inflow(Side side, const Vector& x, std::size_t state) const {
    double total = 0;
    for (const auto& [source, target, scale, rate] : moves_)
      total +=
          (side == Side::forward ? target : source) == state ? rate * x[side == Side::forward ? source : target] : 0;
    return total;
  }

  std::vector<Transition> moves_;
  std::vector<double> exits_;
};

TEST(Operator, IsAllThatASolverNeeds) {
  constexpr std::size_t size = 30;
  std::vector<Transition> moves;
  for (std::size_t i = 0; i < size; ++i)
    moves.insert(moves.end(), {{i, (i + 1) % size, 1, 1.0 + i % 3}, {i, (7 * i + 3) % size, 1, 0.25}});
  std::erase_if(moves, [](const Transition& move) { return move.source == move.target; });
  const ListedOperator q(size, moves);
  const std::vector<Exact> truth = exact_distribution(q);
  for (const Method method :
       {Method::direct, Method::power, Method::gauss_seidel, Method::bicgstab, Method::gmres, Method::aggregation})
    EXPECT_TRUE(proves_a_mean(q, truth, {.tolerance = 1e-10, .method = method}))
        << method_names()[static_cast<int>(method)];
}

TEST(DoubleDouble, KeepsTwiceTheDigits) {
  const auto exact = [](DoubleDouble x) { return Exact(x.high) + x.low; };
  const DoubleDouble a = DoubleDouble{1} / 3;
  const DoubleDouble b = DoubleDouble{-2} / 7;
  EXPECT_LE(abs(exact(a) - Exact(1) / 3), DoubleDouble::error);
  EXPECT_LE(abs(exact(a + b) - exact(a) - exact(b)), DoubleDouble::error);
  EXPECT_LE(abs(exact(a * b) - exact(a) * exact(b)), DoubleDouble::error);
}

TEST(Eigen, TakesAndGivesGeneratorsAndDistributions) {
  const Network queue = gallery("queue.san", {{"K", 5}});
  const EigenGenerator q = to_eigen(Generator(queue));
  const Solution solution = solve(queue, {.tolerance = 1e-12, .distribution = true});
  const Eigen::VectorXd p = to_eigen(solution.distribution.value());
  EXPECT_EQ(q.nonZeros(), 16);
  EXPECT_NEAR(p.sum(), 1, 1e-12);
  EXPECT_LT((p.transpose() * q).norm(), 1e-12);
  const Eigen::Matrix2d dense{{-1, 1}, {3, -3}};
  EXPECT_TRUE(
      proves(solve(network_from_generator(dense.sparseView(), 0, {{"up", Eigen::Vector2d(1, 0)}}))["up"], 0.75));
}

}  // namespace
}  // namespace peps::test
