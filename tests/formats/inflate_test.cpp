#include "formats/inflate.h"

#include <arrow/io/interfaces.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <random>

namespace millrace {
namespace {

/// By zlib. A gzip header has every optional part.
std::string packed(std::string text, bool is_gzip) {
  z_stream stream{};
  deflateInit2(&stream, 6, Z_DEFLATED, is_gzip ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
  std::string note = "a note";
  auto* const note_bytes = reinterpret_cast<Bytef*>(note.data());
  gz_header header{.extra = note_bytes, .extra_len = 6, .name = note_bytes, .comment = note_bytes};
  if (is_gzip) deflateSetHeader(&stream, &header);
  std::string bytes(text.size() + 1000, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  deflate(&stream, Z_FINISH);
  bytes.resize(stream.total_out);
  deflateEnd(&stream);
  return bytes;
}

class Trickle final : public arrow::io::InputStream {
 public:
  Trickle(std::string_view bytes, std::size_t most) : bytes_(bytes), most_(most) {}

  arrow::Result<std::int64_t> Read(std::int64_t length, void* out) override {
    const std::size_t count = bytes_.copy(static_cast<char*>(out), std::min<std::size_t>(length, most_));
    bytes_.remove_prefix(count);
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t /*length*/) override { return unused(); }
  arrow::Result<std::int64_t> Tell() const override { return unused(); }
  arrow::Status Close() override { return unused(); }
  bool closed() const override { return false; }

 private:
  static arrow::Status unused() { return arrow::Status::NotImplemented("unused"); }

  std::string_view bytes_;
  std::size_t most_;
};

std::optional<std::string> inflated(std::string_view bytes, std::size_t most_at_once) {
  Trickle input(bytes, most_at_once);
  std::string text;
  return inflate_streams(input, [&](std::string_view piece) { text += piece; }) ? std::optional(text) : std::nullopt;
}

TEST(Inflate, StreamsThatFollowEachOtherMayBeCutAnywhere) {
  std::mt19937 random(5);
  for (const bool is_gzip : {true, false}) {
    std::string text;
    std::string bytes;
    for (const int words : {40, 0, 1, 150'000, 3, 0}) {
      std::string part;
      for (int word = 0; word < words; ++word) part += std::to_string(random() % 50) + ' ';
      text += part;
      bytes += packed(part, is_gzip);
    }
    for (const std::size_t most : {1, 2, 3, 5, 7, 8, 9, 13, 31, 1000, 1 << 20})
      EXPECT_TRUE(inflated(bytes, most) == text) << most << (is_gzip ? " gzip" : " zlib");
  }
}

TEST(Inflate, AnEarlyEndOrAWrongChecksumFails) {
  for (const bool is_gzip : {true, false}) {
    const std::string bytes = packed("id,name\n1,otter\n2,otter\n", is_gzip);
    for (std::size_t size = 1; size < bytes.size(); ++size) EXPECT_FALSE(inflated(bytes.substr(0, size), 100)) << size;
    for (std::size_t from_end = 1; from_end <= (is_gzip ? 8 : 4); ++from_end) {
      std::string damaged = bytes;
      damaged[bytes.size() - from_end] ^= 1;
      EXPECT_FALSE(inflated(damaged, 100)) << from_end;
    }
    EXPECT_FALSE(inflated(bytes + "more", 100));
  }
}

}  // namespace
}  // namespace millrace
