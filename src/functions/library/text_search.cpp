#include "functions/library/byte_search.h"
#include "functions/library/library.h"
#include "functions/library/ordering.h"
#include "functions/utf8.h"

namespace millrace {
namespace {

using Text = std::string_view;

/// Every place where one needle starts in a column, found in a single pass over all its bytes.
class Occurrences {
 public:
  Occurrences(const arrow::Array& column, Text needle)
      : all_(all_text(column)), length_(static_cast<std::int32_t>(needle.size())) {
    places_.make_room(column.length());
    if (!needle.empty()) find_all(all_, needle, places_);
    places_.push_back(INT32_MAX - length_);
    next_ = places_.data();
  }

  std::int64_t count() const { return places_.size() - 1; }
  std::int64_t bytes() const { return std::ssize(all_); }

  /// Calls `piece` with the text before each occurrence in a value, and returns the text after the last. Values
  /// must come in their order.
  template <class Piece>
  Text cut(Text value, Piece piece) {
    const char* const all = all_.data();
    auto from = static_cast<std::int32_t>(value.data() - all);
    const std::int32_t end = from + static_cast<std::int32_t>(value.size());
    const std::int32_t* next = next_;
    for (const std::int32_t length = length_; *next <= end - length; ++next) {
      const std::int32_t place = *next;
      if (place < from) continue;  // It overlaps the one before, or starts in an earlier value.
      piece(Text(all + from, place - from));
      from = place + length;
    }
    next_ = next;
    return {all + from, static_cast<std::size_t>(end - from)};
  }

 private:
  Text all_;
  std::int32_t length_;
  RawBuffer<std::int32_t> places_;
  const std::int32_t* next_;
};

ArrayPtr split_at(const Inputs& inputs, Text delimiter) {
  const std::int64_t rows = inputs.rows();
  const TextReader texts(*inputs[0]);
  Occurrences occurrences(*inputs[0], delimiter);
  Validity validity(inputs);
  RawBuffer<char> bytes;
  RawBuffer<std::int32_t> item_ends;
  RawBuffer<std::int32_t> list_ends;
  char* const first_byte = bytes.make_room(occurrences.bytes());
  std::int32_t* const first_item =
      item_ends.make_room(rows + (delimiter.empty() ? occurrences.bytes() : occurrences.count()) + 1);
  std::int32_t* list_end = list_ends.make_room(rows + 1);
  char* out = first_byte;
  std::int32_t* item_end = first_item;
  *list_end = *item_end = 0;
  const auto add_item = [&](Text item) {
    out = write_padded(out, item);
    *++item_end = static_cast<std::int32_t>(out - first_byte);
  };
  for (std::int64_t row = 0; row < rows; ++row) {
    if (validity[row]) {
      Text text = texts.at(row);
      while (delimiter.empty() && Utf8Text::after(text, 1) < text.size()) add_item(take_character(text));
      add_item(occurrences.cut(text, add_item));
    }
    *++list_end = static_cast<std::int32_t>(item_end - first_item);
  }
  bytes.set_end(out);
  item_ends.set_end(item_end + 1);
  list_ends.set_end(list_end + 1);
  const ArrayPtr items = Validity(item_end - first_item).finish(arrow::utf8(), {item_ends.finish(), bytes.finish()});
  return validity.finish(inputs.result_type(), {list_ends.finish()}, {items});
}

ArrayPtr replace_all(const Inputs& inputs, Text old, Text replacement) {
  const TextReader texts(*inputs[0]);
  Occurrences occurrences(*inputs[0], old);
  if (occurrences.count() == 0) return inputs[0];
  Validity validity(inputs);
  const std::int64_t growth = std::max<std::int64_t>(0, std::ssize(replacement) - std::ssize(old));
  return write_texts(
      validity, arrow::utf8(), occurrences.bytes() + (occurrences.count() * growth), [&](char* out, std::int64_t row) {
        const Text rest = occurrences.cut(
            texts.at(row), [&](Text before) { out = write_padded(write_padded(out, before), replacement); });
        return write_padded(out, rest);
      });
}

std::int32_t locate(Text needle, Text text, std::int64_t from) {
  if (from < 1) return 0;
  if (needle.empty()) return 1;
  const std::size_t found = text.find(needle, Utf8Text::after(text, from - 1));
  return found == Text::npos ? 0 : static_cast<std::int32_t>(padded_length(text.substr(0, found))) + 1;
}

ArrayPtr first_positions(const Inputs& inputs) {
  const Text constant = TextReader(*inputs[1])[0];
  if (!inputs.is_constant(1) || constant.empty())
    return map_rows(inputs, [](Text text, Text needle) { return locate(needle, text, 1); });
  Occurrences occurrences(*inputs[0], constant);
  return map_rows(inputs, [&](Text text) {
    std::int64_t position = 0;
    occurrences.cut(text, [&](Text before) {
      if (position == 0) position = padded_length(before) + 1;
    });
    return static_cast<std::int32_t>(position);
  });
}

Text substring_index(Text text, Text delimiter, std::int64_t count) {
  if (delimiter.empty() || count == 0) return text.substr(0, 0);
  std::size_t at = count > 0 ? Text::npos : text.size();
  for (std::int64_t left = count; left != 0; left -= count > 0 ? 1 : -1) {
    if (count < 0 && at == 0) return text;
    at = count > 0 ? text.find(delimiter, at + 1) : text.rfind(delimiter, at - 1);
    if (at == Text::npos) return text;
  }
  return count > 0 ? text.substr(0, at) : text.substr(at + delimiter.size());
}

Text setting(const Inputs& inputs, std::size_t index) { return TextReader(*inputs[index])[0]; }

constexpr auto functions = std::to_array<Function>({
    {.signature = "split(text: string, delimiter: const string) -> string[]",
     .doc =
         "The pieces between delimiters, empty ones too. The delimiter is plain text; an empty one gives characters.",
     .examples = {{{"split('a|b||', '|')", R"(["a","b","",""])"},
                   {"split('河、童', '、')", R"(["河","童"])"},
                   {"split('ab', '')", R"(["a","b"])", Basis::spark}}},
     .prepare = [](const ExpressionNode&) -> Kernel {
       return [](const Inputs& inputs) { return split_at(inputs, setting(inputs, 1)); };
     }},
    {.signature = "replace(text: string, old: const string, new: const string = '') -> string",
     .doc = "Replaces every occurrence of plain text.",
     .examples = {{{"replace('a.b.c', '.', '::')", R"("a::b::c")"},
                   {"replace('aaaaa', 'aa')", R"("a")"},
                   {"replace('ab', '', '-')", R"("ab")", Basis::spark}}},
     .prepare = [](const ExpressionNode&) -> Kernel {
       return [](const Inputs& inputs) { return replace_all(inputs, setting(inputs, 1), setting(inputs, 2)); };
     }},
    {.signature = "instr(text: string, needle: string) -> integer",
     .doc = "The position of the first occurrence, from 1; 0 if there is none.",
     .examples = {{{"instr('カワウソ', 'ウ')", "3"}, {"instr('otter', 'x')", "0"}}},
     .loop = first_positions},
    {.signature = "locate(needle: string, text: string, from: long = 1) -> integer",
     .doc = "As `instr`, with the needle first, and searching from a position.",
     .examples = {{{"locate('t', 'otter', 3)", "3"}}},
     .loop = per_row([](Text needle, Text text, std::int64_t from) { return locate(needle, text, from); })},
    {.signature = "startsWith(text: string, prefix: string) -> boolean",
     .doc = "Whether the text starts so. Case counts.",
     .examples = {{{"startsWith('otter', 'ot')", "true"}}},
     .loop = per_slot(
         [](Text text, Text prefix) { return same(prefix, Text(text.data(), std::min(text.size(), prefix.size()))); }),
     .traits = Function::cheap},
    {.signature = "endsWith(text: string, suffix: string) -> boolean",
     .doc = "Whether the text ends so. Case counts.",
     .examples = {{{"endsWith('otter', 'ER')", "false", Basis::spark}}},
     .loop = per_slot([](Text text, Text suffix) {
       return same(suffix, text.substr(AsciiText::before_last(text, std::ssize(suffix))));
     }),
     .traits = Function::cheap},
    {.signature = "substringIndex(text: string, delimiter: string, count: long) -> string",
     .doc = "The text before that many delimiters from the left, or after that many from the right if `count` is "
            "negative.",
     .examples = {{{"substringIndex('a.b.c', '.', 2)", R"("a.b")"}, {"substringIndex('a.b.c', '.', -1)", R"("c")"}}},
     .loop = per_row(
         [](Text text, Text delimiter, std::int64_t count) { return substring_index(text, delimiter, count); })},
});

}  // namespace

Functions text_search_functions() { return functions; }

}  // namespace millrace
