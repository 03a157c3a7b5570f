// What every engine returns: results, and how they were found.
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

/// The relative error that is proved, unless another is asked for.
constexpr double usual_tolerance = 1e-6;

struct Result {
  /// What `error` means.
  enum class Kind : std::uint8_t {
    proved,    ///< A bound on the absolute error of `value`.
    interval,  ///< The half-width of a 95% confidence interval.
    estimate,  ///< Nothing: it is undefined.
  };

  std::string name;
  double value = 0;
  double error = 0;
  Kind kind = Kind::proved;
  std::optional<double> change = {};               ///< With fitted phases: how much it moves when they are doubled.
  std::map<std::string, double> derivatives = {};  ///< By parameter, if asked for.
  std::map<std::string, double> derivative_errors = {};  ///< A proved bound for each of `derivatives`.

  /// From samples, or from a method that proves nothing. It is an estimate if the error is undefined.
  static Result unproved(std::string name, double value, double error);
};

/// In the order of `Result::Kind`.
const std::vector<std::string>& kind_names();
const std::string& name_of(Result::Kind kind);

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
  std::optional<double> horizon = {};  ///< The length of each, for the long run.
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

/// Throws `LimitError` unless the solutions at so many times fit the memory, with `more` bytes for each measure at
/// each.
void require_room_for_results(const Network& network, std::size_t times, const Resources& resources, double more = 0);

}  // namespace peps
