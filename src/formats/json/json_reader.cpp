#include "formats/json/json_reader.h"

#include "formats/json/json_columns.h"
#include "formats/json/json_outline.h"
#include "formats/json/json_surveyor.h"

namespace millrace {
namespace {

/// Hands out pieces whose cuts are exact.
class PieceReader : public FileReader {
 public:
  PieceReader(std::shared_ptr<const TextInput> input, std::vector<Piece> pieces)
      : input_(std::move(input)), pieces_(std::move(pieces)) {}

  std::unique_ptr<Morsel> next() override {
    return next_ == pieces_.size() ? nullptr : std::make_unique<Part>(*this, pieces_[next_++]);
  }

 protected:
  /// Returns what to do when the piece is accepted.
  virtual std::function<void()> read(const JsonPiece& piece, const BatchHandler& emit) = 0;

 private:
  struct Part : Morsel {
    Part(PieceReader& reader, const Piece& piece) : reader(reader), piece(piece) {}

    void read(const BatchHandler& emit) override { on_accept = reader.read(JsonPiece(*reader.input_, piece), emit); }
    void accept() override { on_accept(); }
    double share() const override { return piece.extent.share_of(reader.input_->size()); }

    PieceReader& reader;
    const Piece& piece;
    std::function<void()> on_accept;
  };

  std::shared_ptr<const TextInput> input_;
  std::vector<Piece> pieces_;
  std::size_t next_ = 0;
};

class JsonReader : public PieceReader {
 public:
  JsonReader(std::shared_ptr<const TextInput> input, std::vector<Piece> pieces, const Layout& layout)
      : PieceReader(std::move(input), std::move(pieces)), layout_(layout) {}

 protected:
  std::function<void()> read(const JsonPiece& piece, const BatchHandler& emit) override {
    emit(read_json_piece(piece, layout_));
    return [] {};
  }

 private:
  const Layout& layout_;
};

class JsonSurvey : public PieceReader {
 public:
  JsonSurvey(std::shared_ptr<const TextInput> input, std::vector<Piece> pieces, std::shared_ptr<const Outline> outline,
             const SurveyOptions& options, SurveyHandler on_surveyed)
      : PieceReader(std::move(input), std::move(pieces)),
        outline_(std::move(outline)),
        options_(options),
        on_surveyed_(std::move(on_surveyed)) {}

  void close() override {
    const auto parts_documents = [](const Outline::Cut& cut) { return cut.container == Outline::none; };
    if (std::ranges::any_of(outline_->cuts, parts_documents)) shape_.child(shape_.top(), {}).repeats_at_top = true;
    on_surveyed_(shape_, outline_);
  }

 protected:
  std::function<void()> read(const JsonPiece& piece, const BatchHandler& /*emit*/) override {
    return [this, found = std::make_shared<Shape>(survey_json_piece(piece, options_))] { shape_.merge(*found); };
  }

 private:
  std::shared_ptr<const Outline> outline_;
  const SurveyOptions& options_;
  SurveyHandler on_surveyed_;
  Shape shape_;
};

}  // namespace

std::unique_ptr<FileReader> open_json(std::shared_ptr<const TextInput> input, const Layout& layout,
                                      std::shared_ptr<const Outline> outline, const Resources& resources,
                                      ByteRange part) {
  if (!outline) outline = std::make_shared<Outline>(outline_json(*input, resources));
  std::vector<Piece> pieces = pieces_in(sliced_pieces(*outline, input->size(), layout, 0, resources), part);
  for (const Piece& piece : pieces) check_size(piece, input->name(), layout, resources);
  return std::make_unique<JsonReader>(std::move(input), std::move(pieces), layout);
}

std::unique_ptr<FileReader> open_json_survey(const std::shared_ptr<const TextInput>& input,
                                             const SurveyOptions& options, const Resources& resources,
                                             SurveyHandler on_surveyed) {
  auto outline = std::make_shared<Outline>(outline_json(*input, resources));
  std::vector<Piece> pieces = bare_pieces(*outline, input->size());
  for (const Piece& piece : pieces) check_size(piece, input->name(), {}, resources);
  return std::make_unique<JsonSurvey>(input, std::move(pieces), std::move(outline), options, std::move(on_surveyed));
}

}  // namespace millrace
