#include "engine/file_sink.h"

#include <arrow/io/memory.h>

#include <algorithm>

#include "engine/morsels.h"
#include "engine/row_store.h"
#include "stores/folder.h"
#include "types/take.h"

namespace millrace {
namespace {

using Split = Sink::Split;

/// Sends each row to one of many files.
class SplitSink : public TableWriter {
 public:
  SplitSink(const Sink& sink, FileOpener open, const Resources& resources)
      : sink_(sink),
        open_(std::move(open)),
        formatter_(
            open_writer(sink.format, schema_of(sink), std::make_shared<arrow::io::MockOutputStream>(), resources)) {
    if (sink.split != Split::round_robin && sink.split != Split::hash) return;
    for (std::size_t part = 0; part < sink.file_names.size(); ++part) writer_for(part_path(part));
  }

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override {
    auto parts = std::make_unique<Parts>();
    if (sink_.split == Split::round_robin) {
      parts->undealt = batch;
      parts->bytes = bytes_of(batch);
    } else {
      prepare_parts(batch, rows_by_path(batch), *parts);
    }
    return parts;
  }

  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    auto& parts = static_cast<Parts&>(*prepared);
    if (sink_.split == Split::round_robin) prepare_parts(parts.undealt, deal(parts.undealt.rows), parts);
    std::vector<FollowUp> follow_ups;
    for (auto& [path, part] : parts.by_path) follow_ups.push_back(writer_for(path).append(std::move(part)));
    return all_of(std::move(follow_ups));
  }

  void finish() override {
    for (auto& [path, writer] : writers_) std::exchange(writer, nullptr)->finish();
  }

 private:
  using RowsByPath = std::map<std::string, std::vector<std::int32_t>>;

  struct Parts : Prepared {
    std::vector<std::pair<std::string, std::unique_ptr<Prepared>>> by_path;
    Batch undealt;
  };

  std::string part_path(std::size_t part) const { return join_path(sink_.folder, sink_.file_names[part]); }

  TableWriter& writer_for(const std::string& path) {
    auto& writer = writers_[path];
    if (!writer) writer = open_(path);
    return *writer;
  }

  void prepare_parts(Batch batch, const RowsByPath& rows_by_path, Parts& parts) const {
    batch.columns.resize(sink_.columns.size());
    for (const auto& [path, rows] : rows_by_path) {
      parts.by_path.emplace_back(path, formatter_->prepare(take(batch, rows)));
      parts.bytes += parts.by_path.back().second->bytes;
    }
  }

  RowsByPath deal(std::int64_t count) {
    RowsByPath rows_by_path;
    const auto parts = std::ssize(sink_.file_names);
    for (std::int32_t first = 0; first < std::min(parts, count); ++first) {
      auto& rows = rows_by_path[part_path((rows_dealt_ + first) % parts)];
      for (std::int64_t row = first; row < count; row += parts) rows.push_back(static_cast<std::int32_t>(row));
    }
    rows_dealt_ += count;
    return rows_by_path;
  }

  RowsByPath rows_by_path(const Batch& batch) const {
    std::vector<std::shared_ptr<arrow::StringArray>> keys;
    for (const ArrayPtr& key : std::span(batch.columns).subspan(sink_.columns.size())) {
      keys.push_back(std::static_pointer_cast<arrow::StringArray>(column_to_text(key)));
    }
    RowsByPath by_path;
    std::unordered_map<std::string, std::vector<std::int32_t>*> by_key;
    std::vector<std::string_view> values(keys.size());
    std::string joined;
    for (std::int32_t row = 0; row < batch.rows; ++row) {
      joined.clear();
      for (std::size_t key = 0; key < keys.size(); ++key) {
        values[key] = keys[key]->IsNull(row) ? "" : keys[key]->GetView(row);
        (joined += values[key]) += '\xFF';
      }
      auto& rows = by_key[joined];
      if (rows == nullptr) rows = &by_path[path_for(values, joined)];
      rows->push_back(row);
    }
    return by_path;
  }

  std::string path_for(const std::vector<std::string_view>& values, const std::string& joined) const {
    if (sink_.split == Split::hash) return part_path(std::hash<std::string>()(joined) % sink_.file_names.size());
    if (sink_.split == Split::key_folders) {
      std::string folder = sink_.folder;
      for (std::size_t key = 0; key < values.size(); ++key) {
        const std::string value = values[key].empty() ? "__HIVE_DEFAULT_PARTITION__" : escape_path_segment(values[key]);
        folder = join_path(folder, escape_path_segment(sink_.keys[key]) + "=" + value);
      }
      return join_path(folder, sink_.file_names[0]);
    }
    const std::string path = normalize_store_path(values[0]);
    if (path.empty()) {
      throw Error("bad-path", "sink `{}` has a row with no path in `{}`", sink_.name, sink_.keys[0])
          .hint("give such rows a path, with iifNull, or filter them out");
    }
    return sink_.split == Split::file_column ? path : join_path(path, sink_.file_names[0]);
  }

  const Sink& sink_;
  FileOpener open_;
  /// Prepares rows for files that are not made until the rows' turn comes.
  std::unique_ptr<TableWriter> formatter_;
  std::map<std::string, std::unique_ptr<TableWriter>> writers_;
  std::int64_t rows_dealt_ = 0;
};

/// Holds the rows until it knows how many each file takes.
class StretchSink : public RowStore {
 public:
  StretchSink(const Sink& sink, Staging& staging, const Resources& resources)
      : RowStore(std::min<std::int64_t>(resources.memory_bytes / 8, 64 << 20), resources),
        sink_(sink),
        staging_(staging),
        resources_(resources) {}

  void finish() override {
    const auto parts = std::ssize(sink_.file_names);
    std::size_t next_batch = 0;
    Batch rest;
    for (std::int64_t part = 0; part < parts; ++part) {
      const std::string path = full_path(sink_, join_path(sink_.folder, sink_.file_names[part]));
      const auto writer = open_writer(sink_.format, schema_of(sink_), staging_.create(path), resources_);
      for (std::int64_t room = (rows() + parts - 1 - part) / parts; room > 0;) {
        resources_.cancellation->check();
        if (rest.rows == 0) rest = read(next_batch++);
        const std::int64_t count = std::min(room, rest.rows);
        if (const FollowUp follow_up = writer->append(writer->prepare(slice(rest, 0, count)))) follow_up();
        rest = slice(rest, count, rest.rows - count);
        room -= count;
      }
      writer->finish();
    }
  }

 private:
  const Sink& sink_;
  Staging& staging_;
  const Resources& resources_;
};

}  // namespace

std::shared_ptr<arrow::Schema> schema_of(const Sink& sink) {
  arrow::FieldVector fields;
  for (const Field& column : sink.columns) fields.push_back(column.to_arrow());
  return arrow::schema(fields);
}

std::string escape_path_segment(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    const bool is_special = static_cast<unsigned char>(byte) < ' ' ||
                            std::string_view("\"#%'*/:=?\\\x7F{[]^").find(byte) != std::string_view::npos;
    is_special ? escaped += fmt::format("%{:02X}", byte) : escaped += byte;
  }
  return escaped;
}

std::string full_path(const Sink& sink, const std::string& path) {
  return sink.root.empty() ? path : Folder(sink.root).resolve(path);
}

void stage_folders(const Sink& sink, Staging& staging) {
  for (const std::string& folder : sink.cleared_folders) staging.clear_on_commit(full_path(sink, folder));
  if (sink.marks_success) staging.create(full_path(sink, join_path(sink.folder, "_SUCCESS")));
}

std::unique_ptr<TableWriter> route_rows(const Sink& sink, FileOpener open, const Resources& resources) {
  if (sink.split == Split::none) return open(join_path(sink.folder, sink.file_names[0]));
  return std::make_unique<SplitSink>(sink, std::move(open), resources);
}

std::unique_ptr<TableWriter> open_file_sink(const Sink& sink, Staging& staging, const Resources& resources) {
  stage_folders(sink, staging);
  if (sink.split == Split::in_order) return std::make_unique<StretchSink>(sink, staging, resources);
  const auto open = [&, schema = schema_of(sink)](const std::string& path) {
    return open_writer(sink.format, schema, staging.create(full_path(sink, path)), resources);
  };
  return route_rows(sink, open, resources);
}

}  // namespace millrace
