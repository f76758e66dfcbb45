#include "jobs/copy/file_series.h"

#include <arrow/io/memory.h>

#include <atomic>

#include "engine/file_sink.h"
#include "engine/row_store.h"
#include "formats/compression.h"
#include "types/take.h"

namespace millrace {
namespace {

/// A file is finished by whoever is done with it last: the writer, or a follow-up on another thread.
struct OpenOutput {
  std::shared_ptr<arrow::io::OutputStream> stream;
  std::unique_ptr<TableWriter> writer;
  std::atomic<int> users = 1;

  void release() {
    if (--users > 0) return;
    std::exchange(writer, nullptr)->finish();
    check(stream->Close());
  }
};

class SeriesWriter : public TableWriter {
 public:
  SeriesWriter(const FileSeries& series, Staging& staging, const Resources& resources)
      : series_(series),
        staging_(staging),
        resources_(resources),
        schema_(schema_of(series.sink)),
        formatter_(
            open_writer(series.sink.format, schema_, std::make_shared<arrow::io::MockOutputStream>(), resources)) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override {
    auto rows = std::make_unique<Pending>();
    rows->input = static_cast<const arrow::Int32Array&>(*batch.columns.back()).Value(0);
    const Batch values{{batch.columns.begin(), batch.columns.end() - 1}, batch.rows};
    series_.most_rows > 0 ? void(rows->uncut = values) : void(rows->formatted = formatter_->prepare(values));
    rows->bytes = rows->formatted ? rows->formatted->bytes : bytes_of(values);
    return rows;
  }

  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    auto& rows = static_cast<Pending&>(*prepared);
    open_outputs_up_to(rows.input);
    if (rows.formatted) add(std::move(rows.formatted));
    for (std::int64_t done = 0; done < rows.uncut.rows;) {
      if (room_ == 0) open_next_part();
      const std::int64_t count = std::min(room_, rows.uncut.rows - done);
      add(formatter_->prepare(slice(rows.uncut, done, count)));
      done += count;
      room_ -= count;
    }
    return all_of(std::exchange(follow_ups_, {}));
  }

  void finish() override {
    open_outputs_up_to(std::numeric_limits<std::int32_t>::max());
    for (const FollowUp& follow_up : follow_ups_) follow_up();
    current_->release();
  }

 private:
  struct Pending : Prepared {
    std::int32_t input = 0;
    std::unique_ptr<Prepared> formatted;
    Batch uncut;
  };

  void open_outputs_up_to(std::int32_t input) {
    while (opened_ < series_.outputs.size() && series_.outputs[opened_].first_input <= input) {
      ++opened_;
      parts_ = 0;
      open_next_part();
    }
  }

  void open_next_part() {
    if (current_) follow_ups_.emplace_back([done = current_] { done->release(); });
    const FileSeries::Output& output = series_.outputs[opened_ - 1];
    const std::string number = series_.most_rows > 0 ? fmt::format("_{:05}", parts_++) : "";
    const std::filesystem::path path = output.path + number + output.extension;
    OutputFormat format = series_.sink.format;
    format.archive_entry = without_compression_extension(path.filename().string());
    current_ = std::make_shared<OpenOutput>(staging_.create(path));
    current_->writer = open_writer(format, schema_, current_->stream, resources_);
    room_ = series_.most_rows;
  }

  void add(std::unique_ptr<Prepared> formatted) {
    FollowUp follow_up = current_->writer->append(std::move(formatted));
    if (!follow_up) return;
    ++current_->users;
    follow_ups_.emplace_back([follow_up = std::move(follow_up), output = current_] {
      follow_up();
      output->release();
    });
  }

  const FileSeries& series_;
  Staging& staging_;
  const Resources& resources_;
  std::shared_ptr<arrow::Schema> schema_;
  /// Prepares rows for files that are not made until the rows' turn comes.
  std::unique_ptr<TableWriter> formatter_;
  std::shared_ptr<OpenOutput> current_;
  std::size_t opened_ = 0;
  std::int64_t parts_ = 0;
  std::int64_t room_ = 0;
  std::vector<FollowUp> follow_ups_;
};

}  // namespace

std::unique_ptr<TableWriter> open_file_series(const FileSeries& series, Staging& staging, const Resources& resources) {
  return std::make_unique<SeriesWriter>(series, staging, resources);
}

}  // namespace millrace
