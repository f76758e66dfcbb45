#include "cluster/outlet_writers.h"

#include <algorithm>
#include <utility>

#include "cluster/block_file.h"
#include "cluster/task_steps.h"
#include "engine/batch_bytes.h"
#include "engine/file_sink.h"
#include "engine/handing_writer.h"
#include "engine/morsels.h"
#include "formats/file_parts.h"
#include "stores/temporary_names.h"
#include "transforms/project.h"
#include "transforms/registry.h"
#include "types/concatenate.h"
#include "types/key_table.h"

namespace millrace {

namespace {

using Kind = Outlet::Kind;

/// Takes each batch in order, and then has a last word.
class OutletWriter : public TableWriter {
 public:
  explicit OutletWriter(const OutletContext& context) : context(context) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const final { return handing_->prepare(batch); }
  FollowUp append(std::unique_ptr<Prepared> prepared) final {
    context.report.bytes += prepared->bytes;
    return handing_->append(std::move(prepared));
  }

 protected:
  virtual void accept(const Batch& batch) = 0;

  void send(const Batch& rows, int partition) {
    context.sent.add(block_of({context.outlet.channel, context.task, blocks_++}, rows), partition);
  }

  const OutletContext context;

 private:
  std::unique_ptr<TableWriter> handing_ = handing_writer([this](const Batch& batch) { accept(batch); });
  std::int32_t blocks_ = 0;
};

/// Gathers enough rows to give each partition a block that is worth sending.
class ShuffleWriter : public OutletWriter {
 public:
  using OutletWriter::OutletWriter;

  void finish() override {
    if (gathered_.empty()) return;
    const Batch rows = gathered_.size() == 1 ? gathered_[0] : concatenate(gathered_);
    gathered_.clear();
    // A block is copied on its way to Spark, so a busy partition's rows go in several.
    const std::int64_t morsels = std::exchange(gathered_bytes_, 0) / context.resources.morsel_bytes;
    const std::size_t most_rows = rows.rows / std::max<std::int64_t>(morsels, 1) + 1;
    if (context.report.result.is_null()) context.report.result = types_to_json(types_of(rows));
    const GroupRows rows_of({partitions_of(rows), context.partitions});
    for (int partition = 0; partition < context.partitions; ++partition) {
      for (Rows left = rows_of[partition]; !left.empty();) {
        const Rows own = left.first(std::min(left.size(), most_rows));
        send(std::ssize(own) == rows.rows ? rows : take(rows, own), partition);
        left = left.subspan(own.size());
      }
    }
  }

 private:
  void accept(const Batch& batch) override {
    constexpr std::int64_t most_morsels = 32;
    gathered_.push_back(batch);
    gathered_bytes_ += bytes_of(batch);
    if (gathered_bytes_ >=
        std::min<std::int64_t>(context.partitions / 2, most_morsels) * context.resources.morsel_bytes)
      finish();
  }

  std::vector<std::int32_t> partitions_of(const Batch& rows) const {
    const Outlet& outlet = context.outlet;
    std::vector<std::int32_t> partitions(rows.rows);
    const auto fill = [&](const auto& partition_of) {
      for (std::int64_t row = 0; row < rows.rows; ++row) partitions[row] = static_cast<std::int32_t>(partition_of(row));
    };
    if (context.partitions == 1) return partitions;
    if (outlet.kind == Kind::by_place) {
      const auto* places = rows.columns.back()->data()->GetValues<std::int64_t>(1);
      fill([&](std::int64_t row) { return places[row] >> place_bits; });
    } else if (outlet.kind == Kind::by_hash) {
      // A hash table goes by the top bits, so a partition's keys still fill one evenly.
      const HashedKeys keys(Keys(rows, outlet.keys));
      fill([&](std::int64_t row) { return keys.hash(row) % static_cast<std::uint32_t>(context.partitions); });
    } else if (outlet.kind == Kind::by_run) {
      const Keys keys(rows, outlet.keys);
      const RangeBound& first = outlet.bounds[context.task];
      fill([&](std::int64_t row) { return keys[row] == first.key ? first.task : context.task; });
    } else {
      const Keys keys(rows, outlet.keys);
      fill([&](std::int64_t row) {
        const auto is_reached = [&](const RangeBound& bound) {
          const int order = keys[row].compare(bound.key);
          return order > 0 || (order == 0 && (outlet.keeps_keys_whole || context.task >= bound.task));
        };
        return std::ranges::partition_point(outlet.bounds, is_reached) - outlet.bounds.begin();
      });
    }
    return partitions;
  }

  std::vector<Batch> gathered_;
  std::int64_t gathered_bytes_ = 0;
};

class CollectWriter : public OutletWriter {
 public:
  using OutletWriter::OutletWriter;
  void finish() override {}

 private:
  void accept(const Batch& batch) override {
    if (context.report.bytes > context.outlet.most_bytes) throw TooMuchToCollect{};
    send(batch, to_driver);
  }
};

/// Takes every so many rows, and doubles that step whenever it has twice the keys that it needs.
class SampleWriter : public OutletWriter {
 public:
  using OutletWriter::OutletWriter;
  void finish() override { context.report.result = KeySample{keys_, context.report.bytes}; }

 private:
  void accept(const Batch& batch) override {
    // Any start of a key will do as a bound.
    constexpr std::size_t longest_key = 512;
    const std::size_t wanted = context.outlet.detail;
    while (batch.rows / step_ + keys_.size() > 2 * wanted) thin_out();
    std::vector<std::int32_t> rows;
    for (; next_row_ < batch.rows; next_row_ += step_) rows.push_back(static_cast<std::int32_t>(next_row_));
    next_row_ -= batch.rows;
    if (rows.empty()) return;
    const Keys keys(take(batch, rows), context.outlet.keys);
    for (const std::string_view key : keys.each()) keys_.emplace_back(key.substr(0, longest_key));
  }

  void thin_out() {
    step_ *= 2;
    for (std::size_t kept = 0; kept < keys_.size() / 2; ++kept) keys_[kept] = std::move(keys_[(2 * kept) + 1]);
    keys_.resize(keys_.size() / 2);
  }

  std::vector<std::string> keys_;
  std::int64_t step_ = 1;
  std::int64_t next_row_ = 0;
};

class EndKeysWriter : public OutletWriter {
 public:
  using OutletWriter::OutletWriter;
  void finish() override {}

 private:
  void accept(const Batch& batch) override {
    const Keys keys(take(batch, std::array{0, static_cast<int>(batch.rows - 1)}), context.outlet.keys);
    Json& ends = context.report.result;
    if (ends.is_null()) ends[0] = keys[0];
    ends[1] = keys[1];
  }
};

class CountWriter : public OutletWriter {
 public:
  using OutletWriter::OutletWriter;
  void finish() override { context.report.result = count_; }

 private:
  void accept(const Batch& batch) override {
    const Json& detail = context.outlet.detail;
    if (context.outlet.kind == Kind::last_value) {
      count_ = batch.columns.end()[-detail.get<int>()]->data()->GetValues<std::int64_t>(1)[batch.rows - 1];
      return;
    }
    if (!step_ && !detail.is_null()) step_ = std::static_pointer_cast<const RowStep>(load_step(detail));
    count_ += step_ ? step_->count(batch) : batch.rows;
  }

  std::shared_ptr<const RowStep> step_;
  std::int64_t count_ = 0;
};

/// No two attempts share a name, so the driver takes the files of one attempt, whatever the others wrote.
std::string attempt_prefix(const OutletContext& context) {
  return fmt::format("{}{}{}", context.outlet.prefix, context.task, TemporaryNames::new_prefix());
}

class BlockFileOutlet : public OutletWriter {
 public:
  explicit BlockFileOutlet(const OutletContext& context) : OutletWriter(context) {}
  void finish() override { context.report.result = file_ ? file_->finish().to_json() : Json(); }

 private:
  void accept(const Batch& batch) override {
    if (!file_) file_.emplace(attempt_prefix(context) + "rows");
    file_->add(block_of({}, batch));
  }

  std::optional<BlockFileWriter> file_;
};

class FilePartsWriter : public TableWriter {
 public:
  FilePartsWriter(const OutletContext& context, const Sink& sink) : report_(context.report) {
    const auto open = [this, &sink, &resources = context.resources, schema = schema_of(sink),
                       prefix = attempt_prefix(context)](const std::string& path) {
      const std::string part = prefix + std::to_string(parts_.size());
      parts_.emplace_back(path, part);
      return open_part_writer(sink.format, schema, staging_.create(part), resources);
    };
    writer_ = route_rows(sink, open, context.resources);
  }

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override { return writer_->prepare(batch); }
  FollowUp append(std::unique_ptr<Prepared> prepared) override { return writer_->append(std::move(prepared)); }

  void finish() override {
    writer_->finish();
    staging_.commit();
    report_.result = parts_;
  }

 private:
  TaskReport& report_;
  Staging staging_;
  std::vector<std::pair<std::string, std::string>> parts_;
  std::unique_ptr<TableWriter> writer_;
};

}  // namespace

std::unique_ptr<TableWriter> open_outlet(const OutletContext& context, const Sink& sink) {
  const Kind kind = context.outlet.kind;
  if (context.outlet.shuffles()) return std::make_unique<ShuffleWriter>(context);
  if (kind == Kind::collect) return std::make_unique<CollectWriter>(context);
  if (kind == Kind::sample) return std::make_unique<SampleWriter>(context);
  if (kind == Kind::end_keys) return std::make_unique<EndKeysWriter>(context);
  if (kind == Kind::block_file) return std::make_unique<BlockFileOutlet>(context);
  if (kind == Kind::file_parts) return std::make_unique<FilePartsWriter>(context, sink);
  return std::make_unique<CountWriter>(context);
}

}  // namespace millrace
