#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "engine/run.h"

namespace millrace {

struct StepMeter {
  std::atomic<std::chrono::steady_clock::rep> ticks{0};
  std::atomic<std::int64_t> spilled_bytes{0};
  std::int64_t rows = 0;  ///< Changed only in turn.

  double seconds() const;
};

/// A meter for each name in a plan.
class StepMeters {
 public:
  explicit StepMeters(const Plan& plan);

  StepMeter& of(std::string_view name) { return meters_.find(name)->second; }
  /// Of them all.
  double seconds() const;
  void add_to(std::map<std::string, StepFigures>& figures) const;

 private:
  void add(const std::vector<Branch>& branches);

  std::map<std::string, StepMeter, std::less<>> meters_;
};

/// Charges this thread's time to a meter while it lasts, and pauses the one before.
class Charging {
 public:
  explicit Charging(StepMeter& meter) : outer_(switch_to(&meter)) {}
  Charging(const Charging&) = delete;
  Charging& operator=(const Charging&) = delete;
  ~Charging() { switch_to(outer_); }

 private:
  static StepMeter* switch_to(StepMeter* meter);

  StepMeter* outer_;
};

/// Also charges what the writer does in turn and after it.
std::unique_ptr<TableWriter> metered(std::unique_ptr<TableWriter> writer, StepMeter& meter);

}  // namespace millrace
