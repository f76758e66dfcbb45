#include "formats/json/json_piece.h"

#include <sstream>

namespace millrace {
namespace {

constexpr std::string_view json_space = " \t\r\n";

/// Builds nothing, and keeps the parser's first complaint.
struct Complaint : Json::json_sax_t {
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(Json::number_integer_t /*value*/) override { return true; }
  bool number_unsigned(Json::number_unsigned_t /*value*/) override { return true; }
  bool number_float(Json::number_float_t /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(Json::binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool key(std::string& /*value*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) override {
    offset = position - 1;
    message = error.what();
    message.erase(std::min(message.find("; last read"), message.size()));
    if (const std::size_t cause = message.find(" - "); cause != std::string::npos) message.erase(0, cause + 3);
    return false;
  }

  std::size_t offset = 0;
  std::string message = "the text is not valid JSON";
};

}  // namespace

JsonPiece::JsonPiece(const TextInput& input, const Piece& piece) : input_(input) {
  for (const ByteRange& range : piece.before) add(range);
  for (const ByteRange& range : piece.body) add(range);
  for (const Piece::Closing& closing : piece.after) {
    for (const ByteRange& range : closing.values) add(range);
    join(closing.text);
  }
  std::fill_n(bytes_.make_room(0), buffer_padding, '\0');
}

void JsonPiece::add(ByteRange range) {
  RawBuffer<char> part;
  input_.read(range.begin, range.size(), part);
  input_.check_utf8(view_of(part), range.begin);
  const std::int64_t size = part.size();
  bytes_.empty() ? void(bytes_ = std::move(part)) : join(view_of(part));
  file_offsets_[bytes_.size() - size] = range.begin;
}

void JsonPiece::join(std::string_view part) {
  const std::size_t first = part.find_first_not_of(json_space);
  if (first != std::string_view::npos) {
    const std::size_t last = text().find_last_not_of(json_space);
    const char before = last == std::string_view::npos ? '[' : text()[last];
    const bool closes = part[first] == ']' || part[first] == '}';
    if (closes && before == ',') bytes_[static_cast<std::int64_t>(last)] = ' ';
    if (!closes && before != ',' && before != '[' && before != '{') bytes_.push_back(',');
  }
  bytes_.append(part.data(), std::ssize(part));
}

void JsonPiece::fail_at(const char* at, Error error) const {
  const std::int64_t offset = std::clamp<std::int64_t>(at - bytes_.data(), 0, bytes_.size());
  const auto& [part_begin, file_offset] = *std::prev(file_offsets_.upper_bound(offset));
  throw error.in_file(input_.name(), input_.line_at(std::min(file_offset + offset - part_begin, input_.size())));
}

void JsonPiece::fail_as_malformed() const {
  Complaint complaint;
  std::istringstream stream{std::string(text())};
  std::int64_t document = 0;
  while (!(stream >> std::ws).eof()) {
    document = stream.tellg();
    if (!Json::sax_parse(stream, &complaint, Json::input_format_t::json, /*strict=*/false)) break;
  }
  fail_at(bytes_.data() + document + complaint.offset,
          Error("bad-json", "{}", complaint.message).hint("mend the file, or leave it out with --skip-bad-files"));
}

}  // namespace millrace
