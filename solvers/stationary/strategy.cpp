#include "solvers/stationary/strategy.hpp"

#include <utility>

#include "peps/base/tuning.hpp"

namespace peps {
namespace {

// The share of jumps that go to a later state, over a sample of the blocks.
double ascending_share(const Operator& q) {
  constexpr std::size_t samples = tuning::schemes::sampled_blocks;
  double ascending = 0;
  double all = 0;
  for (std::size_t i = 0, last = q.blocks(); i < samples; ++i) {
    const std::size_t block =
        std::ranges::upper_bound(q.starts, (2 * i + 1) * q.size() / (2 * samples)) - q.starts.begin() - 1;
    if (std::exchange(last, block) == block) continue;
    std::vector<std::array<double, 2>> rates(q.size_of(block));  // By state: of such jumps, and of all.
    q.for_each_transition(block, [&](std::size_t source, std::size_t target, double rate) {
      rates[source - q.starts[block]][0] += target > source ? rate : 0;
      rates[source - q.starts[block]][1] += rate;
    });
    for (const auto& [up, exit] : rates) ascending += exit > 0 ? up / exit : 0;
    all += static_cast<double>(rates.size());
  }
  return ascending / all;
}

}  // namespace

Scheme for_bracket(Scheme scheme) {
  auto& sweeps = scheme.smoother.sweeps;
  if (sweeps.size() == 2) sweeps.insert(sweeps.end(), {sweeps[0], sweeps[1]});
  scheme.patience = std::min(scheme.patience, tuning::schemes::bracket_patience);
  return scheme;
}

double Scheme::vectors() const {
  const double own = smoother.vectors() + accelerator.vectors;
  if (!aggregates()) return own;
  return std::max(own + Aggregation::bytes_per_state / sizeof(double),
                  Aggregation::peak_bytes_per_state / sizeof(double));
}

std::vector<Scheme> schemes_for(Method method, const Operator& q, double vectors) {
  using namespace tuning::schemes;
  constexpr Order up = Order::ascending;
  constexpr Order down = Order::descending;
  // A sweep carries probability all the way along the jumps that follow its order, and one step along the others.
  const double share = ascending_share(q);
  const Order order = share > 0.5 ? up : down;
  const bool is_even = std::abs(share - 0.5) < even_margin;
  const Smoother alternating{{up, down}, paired};
  const Smoother several = is_even ? alternating : Smoother{{order, order}, paired};
  const Smoother around{{up, down, up, down, up, down, up, down}, paired};  // A coarse solve costs several sweeps.
  const int depth = static_cast<int>(std::clamp(vectors - 4, 2.0, most_krylov_depth));
  const bool is_stiff = q.least_rate < stiff_ratio * q.greatest_rate;
  std::vector<Scheme> schemes;
  switch (method) {
    case Method::automatic:
      schemes = {{Method::bicgstab, several, bicgstab(), is_stiff ? stiff_patience : first_patience},
                 {Method::aggregation, around, bicgstab(), aggregation_patience},
                 {Method::aggregation, around, gmres(depth), restarted_patience},
                 {Method::bicgstab, {{order}}, bicgstab(), single_sweep_patience},
                 {Method::gauss_seidel, {{order}, damped}, plain_iteration(), last_patience}};
      break;
    case Method::direct:
    case Method::aggregation:
      schemes = {{Method::aggregation, around, bicgstab(), aggregation_patience},
                 {Method::aggregation, around, gmres(depth), last_patience}};
      break;
    case Method::power: schemes = {{method, {}, plain_iteration(), last_patience}}; break;
    case Method::gauss_seidel:
    case Method::backward_gauss_seidel:
      schemes = {{method, {{method == Method::gauss_seidel ? up : down}, damped}, plain_iteration(), last_patience}};
      break;
    case Method::sor:
    case Method::backward_sor:
      for (const double relaxation : {overdriven, damped}) {
        schemes.push_back({method,
                           {{method == Method::sor ? up : down}, relaxation},
                           plain_iteration(),
                           relaxation > 1 ? chosen_patience : last_patience});
      }
      break;
    case Method::bicgstab:
    case Method::gmres:
    case Method::arnoldi:
    case Method::anderson: {
      const Accelerator accelerator = method == Method::bicgstab  ? bicgstab()
                                      : method == Method::gmres   ? gmres(depth)
                                      : method == Method::arnoldi ? arnoldi(depth)
                                                                  : anderson(std::min(depth / 2, most_anderson_depth));
      schemes = {{method, several, accelerator, chosen_patience}, {method, alternating, accelerator, last_patience}};
      break;
    }
  }
  std::erase_if(schemes, [&](const Scheme& scheme) { return scheme.vectors() > vectors; });
  return schemes;
}

}  // namespace peps
