#include "formats/xml/xml_reader.h"

#include <deque>

#include "formats/file_scan.h"
#include "formats/xml/xml_columns.h"
#include "formats/xml/xml_cuts.h"
#include "formats/xml/xml_survey.h"

namespace millrace {
namespace {

/// With no outline, it reads in one pass for as long as its guesses hold and nothing that it needs can follow the
/// records. Otherwise it surveys the file for an outline first.
class XmlReader : public FileReader {
 public:
  XmlReader(XmlText text, const Layout& layout, std::shared_ptr<const Outline> outline, const Resources& resources)
      : text_(std::move(text)), layout_(layout), outline_(std::move(outline)), resources_(resources) {
    // With nothing to slice, an outline only serves to leave out large parts that are not needed.
    if (is_small_document(layout.sliced.empty() ? size() / 8 : size(), resources)) {
      pieces_.push_back(Piece::whole(size()));
    } else if (outline_ || layout.sliced.empty() || !start_guessing()) {
      cut_exactly(0);
    }
  }

  std::unique_ptr<Morsel> next() override {
    if (pieces_.empty() && guesser_ && cut_ < size()) {
      if (const auto guess = guesser_->after(cut_)) return guessed_part(*guess);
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
    const Stretch head = survey_to_next_cut(text_, {}, 0, {}, resources_);
    if (head.end == size()) return false;
    OutlineBuilder builder;
    builder.add(head, *text_.input);
    const auto wrapping = wrapping_known_at_first_cut(builder.outline(), layout_);
    if (!wrapping) return false;
    wrapping_ = *wrapping;
    cut_ = head.end;
    pieces_.push_back({.body = {{0, cut_}}, .after = wrapping_.after, .extent = {0, cut_}});
    guesser_.emplace(*text_.input, cut_, resources_);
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
    if (!outline_) {
      const SurveyOptions options;
      const auto keep = [&](const Shape& /*shape*/, std::shared_ptr<const Outline> found) {
        outline_ = std::move(found);
      };
      FileScan{.sizes = {size()},
               .open = [&](std::size_t) { return open_xml_survey(text_, options, resources_, keep); }}
          .run(resources_);
    }
    const std::vector<Piece> pieces = sliced_pieces(*outline_, size(), layout_, from, resources_);
    pieces_.assign(pieces.begin(), pieces.end());
  }

  XmlText text_;
  const Layout& layout_;
  std::shared_ptr<const Outline> outline_;
  const Resources& resources_;
  std::deque<Piece> pieces_;

  std::optional<CutGuesser> guesser_;
  Piece wrapping_;
  std::int64_t cut_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> open_xml(XmlText text, const Layout& layout, std::shared_ptr<const Outline> outline,
                                     const Resources& resources) {
  return std::make_unique<XmlReader>(std::move(text), layout, std::move(outline), resources);
}

}  // namespace millrace
