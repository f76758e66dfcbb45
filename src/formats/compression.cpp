#include "formats/compression.h"

#include <arrow/io/compressed.h>

#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "base/text.h"
#include "formats/inflate.h"

namespace millrace {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{256} << 10;

struct Spelling {
  std::string_view name;
  std::string_view extension;
  std::string_view compression;
};

/// `.tar.gz` comes before `.gz`, since the first match counts.
constexpr auto spellings = std::to_array<Spelling>({
    {"tar", ".tar", "tar"},
    {"targzip", ".tar.gz", "tar"},
    {"tgz", ".tgz", "tar"},
    {"tarbzip2", ".tar.bz2", "tar"},
    {"tarzstd", ".tar.zst", "tar"},
    {"zip", ".zip", "zip"},
    {"zipdeflate", ".zip", "zip"},
    {"gzip", ".gz", "gzip"},
    {"gz", ".gzip", "gzip"},
    {"bzip2", ".bz2", "bzip2"},
    {"zstd", ".zst", "zstd"},
    {"zst", ".zstd", "zstd"},
    {"deflate", ".deflate", "deflate"},
    {"lz4", ".lz4", "lz4"},
});

const Spelling* spelling_of_file(std::string_view name) {
  const std::string lowered = ascii_lower(name);
  const auto* found =
      std::ranges::find_if(spellings, [&](const Spelling& spelling) { return lowered.ends_with(spelling.extension); });
  return found == spellings.end() ? nullptr : found;
}

std::unique_ptr<arrow::util::Codec> make_codec(std::string_view compression) {
  using arrow::util::Codec;
  if (compression == "bzip2") return checked(Codec::Create(arrow::Compression::BZ2));
  if (compression == "zstd") return checked(Codec::Create(arrow::Compression::ZSTD));
  if (compression == "lz4") return checked(Codec::Create(arrow::Compression::LZ4_FRAME));
  arrow::util::GZipCodecOptions options;
  options.compression_level = 6;  // As the gzip program; Arrow's 9 is far slower and hardly smaller.
  if (compression == "deflate") options.gzip_format = arrow::util::GZipFormat::ZLIB;
  if (compression == raw_deflate) options.gzip_format = arrow::util::GZipFormat::DEFLATE;
  return checked(Codec::Create(arrow::Compression::GZIP, options));
}

std::uint8_t* room_in(RawBuffer<char>& output, std::int64_t bytes) {
  return reinterpret_cast<std::uint8_t*>(output.make_room(bytes));
}

}  // namespace

std::string compression_named(std::string_view spelling) {
  const std::string name = ascii_lower(spelling);
  if (name.empty() || name == "none" || name == "uncompressed") return {};
  const auto* found = std::ranges::find(spellings, name, &Spelling::name);
  if (found == spellings.end()) {
    throw Error("unknown-compression", "text cannot be compressed as `{}`", spelling)
        .hint("use gzip, bzip2, zstd, deflate, lz4, zip or none");
  }
  return std::string(found->compression);
}

std::string compression_of_file(std::string_view name) {
  const Spelling* spelling = spelling_of_file(name);
  return spelling != nullptr ? std::string(spelling->compression) : std::string();
}

std::string without_compression_extension(std::string_view name) {
  if (const Spelling* spelling = spelling_of_file(name)) name.remove_suffix(spelling->extension.size());
  return std::string(name);
}

std::string compression_extension(std::string_view compression) {
  const auto* found = std::ranges::find(spellings, compression, &Spelling::compression);
  return found != spellings.end() ? std::string(found->extension) : std::string();
}

bool is_archive(std::string_view compression) { return compression == "zip" || compression == "tar"; }

void decompress(const std::shared_ptr<arrow::io::InputStream>& input, std::string_view compression,
                const ByteHandler& handle) {
  const auto damaged = [&] {
    return Error("bad-compression", "the file is not whole {} data", compression)
        .hint("check that it was copied to its end, and that this is its compression");
  };
  if (compression == "gzip" || compression == "deflate") {
    if (!inflate_streams(*input, handle)) throw damaged();
    return;
  }
  const auto codec = make_codec(compression);
  const auto stream = checked(arrow::io::CompressedInputStream::Make(codec.get(), input));
  RawBuffer<char> piece;
  while (true) {
    const auto count = stream->Read(piece_bytes, piece.make_room(piece_bytes));
    if (!count.ok()) throw damaged().note("{}", count.status().message());
    if (*count == 0) return;
    handle({piece.data(), static_cast<std::size_t>(*count)});
  }
}

void decompress_one(std::string_view packed, std::string_view compression, const ByteHandler& handle) {
  const auto codec = make_codec(compression);
  const auto decompressor = checked(codec->MakeDecompressor());
  RawBuffer<char> piece;
  while (!decompressor->IsFinished()) {
    const auto step = decompressor->Decompress(std::ssize(packed), reinterpret_cast<const std::uint8_t*>(packed.data()),
                                               piece_bytes, room_in(piece, piece_bytes));
    if (!step.ok() || (step->bytes_read == 0 && step->bytes_written == 0))
      throw Error("bad-compression", "a block is not whole {} data", compression);
    packed.remove_prefix(step->bytes_read);
    handle({piece.data(), static_cast<std::size_t>(step->bytes_written)});
  }
}

StreamCompressor::StreamCompressor(std::string_view compression)
    : codec_(make_codec(compression)), compressor_(checked(codec_->MakeCompressor())) {}

void StreamCompressor::add(std::string_view bytes, RawBuffer<char>& output) {
  while (!bytes.empty()) {
    // LZ4 takes nothing unless the worst outcome of a whole piece fits.
    const auto step = checked(compressor_->Compress(std::min(std::ssize(bytes), piece_bytes / 4),
                                                    reinterpret_cast<const std::uint8_t*>(bytes.data()), piece_bytes,
                                                    room_in(output, piece_bytes)));
    output.advance(step.bytes_written);
    bytes.remove_prefix(step.bytes_read);
  }
}

void StreamCompressor::end(RawBuffer<char>& output) {
  for (bool more = true; more;) {
    const auto step = checked(compressor_->End(piece_bytes, room_in(output, piece_bytes)));
    output.advance(step.bytes_written);
    more = step.should_retry;
  }
}

}  // namespace millrace
