#include "formats/xml/xml_reader.h"

#include <deque>

#include "formats/file_scan.h"
#include "formats/xml/xml_columns.h"
#include "formats/xml/xml_cuts.h"
#include "formats/xml/xml_survey.h"

namespace millrace {
namespace {

/// Where the first records end, and what can wrap any later run of them.
struct Head {
  std::int64_t end;
  Piece wrapping;
};

/// Nothing if a value that is needed might follow the records.
std::optional<Head> read_head(const XmlText& text, const Layout& layout, const Resources& resources) {
  const Stretch head = survey_to_next_cut(text, {}, 0, {}, resources);
  if (head.end == text.input->size()) return std::nullopt;
  OutlineBuilder builder;
  builder.add(head, *text.input);
  const auto wrapping = wrapping_known_at_first_cut(builder.outline(), layout);
  return wrapping ? std::optional(Head{head.end, *wrapping}) : std::nullopt;
}

/// With no outline, it reads in one pass for as long as its guesses hold and nothing that it needs can follow the
/// records. Otherwise it surveys the file for an outline first.
class XmlReader : public FileReader {
 public:
  XmlReader(XmlText text, const Layout& layout, std::shared_ptr<const Outline> outline, const Resources& resources,
            ByteRange part)
      : text_(std::move(text)), layout_(layout), outline_(std::move(outline)), resources_(resources), part_(part) {
    // With nothing to slice, an outline only serves to leave out large parts that are not needed.
    if (is_small_document(layout.sliced.empty() ? size() / 8 : size(), resources)) {
      if (part.begin == 0) pieces_.push_back(Piece::whole(size()));
    } else if (outline_ || layout.sliced.empty() || !start_guessing()) {
      cut_exactly(0);
    }
  }

  std::unique_ptr<Morsel> next() override {
    if (pieces_.empty() && guesser_ && cut_ < std::min(size(), part_.end)) {
      if (const auto guess = guesser_->after(cut_)) return guessed_part(std::min(*guess, part_.end));
      cut_exactly(cut_);
    }
    if (pieces_.empty()) return nullptr;
    check_size(pieces_.front(), text_.input->name(), layout_, resources_);
    auto part = std::make_unique<Part>(*this, std::move(pieces_.front()), false);
    pieces_.pop_front();
    return part;
  }

  void cut_again(const Morsel& wrong) override { cut_exactly(static_cast<const Part&>(wrong).piece.extent.begin); }

 private:
  struct Part : Morsel {
    Part(const XmlReader& reader, Piece piece, bool is_guess)
        : reader(reader), piece(std::move(piece)), is_guess(is_guess) {}

    void read(const BatchHandler& emit) override {
      emit(read_xml_piece(reader.text_, piece, is_guess, reader.layout_));
    }
    double share() const override { return piece.extent.share_of(reader.size()); }

    const XmlReader& reader;
    Piece piece;
    bool is_guess;
  };

  std::int64_t size() const { return text_.input->size(); }

  bool start_guessing() {
    const std::optional<Head> head = read_head(text_, layout_, resources_);
    if (!head) return false;
    wrapping_ = head->wrapping;
    cut_ = std::max(head->end, part_.begin);
    if (part_.begin == 0) pieces_.push_back({.body = {{0, cut_}}, .after = wrapping_.after, .extent = {0, cut_}});
    guesser_.emplace(*text_.input, head->end, resources_);
    return true;
  }

  std::unique_ptr<Morsel> guessed_part(std::int64_t end) {
    Piece piece = wrapping_;
    piece.extent = {std::exchange(cut_, end), end};
    piece.body = {piece.extent};
    if (end == size()) piece.after.clear();
    return std::make_unique<Part>(*this, std::move(piece), end < size());
  }

  /// A survey makes the same guesses as far as they held, so `from` is one of its cuts.
  void cut_exactly(std::int64_t from) {
    guesser_.reset();
    if (!outline_ && (part_.begin > 0 || part_.end < size())) throw WrongPart{};
    if (!outline_) outline_ = outline_xml(text_, resources_);
    const std::vector<Piece> pieces = pieces_in(sliced_pieces(*outline_, size(), layout_, from, resources_), part_);
    pieces_.assign(pieces.begin(), pieces.end());
  }

  XmlText text_;
  const Layout& layout_;
  std::shared_ptr<const Outline> outline_;
  const Resources& resources_;
  ByteRange part_;
  std::deque<Piece> pieces_;

  std::optional<CutGuesser> guesser_;
  Piece wrapping_;
  std::int64_t cut_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> open_xml(XmlText text, const Layout& layout, std::shared_ptr<const Outline> outline,
                                     const Resources& resources, ByteRange part) {
  return std::make_unique<XmlReader>(std::move(text), layout, std::move(outline), resources, part);
}

std::optional<std::vector<std::int64_t>> guess_xml_cuts(const XmlText& text, const Layout& layout,
                                                        const std::vector<std::int64_t>& offsets,
                                                        const Resources& resources) {
  const std::optional<Head> head = read_head(text, layout, resources);
  if (!head) return std::nullopt;
  const CutGuesser guesser(*text.input, head->end, resources);
  std::vector<std::int64_t> cuts;
  for (const std::int64_t offset : offsets) {
    const auto guess = guesser.after(std::max(offset - resources.morsel_bytes, cuts.empty() ? head->end : cuts.back()));
    if (!guess) return std::nullopt;
    if (*guess < text.input->size()) cuts.push_back(*guess);
  }
  return cuts;
}

std::shared_ptr<const Outline> outline_xml(const XmlText& text, const Resources& resources) {
  const SurveyOptions options;
  std::shared_ptr<const Outline> outline;
  const auto keep = [&](const Shape& /*shape*/, std::shared_ptr<const Outline> found) { outline = std::move(found); };
  FileScan{.sizes = {text.input->size()},
           .open = [&](std::size_t) { return open_xml_survey(text, options, resources, keep); }}
      .run(resources);
  return outline;
}

}  // namespace millrace
