// The results of a network, each with a proved bound on its error.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "peps/base/resources.hpp"
#include "peps/model/network.hpp"
#include "peps/results/distribution.hpp"

namespace peps {

enum class Method : std::uint8_t {
  automatic,
  direct,
  power,
  gauss_seidel,
  backward_gauss_seidel,
  sor,
  backward_sor,
  bicgstab,
  gmres,
  arnoldi,
  anderson,
  aggregation,
};

/// In the order of `Method`.
const std::vector<std::string>& method_names();
/// Throws `InputError` if there is none of this name.
Method method_named(std::string_view name);

struct SolveOptions {
  static constexpr double least_tolerance = 1e-14;

  double tolerance = 1e-6;  ///< The relative error to prove for each result.
  Method method = Method::automatic;
  bool distribution = false;  ///< Also give the probability of every state.
  bool lumping = true;
  std::optional<int> phases = {};  ///< To fit to each delay that is not made of them. The results then have no bound.
  Resources resources = {};

  /// Throws `InputError` if an option is out of range.
  void validate() const;
};

struct Result {
  std::string name;
  double value = 0;
  double error = 0;  ///< A bound on the absolute error of `value`; undefined if there is none.
  std::map<std::string, double> derivatives = {};  ///< By parameter, if asked for.
  bool is_proved = true;                           ///< If not, `error` is the half-width of a 95% confidence interval.
  std::optional<double> change = {};               ///< With fitted phases: how much it moves when they are doubled.
  std::map<std::string, double> derivative_errors = {};  ///< A proved bound for each of `derivatives`.
};

/// What a solve did.
struct SolveStatistics {
  /// An iterative method's own residual, relative to where it started.
  struct Sample {
    long sweeps;
    double residual;
    bool is_proof;
  };

  std::vector<std::string> methods;  ///< In the order in which they were first used.
  long sweeps = 0;                   ///< Passes over a descriptor.
  double seconds = 0;
  double compile_seconds = 0;  ///< The part spent finding the states and building descriptors.
  double proof_seconds = 0;    ///< The part spent proving the bounds.
  double descriptor_bytes = 0;
  std::vector<Sample> convergence;

  void used(std::string_view method);
};

/// States that were drawn: independent samples, or the steps of a trajectory.
struct Draws {
  std::vector<Automaton> automata;
  std::vector<int> states = {};    ///< Each automaton's position, draw after draw.
  std::vector<double> times = {};  ///< Of a trajectory: when each state was entered.
  std::vector<int> events = {};    ///< And by which event; -1 for the start or a slot.
  std::vector<std::string> event_names = {};
};

/// How estimates were come by.
struct Sampling {
  /// The steps that a sample's trajectories took to meet, or all its steps if only its results were settled.
  struct Coupling {
    double mean;
    double longest;
  };

  std::uint64_t samples = 0;
  std::uint64_t seed = 0;
  std::optional<Coupling> coupling = {};
  std::optional<double> events = {};   ///< In all trajectories.
  std::optional<double> weights = {};  ///< The length of each, for the long run.
  std::optional<Draws> draws = {};
};

struct Solution {
  std::optional<double> time;  ///< None for the long run.
  bool is_long_run = true;     ///< False if there is a time, or some measure has a finite one of its own.
  double states = 0;           ///< This and the next two are undefined if they were not counted.
  double solved_states = 0;    ///< After lumping.
  double closed_classes = 0;
  std::vector<Result> results;
  std::vector<std::string> warnings;
  SolveStatistics statistics;  ///< For all the times that were solved together.
  std::optional<Distribution> distribution;
  std::optional<Sampling> sampling;

  /// Throws `InputError` if there is no result of this name.
  const Result& operator[](std::string_view name) const;
};

/// The least memory that a solve needs for each state, and what it takes when it has enough.
constexpr double least_bytes_per_state = 32;
constexpr double usual_bytes_per_state = 72;

/// Throws `LimitError` unless the solutions at so many times fit the memory, with `more` bytes for each measure at
/// each.
void require_room_for_results(const Network& network, std::size_t times, const Resources& resources, double more = 0);

/// The long-run results. Throws `InputError` if the model is at fault, and `LimitError` if there is no answer within
/// the tolerance and the resources.
Solution solve(const Network& network, const SolveOptions& options = {});

/// The results at each of these times, or numbers of slots, from one pass.
std::vector<Solution> solve_at(const Network& network, std::span<const double> times, const SolveOptions& options = {});

struct WarmStart;

/// Solves one network after another. Those that differ only in their rates share their state space, and each starts
/// from the solutions before it. It is for one thread at a time.
class Solver {
 public:
  explicit Solver(SolveOptions options = {});

  Solution solve(const Network& network);
  std::vector<Solution> solve_at(const Network& network, std::span<const double> times);

 private:
  SolveOptions options_;
  std::shared_ptr<WarmStart> warm_start_;
};

}  // namespace peps
