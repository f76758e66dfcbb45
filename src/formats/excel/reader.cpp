#include "formats/excel/reader.h"

#include "formats/column_names.h"
#include "formats/excel/sheet.h"
#include "formats/numbered_morsels.h"
#include "types/text_builder.h"

namespace millrace {
namespace excel {
namespace {

/// Empty cells take no room in a block, but do in a batch.
constexpr std::int64_t most_batch_cells = std::int64_t{1} << 20;

SharedText unpack(const InputFile& file, const InputFormat& format, const Resources& resources) {
  SheetBuilder builder(format, file.name(), resources);
  const SharedText bytes = open_bytes(file, resources);
  RawBuffer<char> head;
  bytes->read(0, 4, head);
  try {
    if (view_of(head) == "PK\3\4") {
      read_xlsx(bytes, builder, resources);
    } else if (view_of(head) == "\xD0\xCF\x11\xE0") {
      read_xls(*bytes, builder, resources);
    } else {
      throw Error("bad-excel", "this is not an Excel workbook")
          .hint("some programs give that name to text or HTML; read it as that, or save it again from Excel");
    }
  } catch (Error& error) {
    resources.cancellation->check();
    if (!error.has_place()) error.in_file(file.name());
    if (error.diagnostic().code == "bad-excel" && error.diagnostic().hint.empty())
      error.hint("check that it is an .xlsx or .xls file and was copied to its end");
    throw;
  }
  return builder.finish();
}

std::shared_ptr<const Sheet> open_sheet(const InputFile& file, const InputFormat& format, const Resources& resources) {
  const auto make = [&] { return unpack(file, format, resources); };
  return std::static_pointer_cast<const Sheet>(file.decoded ? file.decoded->converted.get(Json(format).dump(), make)
                                                            : make());
}

/// Goes through the cells of a block.
class Cells {
 public:
  Cells(const Sheet& sheet, const Sheet::Block& block) : columns_(sheet.columns) {
    sheet.read(block.bytes.begin, block.bytes.size(), bytes_);
  }

  /// Calls `take` with each cell in those rows, counted from their start and from the table's first column.
  template <class Take>
  void read(Stretch rows, const Take& take) {
    for (CellHead head{}; offset_ < bytes_.size(); offset_ += static_cast<std::int64_t>(sizeof head + head.size)) {
      std::memcpy(&head, &bytes_[offset_], sizeof head);
      const auto row = static_cast<std::int64_t>(head.row);
      const auto column = static_cast<std::int64_t>(head.column);
      if (row >= rows.end) return;
      if (row < rows.begin) continue;
      take(row - rows.begin, column - columns_.begin, std::string_view(&bytes_[offset_] + sizeof head, head.size));
    }
  }

 private:
  Stretch columns_;
  RawBuffer<char> bytes_;
  std::int64_t offset_ = 0;
};

std::vector<std::string> column_names(const Sheet& sheet, const DelimitedOptions& options) {
  std::vector<std::string> names(sheet.columns.size());
  const std::int64_t top = sheet.rows.begin;
  for (const Sheet::Block& block : sheet.blocks) {
    if (!options.header || names.empty() || !block.rows.holds(top)) continue;
    Cells(sheet, block).read({top, top + 1}, [&](std::int64_t /*row*/, std::int64_t column, std::string_view text) {
      names[column] = text;
    });
  }
  return unique_names(std::move(names), options.ignore_name_case);
}

struct Table {
  std::shared_ptr<const Sheet> sheet;
  Stretch rows;
  std::vector<std::int64_t> wanted;  ///< The column of each, or `absent_column`.
  std::string null_text;

  void read_block(std::size_t number, const BatchHandler& emit) const {
    const Sheet::Block& block = sheet->blocks[number];
    const std::int64_t step = std::max<std::int64_t>(most_batch_cells / (std::ssize(wanted) + 1), 1);
    const std::int64_t end = std::min(rows.end, block.rows.end);
    Cells cells(*sheet, block);
    for (std::int64_t first = std::max(rows.begin, block.rows.begin); first < end; first += step)
      emit(read_batch(cells, {first, std::min(first + step, end)}));
  }

  Batch read_batch(Cells& cells, Stretch part) const {
    // The last stands for the absent columns.
    std::vector<std::unique_ptr<TextBuilder>> builders(sheet->columns.size() + 1);
    const auto place_of = [&](std::int64_t column) { return column < 0 ? sheet->columns.size() : column; };
    for (const std::int64_t column : wanted) builders[place_of(column)] = std::make_unique<TextBuilder>();
    cells.read(part, [&](std::int64_t row, std::int64_t column, std::string_view text) {
      TextBuilder* builder = builders[column].get();
      if (builder == nullptr || text == null_text) return;
      if (builder->rows() > row) {
        throw Error("bad-excel", "row {} has two cells in one place", part.begin + row + 1).in_file(sheet->name());
      }
      if (builder->rows() < row) builder->append_nulls(row - builder->rows());
      builder->append_padded(text);
    });
    std::vector<ArrayPtr> finished(builders.size());
    Batch batch{.rows = part.size()};
    for (const std::int64_t column : wanted) {
      TextBuilder& builder = *builders[place_of(column)];
      ArrayPtr& values = finished[place_of(column)];
      if (!values && builder.rows() < batch.rows) builder.append_nulls(batch.rows - builder.rows());
      if (!values) values = builder.finish();
      batch.columns.push_back(values);
    }
    return batch;
  }
};

}  // namespace
}  // namespace excel

std::vector<std::string> read_excel_header(const InputFile& file, const InputFormat& format,
                                           const Resources& resources) {
  return excel::column_names(*excel::open_sheet(file, format, resources), format.delimited);
}

SheetNames sheet_names_of(const InputFile& file, const InputFormat& format, const Resources& resources) {
  const auto sheet = excel::open_sheet(file, format, resources);
  return {sheet->sheet_names, sheet->place};
}

std::string describe_sheet_choice(const InputFile& file, const InputFormat& format, const Resources& resources) {
  const auto sheet = excel::open_sheet(file, format, resources);
  std::vector<std::string> others = sheet->sheet_names;
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(sheet->place));
  if (others.empty()) return {};
  return fmt::format("sheet: {}; --sheet picks another of {}", sheet->sheet_names[sheet->place],
                     fmt::join(others, ", "));
}

std::unique_ptr<FileReader> open_excel(const InputFile& file, const InputFormat& format,
                                       const std::vector<std::string>& wanted, const Resources& resources) {
  const DelimitedOptions& options = format.delimited;
  const auto sheet = excel::open_sheet(file, format, resources);
  excel::Table table{sheet,
                     {sheet->rows.begin + (options.header ? 1 : 0), sheet->rows.end},
                     match_names(wanted, excel::column_names(*sheet, options), options.ignore_name_case),
                     options.null_text};
  return numbered_morsels(sheet->blocks.size(), std::bind_front(&excel::Table::read_block, std::move(table)));
}

}  // namespace millrace
