// Which waiting jobs start. Planning goes by the times that were requested.
#pragma once

#include <memory>
#include <span>

#include "sim/online/swf.hpp"

namespace peps {

class Queue {
 public:
  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  /// Jobs are submitted in their order. At one instant, those that end come first.
  virtual void submit(int job, double now) = 0;
  virtual void end(int job, double now) = 0;

  /// Adds the jobs that start now. Returns when to ask again, if nothing happens before.
  virtual double schedule(double now, std::vector<int>& started) = 0;
};

/// The jobs must outlive each of these.
std::unique_ptr<Queue> first_come_queue(std::span<const RigidJob> jobs, int processors);
/// A later job may pass the first if it does not delay that one.
std::unique_ptr<Queue> easy_queue(std::span<const RigidJob> jobs, int processors);
/// Each job is promised a start when it comes, and may only move earlier.
std::unique_ptr<Queue> conservative_queue(std::span<const RigidJob> jobs, int processors);

}  // namespace peps
