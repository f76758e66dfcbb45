#include "formats/inflate.h"

#include <arrow/io/interfaces.h>
#include <isa-l/igzip_lib.h>

namespace millrace {
namespace {

/// On ISA-L, which is several times as fast as zlib.
class Inflater {
 public:
  explicit Inflater(arrow::io::InputStream& input) : input_(input) { isal_inflate_init(state_.get()); }

  bool has_input() {
    if (state_->avail_in > 0) return true;
    state_->next_in = packed_.make_room(piece_bytes);
    state_->avail_in = checked(input_.Read(piece_bytes, state_->next_in));
    return state_->avail_in > 0;
  }

  bool inflate_one(const ByteHandler& handle) {
    constexpr std::uint8_t gzip_mark = 0x1F;
    isal_inflate_reset(state_.get());
    const bool is_gzip = *state_->next_in == gzip_mark;
    if (is_gzip && !skip_gzip_header()) return false;
    state_->crc_flag = is_gzip ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB;
    while (state_->block_state != ISAL_BLOCK_FINISH) {
      const bool had_input = has_input();
      char* const piece = plain_.make_room(piece_bytes);
      state_->next_out = reinterpret_cast<std::uint8_t*>(piece);
      state_->avail_out = piece_bytes;
      if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) return false;
      const std::size_t made = piece_bytes - state_->avail_out;
      if (made == 0 && !had_input && state_->block_state != ISAL_BLOCK_FINISH) return false;
      handle({piece, made});
    }
    return true;
  }

 private:
  static constexpr std::int64_t piece_bytes = std::int64_t{256} << 10;

  /// A header may lie across two pieces, so what is known of it must outlast a call.
  bool skip_gzip_header() {
    isal_gzip_header header{};
    isal_gzip_header_init(&header);
    int result = ISAL_END_INPUT;
    while (result == ISAL_END_INPUT && has_input()) result = isal_read_gzip_header(state_.get(), &header);
    return result == ISAL_DECOMP_OK;
  }

  arrow::io::InputStream& input_;
  std::unique_ptr<inflate_state> state_ = std::make_unique_for_overwrite<inflate_state>();
  RawBuffer<std::uint8_t> packed_;
  RawBuffer<char> plain_;
};

}  // namespace

bool inflate_streams(arrow::io::InputStream& input, const ByteHandler& handle) {
  for (Inflater inflater(input); inflater.has_input();) {
    if (!inflater.inflate_one(handle)) return false;
  }
  return true;
}

}  // namespace millrace
