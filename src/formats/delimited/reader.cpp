#include "formats/delimited/reader.h"

#include <arrow/array/util.h>

#include <charconv>

#include "base/limits.h"
#include "base/text.h"
#include "base/tight_memory.h"
#include "formats/column_names.h"
#include "formats/delimited/cuts.h"
#include "formats/delimited/layout.h"
#include "types/text_builder.h"

namespace millrace {
namespace delimited {
namespace {

constexpr std::int64_t ragged = -2;

/// What all morsels of a file share.
struct Table {
  std::shared_ptr<const TextInput> text;
  DelimitedOptions options;
  Layout layout;
  std::vector<std::int64_t> wanted_fields;  ///< For each wanted column, its field, `absent_column` or `ragged`.
};

Table open_table(const InputFile& file, const DelimitedOptions& options, const Resources& resources) {
  auto text = open_text(file, options.encoding, resources);
  const std::string extension = file.format_extension();
  Layout layout = find_layout(*text, options, extension == "tsv" || extension == "tab");
  return {std::move(text), options, std::move(layout)};
}

/// With no header, the first row may be a short one, so the columns that are asked for exist too.
void add_numbered_columns(const std::vector<std::string>& wanted, Layout& layout) {
  constexpr std::string_view prefix = "Column_";
  for (const std::string& name : wanted) {
    int number = 0;
    if (name.starts_with(prefix)) std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
    while (layout.most_fields < std::min(number, limits::document_paths)) {
      layout.names.push_back(fmt::format("{}{}", prefix, ++layout.most_fields));
    }
  }
}

/// Turns the rows of one morsel into columns.
class ColumnFiller {
 public:
  ColumnFiller(const Table& table, RowScanner& scanner)
      : table_(table),
        scanner_(scanner),
        begin_(scanner.offset()),
        builders_(table.layout.names.size()),
        targets_(builders_.size()) {
    for (const std::int64_t field : table.wanted_fields) {
      if (field >= 0) targets_[field] = &builders_[field];
    }
  }

  Batch read() {
    constexpr std::int64_t rows_to_size_by = 32;
    if (read_rows(rows_to_size_by)) {
      reserve(static_cast<double>(scanner_.text().size()) / static_cast<double>(scanner_.offset() - begin_));
      read_rows(std::numeric_limits<std::int64_t>::max());
    }
    return finish();
  }

 private:
  /// Whether it stopped at `row_limit`, with text left.
  [[gnu::noinline]] bool read_rows(std::int64_t row_limit) {
    TextBuilder* const* const targets = targets_.data();
    const std::int64_t width = std::ssize(targets_);
    const std::size_t null_size = table_.options.null_text.size();
    const auto take = [&] [[gnu::always_inline]] (std::int64_t index, std::string_view value, bool quoted) {
      if (index >= width) [[unlikely]]
        return check_extra_field(index, value);
      TextBuilder* builder = targets[index];
      if (builder == nullptr) return;
      if (value.size() == null_size && is_null(value, quoted)) [[unlikely]]
        return builder->append_null();
      builder->append_padded(value);
    };
    for (; scanner_.find_row(); ++rows_) {
      if (rows_ == row_limit) return true;
      const std::int64_t start = scanner_.offset();
      const std::int64_t fields = scanner_.scan_row(take);
      if (fields == 0) throw WrongCut{};
      if (fields != width) [[unlikely]]
        end_ragged_row(fields, start);
    }
    return false;
  }

  [[gnu::noinline]] void end_ragged_row(std::int64_t fields, std::int64_t start) {
    const std::int64_t width = std::ssize(targets_);
    for (std::int64_t index = fields; index < width; ++index) {
      if (targets_[index] != nullptr) targets_[index]->append_null();
    }
    if (table_.options.ragged_rows == RaggedRows::refused && fields < width) {
      throw Fault{Error("missing-fields", "this row has {} fields, but the {} has {}", fields,
                        table_.options.header ? "header" : "first row", width),
                  start};
    }
    if (table_.options.ragged_rows != RaggedRows::marked || (fields > width && fields <= table_.layout.most_fields))
      return;
    const std::string_view row = scanner_.text().substr(start - begin_, scanner_.offset() - start);
    ragged_rows_.append_nulls(rows_ - ragged_rows_.rows());
    ragged_rows_.append(row.substr(0, row.find_last_not_of("\r\n") + 1));
  }

  bool is_null(std::string_view value, bool quoted) const {
    return (!quoted || table_.layout.quoted_null) && (value.empty() || value == table_.options.null_text);
  }

  [[gnu::noinline]] void check_extra_field(std::int64_t index, std::string_view value) const {
    const DelimitedOptions& options = table_.options;
    if (options.ragged_rows == RaggedRows::marked || (value.empty() && index < table_.layout.most_fields)) return;
    Error error("extra-fields", "this row has more fields than the {} of the {}", targets_.size(),
                options.header ? "header" : "first row");
    error.note("field {} is `{}`", index + 1, abbreviated(value));
    if (options.detect_habits) {
      error.hint("put quotes around a value that holds `{}`, or check --delimiter and --skip-lines",
                 table_.layout.dialect.delimiter);
    } else {
      error.hint("put quotes around a value that holds `{}`, or check the delimiter, quote and escape options",
                 table_.layout.dialect.delimiter);
    }
    throw Fault{error, scanner_.offset()};
  }

  /// Makes room for `times` as much as there is, so that columns seldom have to grow.
  void reserve(double times) {
    const auto scaled = [&](std::int64_t size) {
      return static_cast<std::int64_t>(1.25 * times * static_cast<double>(size));
    };
    for (TextBuilder* builder : targets_) {
      if (builder != nullptr) builder->reserve(scaled(rows_), scaled(builder->bytes().size()));
    }
  }

  Batch finish() {
    Batch batch{.rows = rows_};
    std::vector<ArrayPtr> finished(builders_.size());
    ArrayPtr nulls;
    for (const std::int64_t field : table_.wanted_fields) {
      if (field == ragged) {
        ragged_rows_.append_nulls(rows_ - ragged_rows_.rows());
        batch.columns.push_back(ragged_rows_.finish());
        continue;
      }
      ArrayPtr& column = field == absent_column ? nulls : finished[field];
      if (!column)
        column =
            field == absent_column ? checked(arrow::MakeArrayOfNull(arrow::utf8(), rows_)) : builders_[field].finish();
      batch.columns.push_back(column);
    }
    return batch;
  }

  const Table& table_;
  RowScanner& scanner_;
  std::int64_t begin_;
  TextBuilder ragged_rows_;
  std::vector<TextBuilder> builders_;
  std::vector<TextBuilder*> targets_;  ///< Null for a field that nothing reads.
  std::int64_t rows_ = 0;
};

class DelimitedMorsel final : public Morsel {
 public:
  DelimitedMorsel(const Table& table, std::int64_t begin, std::int64_t end, std::optional<Fault> fault)
      : table_(table), begin_(begin), end_(end), fault_(std::move(fault)) {}

  void read(const BatchHandler& emit) override {
    Batch batch = read_batch();
    if (batch.rows > 0) emit(std::move(batch));
  }

  double share() const override {
    return static_cast<double>(end_ - begin_) / static_cast<double>(table_.layout.end - table_.layout.begin);
  }

  std::int64_t begin() const { return begin_; }

 private:
  Batch read_batch() const {
    if (fault_) fault_->report(*table_.text);
    RowScanner scanner(*table_.text, table_.layout.dialect, begin_, end_, table_.layout.end);
    table_.text->check_utf8(scanner.text(), begin_);
    try {
      return ColumnFiller(table_, scanner).read();
    } catch (const Fault& fault) {
      fault.report(*table_.text);
    }
  }

  const Table& table_;
  std::int64_t begin_;
  std::int64_t end_;
  std::optional<Fault> fault_;  ///< Met while cutting; it counts only if this morsel's start is right.
};

std::int64_t first_window(std::int64_t morsel_bytes) { return (morsel_bytes / 256) + 4; }

class DelimitedReader final : public FileReader {
 public:
  DelimitedReader(Table table, std::int64_t morsel_bytes, ByteRange part)
      : table_(std::move(table)),
        morsel_bytes_(morsel_bytes),
        window_(first_window(morsel_bytes)),
        position_(std::max(table_.layout.begin, part.begin)),
        end_(std::min(table_.layout.end, part.end)) {}

  std::unique_ptr<Morsel> next() override {
    const std::int64_t begin = position_;
    if (begin >= end_) return nullptr;
    std::optional<Fault> fault;
    try {
      position_ = cut_after(begin);
    } catch (const Fault& met) {
      fault = met;
      position_ = end_;
    }
    return std::make_unique<DelimitedMorsel>(table_, begin, position_, std::move(fault));
  }

  void cut_again(const Morsel& wrong) override {
    position_ = static_cast<const DelimitedMorsel&>(wrong).begin();
    cut_exactly_ = true;
    // Quoted values here are longer than the window was.
    window_ = std::min(4 * window_, morsel_bytes_ + 4);
  }

 private:
  std::int64_t cut_after(std::int64_t begin) {
    const Layout& layout = table_.layout;
    const bool exactly = std::exchange(cut_exactly_, false);
    // The end of a part is a guess too, and the morsel that reaches it checks it.
    const bool is_end_sure = end_ == layout.end;
    if (end_ - begin <= morsel_bytes_ + (morsel_bytes_ / 4) && (is_end_sure || !exactly)) return end_;
    const auto guess = exactly ? std::nullopt : guess_cut(*table_.text, layout, begin + morsel_bytes_, window_);
    if (guess) return std::min(*guess, end_);
    const std::int64_t cut = exact_cut(*table_.text, layout, begin, std::min(morsel_bytes_, end_ - begin));
    if (cut > end_) throw WrongPart{};
    return cut;
  }

  Table table_;
  std::int64_t morsel_bytes_;
  std::int64_t window_;
  std::int64_t position_;
  std::int64_t end_;
  bool cut_exactly_ = false;
};

std::optional<std::vector<std::int64_t>> guessed_cuts(const Table& table, const std::vector<std::int64_t>& offsets,
                                                      std::int64_t morsel_bytes) {
  std::vector<std::int64_t> cuts;
  for (const std::int64_t offset : offsets) {
    const auto guess = guess_cut(*table.text, table.layout, offset, 4 * first_window(morsel_bytes));
    if (!guess) return std::nullopt;
    if (*guess < table.layout.end && (cuts.empty() || *guess > cuts.back())) cuts.push_back(*guess);
  }
  return cuts;
}

std::vector<std::int64_t> exact_cuts(const Table& table, const std::vector<std::int64_t>& offsets,
                                     const Resources& resources) {
  std::vector<std::int64_t> cuts;
  std::int64_t cut = table.layout.begin;
  for (const std::int64_t offset : offsets) {
    if (cut >= offset) continue;
    while (cut < offset) {
      resources.cancellation->check();
      try {
        cut = exact_cut(*table.text, table.layout, cut, std::min(resources.morsel_bytes, table.layout.end - cut));
      } catch (const Fault&) {
        return cuts;  // Whoever reads the last part reports it.
      }
    }
    if (cut < table.layout.end) cuts.push_back(cut);
  }
  return cuts;
}

}  // namespace
}  // namespace delimited

std::vector<std::string> read_delimited_header(const InputFile& file, const DelimitedOptions& options,
                                               const Resources& resources) {
  return delimited::open_table(file, options, resources).layout.names;
}

std::unique_ptr<FileReader> open_delimited(const InputFile& file, const DelimitedOptions& options,
                                           const std::vector<std::string>& wanted, const Resources& resources,
                                           ByteRange part) {
  delimited::Table table = delimited::open_table(file, options, resources);
  if (!options.header) delimited::add_numbered_columns(wanted, table.layout);
  table.wanted_fields = match_names(wanted, table.layout.names, options.ignore_name_case);
  for (std::size_t column = 0; column < wanted.size(); ++column) {
    if (wanted[column] == ragged_rows_column) table.wanted_fields[column] = delimited::ragged;
  }
  return std::make_unique<delimited::DelimitedReader>(std::move(table), morsel_bytes_for(std::ssize(wanted), resources),
                                                      part);
}

std::vector<std::int64_t> cut_delimited(const InputFile& file, const DelimitedOptions& options, CutRequest request,
                                        const Resources& resources) {
  const delimited::Table table = delimited::open_table(file, options, resources);
  if (table.text->is_spooled()) return {};
  std::vector<std::int64_t> offsets = request.even_cuts(table.layout.end - table.layout.begin);
  for (std::int64_t& offset : offsets) offset += table.layout.begin;
  const auto guessed = request.exactly ? std::nullopt : delimited::guessed_cuts(table, offsets, resources.morsel_bytes);
  return guessed ? *guessed : delimited::exact_cuts(table, offsets, resources);
}

}  // namespace millrace
