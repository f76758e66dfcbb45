#include "cluster/task_steps.h"

#include "functions/repeatable_noise.h"
#include "transforms/registry.h"
#include "types/raw_buffer.h"

namespace millrace {
namespace {

/// A task's steps have been through the planner already.
class PlannedRowStep : public RowStep {
 public:
  Demand demand(const Demand& /*wanted*/) const override { return {Usage::everything()}; }
};

const std::int64_t* longs_of(const ArrayPtr& column) { return column->data()->GetValues<std::int64_t>(1); }

template <class Value>
ArrayPtr longs_by_row(std::int64_t rows, const Value& value) {
  RawBuffer<std::int64_t> longs;
  longs.make_room(rows);
  for (std::int64_t row = 0; row < rows; ++row) longs.push_back(value(row));
  return std::make_shared<arrow::Int64Array>(rows, longs.finish());
}

class ReceivedRowsStep : public BlockingStep {
 public:
  ReceivedRowsStep(std::optional<int> channel, ReceivedRows received)
      : channel_(channel), received_(std::move(received)) {}

  std::unique_ptr<Gathering> start(const Resources& /*resources*/) const override {
    return std::make_unique<Received>(*this);
  }
  Usage usage(std::size_t /*port*/, const Usage& wanted) const override { return wanted; }
  Json to_json() const override {
    return {{"step", "received rows"}, {"channel", channel_ ? Json(*channel_) : Json()}};
  }

 private:
  struct Received : Gathering {
    explicit Received(const ReceivedRowsStep& step) : step(step) {}
    std::unique_ptr<FileReader> output() override { return step.received_(step.channel_); }
    const ReceivedRowsStep& step;
  };

  std::optional<int> channel_;
  ReceivedRows received_;
};

class PickStep : public PlannedRowStep {
 public:
  PickStep(std::vector<int> positions, int fallback) : positions_(std::move(positions)), fallback_(fallback) {}

  void apply(Batch batch, std::int64_t /*first_row*/, const BatchHandler& emit) const override {
    Batch picked{.rows = batch.rows};
    for (const int position : positions_)
      picked.columns.push_back(position < 0 ? unread_column(batch.rows) : batch.columns[position]);
    if (fallback_ >= 0 && picked.columns.back()->null_count() > 0) {
      const ArrayPtr first = picked.columns.back();
      picked.columns.back() = longs_by_row(batch.rows, [&](std::int64_t row) {
        return longs_of(first->IsValid(row) ? first : batch.columns[fallback_])[row];
      });
    }
    emit(std::move(picked));
  }

  Json to_json() const override { return {{"step", "pick"}, {"positions", positions_}, {"fallback", fallback_}}; }

 private:
  std::vector<int> positions_;
  int fallback_;
};

class ShiftStep : public PlannedRowStep {
 public:
  explicit ShiftStep(int from_end) : from_end_(from_end) {}

  /// So `first_row` stays the task's.
  std::int64_t count(const Batch& /*batch*/) const override { return 0; }

  void apply(Batch batch, std::int64_t first_row, const BatchHandler& emit) const override {
    ArrayPtr& column = batch.columns.end()[-from_end_];
    const std::int64_t* values = longs_of(column);
    column = longs_by_row(batch.rows, [&](std::int64_t row) { return values[row] + first_row; });
    emit(std::move(batch));
  }

  Json to_json() const override { return {{"step", "shift"}, {"from_end", from_end_}}; }

 private:
  int from_end_;
};

/// Every step counts its rows, since random values go by their numbers.
class PlacedStep : public PlannedRowStep {
 public:
  PlacedStep(const StepPtr& step, std::int64_t first_row, std::string seed)
      : step_(std::static_pointer_cast<const RowStep>(step)), first_row_(first_row), seed_(std::move(seed)) {}

  bool counts_rows() const override { return true; }
  std::int64_t count(const Batch& batch) const override { return step_->count(batch); }

  void apply(Batch batch, std::int64_t first_row, const BatchHandler& emit) const override {
    const RepeatableNoise noise(seed_);
    step_->apply(std::move(batch), first_row_ + first_row, emit);
  }

  Json to_json() const override { return step_->to_json(); }

 private:
  std::shared_ptr<const RowStep> step_;
  std::int64_t first_row_;
  std::string seed_;
};

}  // namespace

StepPtr received_rows(std::optional<int> channel) { return std::make_shared<ReceivedRowsStep>(channel, nullptr); }

StepPtr pick_columns(std::vector<int> positions, int fallback) {
  return std::make_shared<PickStep>(std::move(positions), fallback);
}

StepPtr shift_column(int from_end) { return std::make_shared<ShiftStep>(from_end); }

StepPtr load_task_step(const Json& json, const ReceivedRows& received) {
  const std::string kind = json.at("step");
  if (kind == "pick") return pick_columns(json.at("positions"), json.at("fallback"));
  if (kind == "shift") return shift_column(json.at("from_end"));
  if (kind != "received rows") return load_step(json);
  const Json& channel = json.at("channel");
  return std::make_shared<ReceivedRowsStep>(channel.is_null() ? std::nullopt : std::optional(channel.get<int>()),
                                            received);
}

StepPtr placed_step(const StepPtr& step, std::int64_t first_row, std::string seed) {
  return std::make_shared<PlacedStep>(step, first_row, std::move(seed));
}

}  // namespace millrace
