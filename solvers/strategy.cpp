#include "strategy.hpp"

#include <cstdlib>
namespace peps {

double Scheme::vectors() const {
  const double own = smoother.vectors() + accelerator.vectors;
  if (!aggregates()) return own;
  return std::max(own + Aggregation::bytes_per_state / sizeof(double), Aggregation::peak_bytes_per_state / sizeof(double));
}

std::vector<Scheme> schemes_for(Method method, Order order, double vectors) {
  constexpr double endless = 1e6;
  constexpr double damped = 0.95;  // Undamped, a sweep can cycle for ever.
  constexpr double overdriven = 1.15;
  const Order reverse = order == Order::ascending ? Order::descending : Order::ascending;
  const Smoother once{{order}};
  Smoother twice{{order, order}};
  if (const char* e = getenv("SW")) {
    twice.sweeps.clear();
    for (; *e; ++e) twice.sweeps.push_back(*e == 'a' ? Order::ascending : Order::descending);
  }
  if (const char* e = getenv("OM")) twice.relaxation = atof(e);
  const Smoother both{{order, reverse}};
  const int depth = static_cast<int>(std::clamp(vectors - 4, 2.0, 20.0));
  std::vector<Scheme> schemes;
  switch (method) {
    case Method::automatic:
      schemes = {{Method::bicgstab, twice, bicgstab(), 1000},
                 {Method::aggregation, both, bicgstab(), 4000},
                 {Method::aggregation, both, gmres(depth), 20000},
                 {Method::bicgstab, once, bicgstab(), 50000},
                 {Method::gauss_seidel, {{order}, damped}, plain_iteration(), endless}};
      break;
    case Method::direct:
    case Method::aggregation:
      schemes = {{Method::aggregation, both, bicgstab(), 4000}, {Method::aggregation, both, gmres(depth), endless}};
      break;
    case Method::power: schemes = {{method, {}, plain_iteration(), endless}}; break;
    case Method::gauss_seidel: schemes = {{method, {{Order::ascending}, damped}, plain_iteration(), endless}}; break;
    case Method::backward_gauss_seidel: schemes = {{method, {{Order::descending}, damped}, plain_iteration(), endless}}; break;
    case Method::sor:
    case Method::backward_sor:
      for (const double relaxation : {overdriven, damped}) {
        const Order direction = method == Method::sor ? Order::ascending : Order::descending;
        schemes.push_back({method, {{direction}, relaxation}, plain_iteration(), relaxation > 1 ? 4000 : endless});
      }
      break;
    case Method::bicgstab: schemes = {{method, twice, bicgstab(), endless}}; break;
    case Method::gmres: schemes = {{method, twice, gmres(depth), endless}}; break;
    case Method::arnoldi: schemes = {{method, twice, arnoldi(depth), endless}}; break;
    case Method::anderson: schemes = {{method, twice, anderson(std::min(depth / 2, 5)), endless}}; break;
  }
  std::erase_if(schemes, [&](const Scheme& scheme) { return scheme.vectors() > vectors; });
  return schemes;
}

Order order_of_flow(const Descriptor&) { return Order::ascending; }

}  // namespace peps
