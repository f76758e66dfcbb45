#include "formats/xml/xml_survey.h"

#include "formats/xml/xml_cuts.h"

namespace millrace {
namespace {

class XmlSurvey : public FileReader {
 public:
  XmlSurvey(XmlText text, const SurveyOptions& options, const Resources& resources, SurveyHandler on_surveyed)
      : text_(std::move(text)), options_(options), resources_(resources), on_surveyed_(std::move(on_surveyed)) {}

  std::unique_ptr<Morsel> next() override {
    const std::int64_t size = text_.input->size();
    if (started_ && cut_ == size) return nullptr;
    started_ = true;
    auto part = std::make_unique<Part>(*this);
    const auto guess = is_small_document(size, resources_) ? size : guesser_ ? guesser_->after(cut_) : std::nullopt;
    if (guess) {
      cut_ = *guess;
    } else {
      const Stretch& stretch = part->stretch.emplace(survey_to_next_cut(text_, open_, cut_, options_, resources_));
      cut_ = stretch.end;
      open_ = stretch.open_tags();
      if (cut_ < size) guesser_.emplace(*text_.input, cut_, resources_);
    }
    part->range.end = cut_;
    return part;
  }

  void cut_again(const Morsel& wrong) override {
    const auto& part = static_cast<const Part&>(wrong);
    cut_ = part.range.begin;
    open_ = part.open;
    guesser_.reset();
  }

  void close() override { on_surveyed_(shape_, std::make_shared<Outline>(std::move(outline_.outline()))); }

 private:
  struct Part : Morsel {
    explicit Part(XmlSurvey& survey) : survey(survey), open(survey.open_), range{survey.cut_} {}

    void read(const BatchHandler& /*emit*/) override {
      if (!stretch) stretch = survey_stretch(survey.text_, open, range, survey.options_);
    }
    void accept() override {
      if (!stretch) return;
      survey.outline_.add(*stretch, *survey.text_.input);
      survey.shape_.merge(stretch->shape);
    }
    double share() const override { return range.share_of(survey.text_.input->size()); }

    XmlSurvey& survey;
    OpenTags open;
    ByteRange range;
    std::optional<Stretch> stretch;
  };

  XmlText text_;
  const SurveyOptions& options_;
  const Resources& resources_;
  SurveyHandler on_surveyed_;

  bool started_ = false;
  std::int64_t cut_ = 0;
  OpenTags open_;
  std::optional<CutGuesser> guesser_;

  Shape shape_;
  OutlineBuilder outline_;
};

}  // namespace

std::unique_ptr<FileReader> open_xml_survey(XmlText text, const SurveyOptions& options, const Resources& resources,
                                            SurveyHandler on_surveyed) {
  return std::make_unique<XmlSurvey>(std::move(text), options, resources, std::move(on_surveyed));
}

}  // namespace millrace
