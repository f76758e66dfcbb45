#include "engine/step_meters.h"

namespace millrace {
namespace {

using Clock = std::chrono::steady_clock;

class MeteredWriter : public TableWriter {
 public:
  MeteredWriter(std::unique_ptr<TableWriter> writer, StepMeter& meter) : writer_(std::move(writer)), meter_(meter) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override { return writer_->prepare(batch); }

  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    const Charging charging(meter_);
    FollowUp follow_up = writer_->append(std::move(prepared));
    if (!follow_up) return {};
    return [this, follow_up = std::move(follow_up)] {
      const Charging later(meter_);
      follow_up();
    };
  }

  void finish() override {
    const Charging charging(meter_);
    writer_->finish();
  }

 private:
  std::unique_ptr<TableWriter> writer_;
  StepMeter& meter_;
};

}  // namespace

double StepMeter::seconds() const { return std::chrono::duration<double>(Clock::duration(ticks.load())).count(); }

StepMeters::StepMeters(const Plan& plan) {
  for (const Sink& sink : plan.sinks) meters_[sink.name];
  for (const Plan::Blocking& blocking : plan.blocking_steps) meters_[blocking.name];
  for (const Stage& stage : plan.stages) add(stage.branches);
}

void StepMeters::add(const std::vector<Branch>& branches) {
  for (const Branch& branch : branches) {
    meters_[branch.name];
    add(branch.next);
  }
}

double StepMeters::seconds() const {
  double total = 0;
  for (const auto& [name, meter] : meters_) total += meter.seconds();
  return total;
}

void StepMeters::add_to(std::map<std::string, StepFigures>& figures) const {
  for (const auto& [name, meter] : meters_) {
    StepFigures& step = figures[name];
    if (step.rows == 0) step.rows = meter.rows;  // A source's records have been counted.
    step.seconds += meter.seconds();
    step.spilled_bytes += meter.spilled_bytes;
  }
}

StepMeter* Charging::switch_to(StepMeter* meter) {
  thread_local StepMeter* current = nullptr;
  thread_local Clock::time_point since;
  const Clock::time_point now = Clock::now();
  if (current != nullptr) current->ticks += (now - since).count();
  since = now;
  return std::exchange(current, meter);
}

std::unique_ptr<TableWriter> metered(std::unique_ptr<TableWriter> writer, StepMeter& meter) {
  return std::make_unique<MeteredWriter>(std::move(writer), meter);
}

}  // namespace millrace
