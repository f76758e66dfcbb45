#include "formats/parquet/pages.h"

#include <arrow/util/bit_util.h>
#include <parquet/schema.h>

#include "formats/padded_text.h"
#include "formats/parquet/physical_values.h"

namespace millrace::parquet_pages {
namespace {

constexpr std::int64_t most_dictionary_bytes = std::int64_t{1} << 20;

/// The values of a page, as bytes with 32 readable ones at their start. `width` is 0 if it is known only at run time.
template <int width>
struct FixedValues {
  const char* first;
  std::int64_t count;
  std::int64_t run_time_width = width;

  std::int64_t size() const { return count; }
  std::int64_t bytes() const { return count * run_time_width; }
  std::string_view operator[](std::int64_t index) const {
    const std::int64_t size = width > 0 ? width : run_time_width;
    return {first + (index * size), static_cast<std::size_t>(size)};
  }
};

struct TextValues {
  const char* text;
  const std::int32_t* offsets;
  Rows rows;

  std::int64_t size() const { return std::ssize(rows); }
  std::int64_t bytes() const { return offsets[rows.back() + 1] - offsets[rows.front()]; }
  std::string_view operator[](std::int64_t index) const {
    return {text + offsets[rows[index]], text + offsets[rows[index] + 1]};
  }
};

struct DecodedValues {
  const Page::Coded& page;

  std::int64_t size() const { return page.codes.size(); }
  std::int64_t bytes() const {
    std::int64_t total = 0;
    for (std::int64_t index = 0; index < size(); ++index) total += std::ssize((*this)[index]);
    return total;
  }
  std::string_view operator[](std::int64_t index) const { return page.distinct[page.codes[index]]; }
};

template <class Values>
void append_plain(const Values& values, bool with_lengths, RawBuffer<char>& output) {
  const std::int64_t count = values.size();
  const std::int64_t length_bytes = with_lengths ? sizeof(std::uint32_t) : 0;
  char* end = output.make_room(values.bytes() + (count * length_bytes));
  for (std::int64_t index = 0; index < count; ++index) {
    const std::string_view value = values[index];
    const auto length = static_cast<std::uint32_t>(value.size());
    std::memcpy(end, &length, sizeof length);
    copy_padded(end + length_bytes, value.data(), length);
    end += length_bytes + length;
  }
  output.set_end(end);
}

template <int width>
void append_plain(const FixedValues<width>& values, bool /*with_lengths*/, RawBuffer<char>& output) {
  output.append(values.first, values.bytes());
}

/// Most values are told from the extremes so far by their first 16 bytes alone.
template <class Values>
std::vector<std::string> extreme_texts(const Values& values) {
  const auto order_of = [](std::string_view value) {
    const Prefix prefix = Prefix::of(value);
    return (static_cast<__uint128_t>(__builtin_bswap64(prefix.first)) << 64) | __builtin_bswap64(prefix.second);
  };
  std::string_view least = values[0];
  std::string_view greatest = least;
  auto least_order = order_of(least);
  auto greatest_order = least_order;
  for (std::int64_t index = 1, count = values.size(); index < count; ++index) {
    const std::string_view value = values[index];
    const auto order = order_of(value);
    if (order >= greatest_order && (order > greatest_order || value > greatest)) {
      greatest = value;
      greatest_order = order;
    } else if (order <= least_order && (order < least_order || value < least)) {
      least = value;
      least_order = order;
    }
  }
  return {std::string(least.substr(0, longest_extreme + 1)), std::string(greatest.substr(0, longest_extreme + 1))};
}

/// Nothing if the values repeat too seldom. That usually shows in the first few, so a failed try costs little.
template <class Values>
std::optional<Page::Coded> try_dictionary(const Values& values) {
  constexpr std::int64_t step = 128;
  constexpr std::int64_t most_distinct = std::numeric_limits<std::uint16_t>::max() - step;
  const std::int64_t count = values.size();
  Dictionary dictionary;
  Page::Coded coded;
  std::uint16_t* codes = coded.codes.make_room(count);
  for (std::int64_t done = 0; done < count;) {
    for (const std::int64_t stop = std::min(done + step, count); done < stop; ++done) {
      codes[done] = static_cast<std::uint16_t>(dictionary.code_of(values[done]));
    }
    const ValueList& distinct = dictionary.values();
    // Drawing from `count / 2` values would give about `done * done / count` repeats by now.
    const bool hardly_repeats = done >= step && 4 * (done - distinct.size() + 1) * count < done * done;
    if (hardly_repeats || distinct.size() > std::min(std::max(count / 2, step), most_distinct) ||
        distinct.bytes() > most_dictionary_bytes / 4) {
      return std::nullopt;
    }
  }
  coded.codes.advance(count);
  coded.distinct = std::move(dictionary.values());
  return coded;
}

}  // namespace

std::int64_t Page::bytes() const {
  constexpr std::int64_t overhead = 512;
  if (!coded) return overhead + body->size();
  return overhead + coded->levels.size() + (2 * (coded->codes.size() + coded->distinct.bytes())) +
         (8 * coded->distinct.size());
}

PageEncoder::PageEncoder(arrow::Compression::type codec) : codec_(parquet::GetCodec(codec)) {}

void PageEncoder::begin_body(const RawBuffer<char>& levels) {
  body_.clear();
  body_.append(levels.data(), levels.size());
}

void PageEncoder::end_body(parquet::Encoding::type encoding, Page& page) {
  std::string_view stored = view_of(body_);
  if (codec_) {
    const auto* input = reinterpret_cast<const std::uint8_t*>(body_.data());
    const std::int64_t room = codec_->MaxCompressedLen(body_.size(), input);
    char* output = compressed_.make_room(room);
    stored = {output,
              output + checked(codec_->Compress(body_.size(), input, room, reinterpret_cast<std::uint8_t*>(output)))};
  }
  page.body = checked(arrow::AllocateBuffer(std::ssize(stored)));
  std::ranges::copy(stored, page.body->mutable_data_as<char>());
  page.uncompressed_size = body_.size();
  page.encoding = encoding;
  page.coded.reset();
}

template <class Values>
void PageEncoder::encode_values(const Values& values, RawBuffer<char> levels, bool with_lengths, Page& page) {
  page.coded = try_dictionary(values);
  if (with_lengths) page.extremes = page.coded ? extreme_texts(page.coded->distinct) : extreme_texts(values);
  if (page.coded) {
    page.coded->levels = std::move(levels);
    return;
  }
  begin_body(levels);
  append_plain(values, with_lengths, body_);
  end_body(parquet::Encoding::PLAIN, page);
}

Page PageEncoder::encode(Leaf leaf, const parquet::ColumnDescriptor& column) {
  const std::int64_t count = std::ssize(leaf.present);
  Page page{.level_count = leaf.level_count, .null_count = leaf.level_count - count};
  const int width = width_of(column);
  if (count == 0) {
    page.coded = {.levels = std::move(leaf.levels)};
    return page;
  }
  if (width == 0) {
    const PaddedText text(leaf.values);
    encode_values(TextValues{text.bytes(), text.offsets(), leaf.present}, std::move(leaf.levels), true, page);
    return page;
  }

  const RawBuffer<char> values = physical_values(leaf, column);
  page.extremes = extremes_of(view_of(values), column);
  if (column.physical_type() == parquet::Type::BOOLEAN) {
    begin_body(leaf.levels);
    const std::int64_t start = body_.size();
    body_.append_copies(0, arrow::bit_util::BytesForBits(count));
    auto* bits = reinterpret_cast<std::uint8_t*>(&body_[start]);
    for (std::int64_t index = 0; index < count; ++index) bits[index / 8] |= values[index] << (index % 8);
    end_body(parquet::Encoding::PLAIN, page);
  } else if (width == 4) {
    encode_values(FixedValues<4>{values.data(), count}, std::move(leaf.levels), false, page);
  } else if (width == 8) {
    encode_values(FixedValues<8>{values.data(), count}, std::move(leaf.levels), false, page);
  } else {
    encode_values(FixedValues<0>{values.data(), count, width}, std::move(leaf.levels), false, page);
  }
  return page;
}

Chunk PageEncoder::join(std::vector<Page> pages, const parquet::ColumnDescriptor& column) {
  const bool with_lengths = width_of(column) == 0;
  Dictionary dictionary;
  const ValueList& distinct = dictionary.values();
  std::vector<std::uint32_t> chunk_codes;
  // Readers expect the pages that use the dictionary to come first.
  const auto first_values =
      std::ranges::find_if(pages, [](const Page& page) { return page.null_count < page.level_count; });
  bool plain = first_values == pages.end() || !first_values->coded;
  for (Page& page : pages) {
    plain = plain || !page.coded || distinct.bytes() + (4 * distinct.size()) > most_dictionary_bytes;
    if (!page.coded) continue;
    const Page::Coded& coded = *page.coded;
    begin_body(coded.levels);
    if (plain) {
      append_plain(DecodedValues{coded}, with_lengths, body_);
      end_body(parquet::Encoding::PLAIN, page);
      continue;
    }
    chunk_codes.resize(coded.distinct.size());
    for (std::int64_t code = 0; code < coded.distinct.size(); ++code) {
      chunk_codes[code] = dictionary.code_of(coded.distinct[code]);
    }
    const std::span numbers(numbers_.make_room(coded.codes.size()), coded.codes.size());
    std::transform(coded.codes.data(), coded.codes.data() + coded.codes.size(), numbers.begin(),
                   [&](std::uint16_t code) { return chunk_codes[code]; });
    const int bits = std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(distinct.size() - 1, 1)));
    body_.push_back(static_cast<char>(bits));
    append_hybrid(numbers, bits, body_);
    end_body(parquet::Encoding::RLE_DICTIONARY, page);
  }

  Chunk chunk{.dictionary_size = static_cast<std::int32_t>(distinct.size()), .pages = std::move(pages)};
  if (distinct.size() > 0) {
    RawBuffer<char> bytes;
    append_plain(distinct, with_lengths, bytes);
    chunk.dictionary = bytes.finish();
  }
  return chunk;
}

}  // namespace millrace::parquet_pages
