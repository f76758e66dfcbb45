#include "formats/parquet/reader.h"

#include <arrow/record_batch.h>
#include <arrow/type_traits.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <arrow/util/float16.h>
#include <cmath>
#include <map>
#include <ranges>

#include "base/diagnostic.h"
#include "base/tight_memory.h"
#include "formats/file_bytes.h"
#include "formats/parquet/stored_schema.h"
#include "types/calendar.h"
#include "types/row_loop.h"
#include "types/take.h"
#include "types/text_builder.h"
#include "types/type_names.h"

namespace millrace {
namespace {

constexpr std::int64_t most_batch_rows = std::int64_t{1} << 13;

/// A file's footer, and what follows from it.
struct ParquetFile {
  SharedText bytes;
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema;
  std::vector<std::vector<int>> leaves;  ///< Of each column.
  /// Whether the footer names forms that nothing here computes with.
  bool needs_plain_footer = false;
  arrow::TimeUnit::type int96_unit = arrow::TimeUnit::NANO;

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error("bad-parquet", "cannot read this as Parquet: {}", cause)
        .in_file(bytes->name())
        .hint("check that it is a Parquet file and was copied to its end");
  }

  void require(const arrow::Status& status) const {
    if (!status.ok()) fail(status.message());
  }

  void guard(const std::function<void()>& action) const {
    try {
      action();
    } catch (const parquet::ParquetException& error) {
      fail(error.what());
    }
  }

  /// Arrow reads columns in the form that their writer had, such as dictionaries, unless the footer names another.
  void use_plain_footer() {
    if (!std::exchange(needs_plain_footer, false)) return;
    const auto properties = parquet::WriterProperties::Builder().created_by(metadata->created_by())->build();
    std::shared_ptr<parquet::FileMetaData> changed = parquet::FileMetaDataBuilder::Make(metadata->schema(), properties)
                                                         ->Finish(parquet_pages::footer_entry_of(*schema));
    changed->AppendRowGroups(*metadata);
    metadata = std::move(changed);
  }

  /// Each reads on one thread, a buffer at a time, so a huge row group is never held whole.
  std::unique_ptr<parquet::arrow::FileReader> open(std::int64_t batch_rows) const {
    parquet::ReaderProperties properties;
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    properties.set_buffer_size(std::int64_t{64} << 10);
    parquet::ArrowReaderProperties arrow_properties(/*use_threads=*/false);
    arrow_properties.set_batch_size(batch_rows);
    arrow_properties.set_pre_buffer(false);
    arrow_properties.set_arrow_extensions_enabled(false);
    arrow_properties.set_coerce_int96_timestamp_unit(int96_unit);
    parquet::arrow::FileReaderBuilder builder;
    require(builder.Open(as_arrow_file(bytes), properties, metadata));
    std::unique_ptr<parquet::arrow::FileReader> reader;
    require(builder.properties(arrow_properties)->Build(&reader));
    return reader;
  }
};

/// Whether an INT96 timestamp, such as the common end date 9999-12-31, lies outside what nanoseconds can count.
bool has_distant_timestamp(parquet::ParquetFileReader& file) {
  constexpr std::int64_t most_days = 106'750;
  const auto is_distant = [](const parquet::Int96& time) {
    return std::abs(time.value[2] - parquet::kJulianToUnixEpochDays) > most_days;
  };
  const parquet::FileMetaData& metadata = *file.metadata();
  for (int leaf = 0; leaf < metadata.num_columns(); ++leaf) {
    if (metadata.schema()->Column(leaf)->physical_type() != parquet::Type::INT96) continue;
    std::vector<parquet::Int96> times(most_batch_rows);
    std::vector<std::int16_t> definition(most_batch_rows);
    std::vector<std::int16_t> repetition(most_batch_rows);
    for (int group = 0; group < metadata.num_row_groups(); ++group) {
      const auto column = std::static_pointer_cast<parquet::Int96Reader>(file.RowGroup(group)->Column(leaf));
      std::int64_t count = 0;
      while (column->ReadBatch(most_batch_rows, definition.data(), repetition.data(), times.data(), &count) > 0) {
        if (std::any_of(times.begin(), times.begin() + count, is_distant)) return true;
      }
    }
  }
  return false;
}

/// Spark's count from the Julian epoch overflows past the year 287,564. Arrow then takes the negative day and time that
/// it wrote as unsigned, which moves them by a constant, to where no true value lies.
ArrayPtr with_spark_overflow_undone(const ArrayPtr& times) {
  constexpr std::uint64_t shift = (std::uint64_t{micros_per_day} << 32) + (UINT64_MAX / 1000);
  constexpr std::int64_t first_to_overflow = INT64_MAX - (parquet::kJulianToUnixEpochDays * micros_per_day);
  return map_slots({times, times->type()}, [](std::int64_t micros) {
    const auto moved = static_cast<std::int64_t>(static_cast<std::uint64_t>(micros) - shift);
    return moved > first_to_overflow ? moved : micros;
  });
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

/// Opening a reader is most of the cost of a small file, so this opens one if it can.
ParquetFile open_footer(const InputFile& input, const Resources& resources) {
  ParquetFile file{.bytes = open_bytes(input, resources)};
  auto reader = file.open(1);
  file.metadata = reader->parquet_reader()->metadata();
  file.guard([&] {
    if (!has_distant_timestamp(*reader->parquet_reader())) return;
    file.int96_unit = arrow::TimeUnit::MICRO;
    reader = file.open(1);
  });
  arrow::FieldVector fields;
  for (const parquet::arrow::SchemaField& field : reader->manifest().schema_fields) {
    fields.push_back(field.field);
    add_leaves(field, file.leaves.emplace_back());
  }
  const arrow::Schema stored(std::move(fields));
  file.schema = parquet_pages::plain_schema(stored);
  file.needs_plain_footer = !file.schema->Equals(stored);
  const auto is_nested = [](const auto& field) { return arrow::is_nested(field->type()->storage_id()); };
  if (file.needs_plain_footer && std::ranges::any_of(stored.fields(), is_nested)) {
    // Inner fields keep some of what the file says of them, and only a reader can tell what.
    file.use_plain_footer();
    file.require(file.open(1)->GetSchema(&file.schema));
  }
  if (!file.schema->HasDistinctFieldNames()) {
    throw Error("bad-parquet", "two columns have the same name").in_file(input.name()).hint("rename one of them");
  }
  return file;
}

/// Nothing computes with a decimal of over 38 digits or a half float. They become exact text, and floats.
ArrayPtr computable(const ArrayPtr& column) {
  if (column->type_id() == arrow::Type::HALF_FLOAT) {
    return map_slots({column, arrow::float32()},
                     [](std::uint16_t bits) { return arrow::util::Float16::FromBits(bits).ToFloat(); });
  }
  if (column->type_id() == arrow::Type::DECIMAL256) {
    const auto& decimals = static_cast<const arrow::Decimal256Array&>(*column);
    TextBuilder texts;
    for (std::int64_t row = 0; row < column->length(); ++row)
      column->IsNull(row) ? texts.append_null() : texts.append(decimals.FormatValue(row));
    return texts.finish();
  }
  if (column->num_fields() == 0) return column;
  const auto data = column->data()->Copy();
  arrow::FieldVector fields = column->type()->fields();
  for (std::size_t field = 0; field < fields.size(); ++field) {
    data->child_data[field] = computable(arrow::MakeArray(data->child_data[field]))->data();
    fields[field] = fields[field]->WithType(data->child_data[field]->type);
  }
  if (column->type_id() == arrow::Type::STRUCT) data->type = arrow::struct_(fields);
  if (column->type_id() == arrow::Type::LIST) data->type = arrow::list(fields[0]);
  if (column->type_id() == arrow::Type::MAP) data->type = std::make_shared<arrow::MapType>(fields[0]);
  return arrow::MakeArray(data);
}

/// Decodes some columns of one row group, a batch at a time.
class GroupDecoder {
 public:
  GroupDecoder(const ParquetFile& file, int group, const std::vector<int>& leaves, std::int64_t batch_rows)
      : file_(&file), reader_(file.open(batch_rows)) {
    file.guard([&] {
      auto batches = reader_->GetRecordBatchReader({group}, leaves);
      file.require(batches.status());
      batches_ = std::move(*batches);
    });
  }

  /// No rows at the end.
  Batch next() {
    std::shared_ptr<arrow::RecordBatch> records;
    file_->guard([&] { file_->require(batches_->ReadNext(&records)); });
    return records ? Batch{records->columns(), records->num_rows()} : Batch();
  }

 private:
  const ParquetFile* file_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

/// A row group is a morsel. One that is too large for that is decoded as it is cut, its columns on several threads.
class ParquetReader final : public FileReader {
 public:
  ParquetReader(ParquetFile file, const std::vector<std::string>& wanted, Resources resources, ByteRange part)
      : file_(std::move(file)),
        resources_(std::move(resources)),
        next_group_(group_at(part.begin)),
        end_group_(group_at(part.end)) {
    file_.use_plain_footer();
    std::map<int, int> read_columns;
    for (const std::string& name : wanted) {
      const int field = file_.schema->GetFieldIndex(name);
      if (field < 0) {
        places_.push_back(-1);
        continue;
      }
      const auto [place, added] = read_columns.try_emplace(field, read_columns.size());
      if (added) leaves_.push_back(file_.leaves[field]);
      places_.push_back(place->second);
    }
  }

  std::unique_ptr<Morsel> next() override {
    while (true) {
      if (Batch decoded = decode_large_group(); decoded.rows > 0)
        return std::make_unique<Part>(*this, -1, std::move(decoded));
      if (next_group_ == end_group_) return nullptr;
      const int group = next_group_++;
      if (bytes_in(group) <= morsels_in_large_group * resources_.morsel_bytes || leaves_.empty())
        return std::make_unique<Part>(*this, group, Batch());
      const std::size_t count = std::min<std::size_t>(leaves_.size(), 2 * static_cast<std::size_t>(resources_.threads));
      for (std::size_t share = 0; share < count; ++share)
        decoders_.push_back(decoder_of(group, leaves_.size() * share / count, leaves_.size() * (share + 1) / count));
    }
  }

 private:
  static constexpr std::int64_t morsels_in_large_group = 32;

  /// A row group, or with a negative one, rows that are already decoded.
  class Part final : public Morsel {
   public:
    Part(const ParquetReader& reader, int group, Batch decoded)
        : reader_(reader), group_(group), decoded_(std::move(decoded)) {}

    void read(const BatchHandler& emit) override {
      if (group_ < 0) return emit(reader_.in_wanted_order(decoded_));
      GroupDecoder decoder = reader_.decoder_of(group_, 0, reader_.leaves_.size());
      for (Batch batch; (batch = decoder.next()).rows > 0;) emit(reader_.in_wanted_order(batch));
    }

    double share() const override {
      const parquet::FileMetaData& metadata = *reader_.file_.metadata;
      const std::int64_t rows = group_ < 0 ? decoded_.rows : metadata.RowGroup(group_)->num_rows();
      return static_cast<double>(rows) / static_cast<double>(std::max({metadata.num_rows(), rows, std::int64_t{1}}));
    }

   private:
    const ParquetReader& reader_;
    int group_;
    Batch decoded_;
  };

  /// Row groups are taken to be of one size, which is as good as any rule that all parts share.
  int group_at(std::int64_t offset) const {
    const int groups = file_.metadata->num_row_groups();
    const double share = static_cast<double>(offset) / static_cast<double>(file_.bytes->size());
    return share >= 1 ? groups : static_cast<int>(std::lround(share * groups));
  }

  /// Each value counts as at least a word, since encoding may shrink it to nothing.
  std::int64_t bytes_in(int number) const {
    std::int64_t bytes = 1;
    file_.guard([&] {
      const auto group = file_.metadata->RowGroup(number);
      for (const int leaf : std::views::join(leaves_)) {
        const auto chunk = group->ColumnChunk(leaf);
        bytes += std::max(chunk->total_uncompressed_size(), 8 * chunk->num_values());
      }
    });
    return bytes;
  }

  /// Of those columns among the ones read. A batch of them all is about a morsel's worth, or several if rows are wide.
  GroupDecoder decoder_of(int group, std::size_t begin, std::size_t end) const {
    const std::int64_t rows = std::max<std::int64_t>(file_.metadata->RowGroup(group)->num_rows(), 1);
    const std::int64_t row_bytes = std::max<std::int64_t>(bytes_in(group) / rows, 0) + 1;
    std::vector<int> leaves;
    for (std::size_t column = begin; column < end; ++column)
      std::ranges::copy(leaves_[column], std::back_inserter(leaves));
    const std::int64_t bytes = morsel_bytes_for(std::ssize(leaves_), resources_);
    return {file_, group, leaves, std::clamp<std::int64_t>(bytes / row_bytes, 1, most_batch_rows)};
  }

  Batch decode_large_group() {
    if (decoders_.empty()) return {};
    std::vector<Batch> shares(decoders_.size());
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(std::size_t{0}, shares.size(),
                        [&](std::size_t share) { shares[share] = decoders_[share].next(); });
    });
    Batch batch{.rows = shares[0].rows};
    for (const Batch& share : shares) {
      if (share.rows != batch.rows) file_.fail("its columns differ in length");
      std::ranges::copy(share.columns, std::back_inserter(batch.columns));
    }
    if (batch.rows == 0) decoders_.clear();
    return batch;
  }

  Batch in_wanted_order(const Batch& decoded) const {
    resources_.cancellation->check();
    Batch batch{.rows = decoded.rows};
    for (const int place : places_)
      batch.columns.push_back(place < 0 ? unread_column(batch.rows) : computable(decoded.columns[place]));
    for (ArrayPtr& column : batch.columns) {
      if (file_.int96_unit == arrow::TimeUnit::MICRO && column->type()->Equals(timestamp_type()))
        column = with_spark_overflow_undone(column);
    }
    return batch;
  }

  ParquetFile file_;
  Resources resources_;
  std::vector<std::vector<int>> leaves_;  ///< Of each column that is read.
  std::vector<int> places_;               ///< For each wanted name, its place among the columns read, or -1.
  int next_group_;
  int end_group_;
  std::vector<GroupDecoder> decoders_;
};

}  // namespace

std::shared_ptr<arrow::Schema> read_parquet_schema(const InputFile& file, const Resources& resources) {
  arrow::FieldVector fields = open_footer(file, resources).schema->fields();
  for (auto& field : fields) field = field->WithType(computable(null_column(field->type(), 0))->type());
  return arrow::schema(fields);
}

std::unique_ptr<FileReader> open_parquet(const InputFile& file, const std::vector<std::string>& wanted,
                                         const Resources& resources, ByteRange part) {
  return std::make_unique<ParquetReader>(open_footer(file, resources), wanted, resources, part);
}

}  // namespace millrace
