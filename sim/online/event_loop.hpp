// What every policy runs on: a clock with its agenda, random numbers, and a record of what happened.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "peps/base/intern.hpp"
#include "sim/online/scenario.hpp"
#include "sim/random/variates.hpp"
#include "sim/statistics/pooling.hpp"
#include "sim/statistics/pulse.hpp"
#include "sim/workflow/agenda.hpp"

namespace peps {

/// One run.
class EventLoop {
 public:
  struct Event {
    double time;
    int kind;  ///< Of events at one time, the least kind goes first, and then the one that was planned first.
    int subject;
  };

  /// What it leaves behind.
  struct Record {
    Observations main;               ///< The makespan, or the response times.
    std::array<double, 2> halves{};  ///< The mean response times of the earlier and the later jobs.
    std::vector<double> figures;     ///< The policy's own.
    std::vector<TaskExecution> executions;
  };

  /// Of its response times, it keeps about `most_kept`.
  EventLoop(std::uint64_t seed, std::uint64_t number, const Pulse& pulse, bool traces, double most_kept)
      : seed_(seed),
        number_(number),
        pulse_(pulse),
        traces_(traces),
        most_kept_(most_kept),
        choices_({seed, Purpose::choice}, number) {}

  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] double now() const { return agenda_.now(); }

  void plan(double time, int kind, int subject) {
    agenda_.plan({time, static_cast<std::uint64_t>(kind) << kind_shift | planned_++, subject});
  }

  [[nodiscard]] bool is_idle() const { return agenda_.is_idle(); }
  /// Whether another event is planned for this instant.
  [[nodiscard]] bool is_due() const { return agenda_.is_due(); }

  /// Moves the clock to the next event, and takes it off the agenda.
  Event next() {
    spend(1);
    const auto [time, order, subject] = agenda_.next();
    return {time, static_cast<int>(order >> kind_shift), subject};
  }

  /// Counts work that is worth this many events, so that a slow run can still be stopped.
  void spend(std::uint64_t events) {
    if ((spent_ += events) < 65536) return;
    spent_ = 0;
    pulse_.beat();
  }

  Stream& choices() { return choices_; }

  /// A stream of its own at each call, so that changing one law or rule leaves the other numbers as they were.
  Variates& variates(const Shape& shape) {
    return variates_.emplace_back(shape, Key{seed_, Purpose::path, static_cast<std::uint32_t>(variates_.size())},
                                  number_);
  }

  /// With a processor of -1, the job takes `width` of whichever are free.
  void trace(int job, int processor, double start, double finish, int width = 1) {
    if (!traces_) return;
    constexpr double bytes_per_execution = 256;  // With its lines in a trace.
    pulse_.resources().require(bytes_per_execution * static_cast<double>(record.executions.size() + width), "the trace",
                               "give it fewer jobs");
    record.executions.insert(record.executions.end(), width, {job, processor, start, finish});
  }

  void finish(double makespan) { record.main = {1, makespan, {makespan}}; }

  /// Of the job at this place among the `jobs` that are measured.
  void respond(double response, int place, int jobs) {
    ++record.main.count;
    record.main.total += response;
    record.halves[2L * place < jobs ? 0 : 1] += 2 * response / jobs;
    if (Hasher().add(place, number_).value() * static_cast<double>(jobs) < most_kept_ * 0x1p32)
      record.main.kept.push_back(response);
  }

  Record record;

 private:
  static constexpr unsigned kind_shift = 56;

  std::uint64_t seed_;
  std::uint64_t number_;
  const Pulse& pulse_;
  bool traces_;
  double most_kept_;

  std::uint64_t planned_ = 0;
  std::uint64_t spent_ = 0;
  Agenda agenda_;
  Stream choices_;
  std::deque<Variates> variates_;
};

}  // namespace peps
