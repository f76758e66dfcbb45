#include "formats/parquet/reader.h"

#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <arrow/util/float16.h>
#include <map>

#include "base/diagnostic.h"
#include "formats/file_bytes.h"
#include "formats/parquet/stored_schema.h"
#include "types/row_loop.h"
#include "types/take.h"
#include "types/text_builder.h"

namespace millrace {
namespace {

constexpr std::int64_t most_batch_rows = std::int64_t{1} << 13;

/// A file's footer, and what follows from it.
struct ParquetFile {
  SharedText bytes;
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema;
  arrow::TimeUnit::type int96_unit = arrow::TimeUnit::NANO;

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error("bad-parquet", "cannot read this as Parquet: {}", cause)
        .in_file(bytes->name())
        .hint("check that it is a Parquet file and was copied to its end");
  }

  void require(const arrow::Status& status) const {
    if (!status.ok()) fail(status.message());
  }

  /// Each reads on one thread, a buffer at a time, so a huge row group is never held whole.
  std::unique_ptr<parquet::arrow::FileReader> open(std::int64_t batch_rows) const {
    parquet::ReaderProperties properties;
    properties.enable_buffered_stream();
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

/// Arrow reads columns in the form that their writer had, such as dictionaries, unless the footer names another.
std::shared_ptr<parquet::FileMetaData> with_schema(const parquet::FileMetaData& metadata, const arrow::Schema& schema) {
  const auto properties = parquet::WriterProperties::Builder().created_by(metadata.created_by())->build();
  std::shared_ptr<parquet::FileMetaData> changed =
      parquet::FileMetaDataBuilder::Make(metadata.schema(), properties)->Finish(parquet_pages::footer_entry_of(schema));
  changed->AppendRowGroups(metadata);
  return changed;
}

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

ParquetFile open_footer(const InputFile& input, const Resources& resources) {
  ParquetFile file{.bytes = open_bytes(input, resources)};
  const auto read_schema = [&] {
    const auto reader = file.open(1);
    file.metadata = reader->parquet_reader()->metadata();
    file.require(reader->GetSchema(&file.schema));
  };
  read_schema();
  try {
    if (has_distant_timestamp(*file.open(1)->parquet_reader())) {
      file.int96_unit = arrow::TimeUnit::MICRO;
      read_schema();
    }
  } catch (const parquet::ParquetException& error) {
    file.fail(error.what());
  }
  if (const auto plain = parquet_pages::plain_schema(*file.schema); !plain->Equals(*file.schema)) {
    file.metadata = with_schema(*file.metadata, *plain);
    read_schema();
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

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

class ParquetReader final : public FileReader {
 public:
  ParquetReader(ParquetFile file, const std::vector<std::string>& wanted, Resources resources)
      : file_(std::move(file)), resources_(std::move(resources)) {
    const auto reader = file_.open(1);
    std::map<int, int> read_columns;
    for (const std::string& name : wanted) {
      const int field = file_.schema->GetFieldIndex(name);
      if (field < 0) {
        places_.push_back(-1);
        continue;
      }
      const auto [place, added] = read_columns.try_emplace(field, read_columns.size());
      if (added) add_leaves(reader->manifest().schema_fields[field], leaves_);
      places_.push_back(place->second);
    }
  }

  std::unique_ptr<Morsel> next() override {
    if (next_group_ == file_.metadata->num_row_groups()) return nullptr;
    return std::make_unique<Group>(*this, next_group_++);
  }

 private:
  class Group final : public Morsel {
   public:
    Group(const ParquetReader& reader, int number) : reader_(reader), number_(number) {}
    void read(const BatchHandler& emit) override {
      try {
        reader_.read_group(number_, emit);
      } catch (const parquet::ParquetException& error) {
        reader_.file_.fail(error.what());
      }
    }
    double share() const override { return 1.0 / reader_.file_.metadata->num_row_groups(); }

   private:
    const ParquetReader& reader_;
    int number_;
  };

  /// About a morsel's worth, counting each value as at least a word, since encoding may shrink it to nothing.
  std::int64_t batch_rows(int number) const {
    const auto group = file_.metadata->RowGroup(number);
    std::int64_t bytes = 1;
    for (const int leaf : leaves_) {
      const auto chunk = group->ColumnChunk(leaf);
      bytes += std::max(chunk->total_uncompressed_size(), 8 * chunk->num_values());
    }
    const std::int64_t row_bytes = 1 + (bytes / std::max<std::int64_t>(group->num_rows(), 1));
    return std::clamp<std::int64_t>(resources_.morsel_bytes / row_bytes, 1, most_batch_rows);
  }

  void read_group(int number, const BatchHandler& emit) const {
    const auto reader = file_.open(batch_rows(number));
    const auto batches = reader->GetRecordBatchReader({number}, leaves_);
    file_.require(batches.status());
    while (true) {
      resources_.cancellation->check();
      std::shared_ptr<arrow::RecordBatch> records;
      file_.require((*batches)->ReadNext(&records));
      if (!records) return;
      Batch batch{.rows = records->num_rows()};
      for (const int place : places_)
        batch.columns.push_back(place < 0 ? unread_column(batch.rows) : computable(records->column(place)));
      emit(std::move(batch));
    }
  }

  ParquetFile file_;
  Resources resources_;
  std::vector<int> leaves_;
  std::vector<int> places_;  ///< For each wanted name, its place among the columns read, or -1.
  int next_group_ = 0;
};

}  // namespace

std::shared_ptr<arrow::Schema> read_parquet_schema(const InputFile& file, const Resources& resources) {
  const std::shared_ptr<arrow::Schema> stored = open_footer(file, resources).schema;
  arrow::FieldVector fields = stored->fields();
  for (auto& field : fields) field = field->WithType(computable(null_column(field->type(), 0))->type());
  return arrow::schema(fields, stored->metadata());
}

std::unique_ptr<FileReader> open_parquet(const InputFile& file, const std::vector<std::string>& wanted,
                                         const Resources& resources) {
  return std::make_unique<ParquetReader>(open_footer(file, resources), wanted, resources);
}

}  // namespace millrace
