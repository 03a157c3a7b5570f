#include "solvers/stationary/strategy.hpp"

namespace peps {
namespace {

// The share of jumps that go to a later state, over a sample of the blocks.
double ascending_share(const Descriptor& q) {
  constexpr std::size_t samples = 64;
  double ascending = 0;
  double all = 0;
  for (std::size_t i = 0, last = q.blocks(); i < samples; ++i) {
    const std::size_t block =
        std::ranges::upper_bound(q.starts, (2 * i + 1) * q.size() / (2 * samples)) - q.starts.begin() - 1;
    if (std::exchange(last, block) == block) continue;
    q.for_each_transition(block, [&](std::size_t source, std::size_t target, double rate) {
      const double chance = rate / q.exit_rate(block, source - q.starts[block]);
      ascending += target > source ? chance : 0;
      all += chance;
    });
  }
  return ascending / all;
}

}  // namespace

Scheme for_bracket(Scheme scheme) {
  auto& sweeps = scheme.smoother.sweeps;
  if (sweeps.size() == 2) sweeps.insert(sweeps.end(), {sweeps[0], sweeps[1]});
  scheme.patience = std::min(scheme.patience, 640.0);
  return scheme;
}

double Scheme::vectors() const {
  const double own = smoother.vectors() + accelerator.vectors;
  if (!aggregates()) return own;
  return std::max(own + Aggregation::bytes_per_state / sizeof(double),
                  Aggregation::peak_bytes_per_state / sizeof(double));
}

std::vector<Scheme> schemes_for(Method method, const Descriptor& q, double vectors) {
  constexpr double endless = 1e6;
  constexpr double damped = 0.95;  // Undamped, a sweep can cycle for ever.
  constexpr double paired = 0.9;   // Undamped, a pair of sweeps takes a cycle of two for a fixed point.
  constexpr double overdriven = 1.15;
  constexpr Order up = Order::ascending;
  constexpr Order down = Order::descending;
  // A sweep carries probability all the way along the jumps that follow its order, and one step along the others.
  const double share = ascending_share(q);
  const Order order = share > 0.5 ? up : down;
  const bool is_even = share > 0.47 && share < 0.53;
  const Smoother alternating{{up, down}, paired};
  const Smoother several = is_even ? alternating : Smoother{{order, order}, paired};
  const Smoother around{{up, down, up, down, up, down, up, down}, paired};  // A coarse solve costs several sweeps.
  const int depth = static_cast<int>(std::clamp(vectors - 4, 2.0, 30.0));
  const bool is_stiff = q.least_rate < 1e-5 * q.greatest_rate;
  std::vector<Scheme> schemes;
  switch (method) {
    case Method::automatic:
      schemes = {{Method::bicgstab, several, bicgstab(), is_stiff ? 600.0 : 2000.0},
                 {Method::aggregation, around, bicgstab(), 8000},
                 {Method::aggregation, around, gmres(depth), 20000},
                 {Method::bicgstab, {{order}}, bicgstab(), 50000},
                 {Method::gauss_seidel, {{order}, damped}, plain_iteration(), endless}};
      break;
    case Method::direct:
    case Method::aggregation:
      schemes = {{Method::aggregation, around, bicgstab(), 8000}, {Method::aggregation, around, gmres(depth), endless}};
      break;
    case Method::power: schemes = {{method, {}, plain_iteration(), endless}}; break;
    case Method::gauss_seidel:
    case Method::backward_gauss_seidel:
      schemes = {{method, {{method == Method::gauss_seidel ? up : down}, damped}, plain_iteration(), endless}};
      break;
    case Method::sor:
    case Method::backward_sor:
      for (const double relaxation : {overdriven, damped}) {
        schemes.push_back({method,
                           {{method == Method::sor ? up : down}, relaxation},
                           plain_iteration(),
                           relaxation > 1 ? 4000 : endless});
      }
      break;
    case Method::bicgstab:
    case Method::gmres:
    case Method::arnoldi:
    case Method::anderson: {
      const Accelerator accelerator = method == Method::bicgstab  ? bicgstab()
                                      : method == Method::gmres   ? gmres(depth)
                                      : method == Method::arnoldi ? arnoldi(depth)
                                                                  : anderson(std::min(depth / 2, 5));
      schemes = {{method, several, accelerator, 4000}, {method, alternating, accelerator, endless}};
      break;
    }
  }
  std::erase_if(schemes, [&](const Scheme& scheme) { return scheme.vectors() > vectors; });
  return schemes;
}

}  // namespace peps
