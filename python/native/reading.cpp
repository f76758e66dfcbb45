#include "reading.h"

#include "engine/handing_writer.h"
#include "interpreter.h"

namespace millrace::python {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t most_waiting_batches = 8;
/// How often a wait looks for a signal or a cancellation, neither of which can wake it.
constexpr std::chrono::milliseconds glance(20);

}  // namespace

class Reading::Destination : public SinkStep {
 public:
  explicit Destination(Reading& reading) : reading_(reading) {}

  std::unique_ptr<TableWriter> open(const Sink& sink, Staging& /*staging*/, const Resources& resources) const override {
    arrow::FieldVector fields;
    for (const Field& column : sink.columns) fields.push_back(arrow::field(column.name, column.type));
    const SchemaPtr schema = arrow::schema(fields);
    std::unique_lock opening(reading_.mutex_);
    reading_.schema_ = schema;
    reading_.changed_.notify_all();
    // A stream that nobody reads then holds up this thread, and none that other jobs share.
    reading_.wait_for_room(opening, *resources.cancellation);
    return handing_writer([&reading = reading_, &resources, schema](Batch batch) {
      RecordsPtr records = records_of(schema, std::move(batch));
      std::unique_lock lock(reading.mutex_);
      reading.wait_for_room(lock, *resources.cancellation);
      reading.batches_.push_back(std::move(records));
      reading.changed_.notify_all();
    });
  }

  Json to_json() const override { return {{"step", "rows for Python"}}; }

 private:
  Reading& reading_;
};

class Reading::Reader : public arrow::RecordBatchReader {
 public:
  explicit Reader(std::shared_ptr<Reading> reading) : reading_(std::move(reading)) {}

  ~Reader() override {
    if (has_read_) {
      reading_->job_.cancel();
    } else {
      reading_->is_claimed_ = false;
    }
  }

  SchemaPtr schema() const override { return reading_->schema(); }

  arrow::Status ReadNext(RecordsPtr* records) override {
    has_read_ = true;
    return without_gil([&] { return read(*records); });
  }

 private:
  arrow::Status read(RecordsPtr& records) {
    do {
      if (Clock::now() < next_glance_) continue;
      if (is_interrupted()) return reading_->job_.cancel(), arrow::Status::Cancelled("the reading was interrupted");
      next_glance_ = Clock::now() + glance;
    } while (!reading_->wait_for_batch(glance));
    records = reading_->take_batch();
    if (records || reading_->job_.outcome().status == 0) return arrow::Status::OK();
    std::string text;
    for (const Diagnostic& error : reading_->job_.outcome().errors) text += error.to_text();
    return arrow::Status::IOError(text);
  }

  std::shared_ptr<Reading> reading_;
  bool has_read_ = false;
  Clock::time_point next_glance_ = Clock::now() + glance;
};

Reading::Reading(std::vector<std::string> arguments, JobSettings settings)
    : job_(std::move(arguments), std::move(settings), hooks()) {}

Job::Hooks Reading::hooks() {
  const auto redirect = [this](Plan& plan) {
    for (Sink& sink : plan.sinks) {
      if (sink.file_names == std::vector<std::string>{"-"}) sink.destination = std::make_shared<Destination>(*this);
    }
  };
  const auto end = [this] {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    changed_.notify_all();
  };
  return {[redirect](JobSettings& settings, Outcome& /*outcome*/) { settings.on_plan = redirect; }, end};
}

void Reading::wait_for_room(std::unique_lock<std::mutex>& lock, const Cancellation& cancellation) {
  while (!changed_.wait_for(lock, glance, [this] { return is_wanted_ && batches_.size() < most_waiting_batches; }))
    cancellation.check();
}

bool Reading::wait_for_schema(Seconds most) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, most, [this] { return schema_ || has_ended_; });
}

bool Reading::wait_for_batch(Seconds most) {
  std::unique_lock lock(mutex_);
  if (!std::exchange(is_wanted_, true)) changed_.notify_all();
  return changed_.wait_for(lock, most, [this] { return !batches_.empty() || has_ended_; });
}

SchemaPtr Reading::schema() const {
  const std::scoped_lock lock(mutex_);
  return schema_;
}

RecordsPtr Reading::take_batch() {
  const std::scoped_lock lock(mutex_);
  if (batches_.empty()) return nullptr;
  RecordsPtr records = std::move(batches_.front());
  batches_.pop_front();
  changed_.notify_all();
  return records;
}

std::shared_ptr<arrow::RecordBatchReader> Reading::reader() { return std::make_shared<Reader>(shared_from_this()); }

}  // namespace millrace::python
