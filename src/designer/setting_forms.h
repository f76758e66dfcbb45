#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/json.h"

/// What the forms of activities, datasets, linked services and triggers are made of.
namespace millrace::designer {

enum class Weight : std::uint8_t { plain, required, advanced };

/// One row of a form's table. Besides the page's general kinds there are:
///
/// - `dynamic`, `dynamicLines`, `dynamicNumber`: a value or an expression; `dynamicPairs`: an object of those;
/// - `choiceOrText`, `severalChoices`, `numbers`, `credential`;
/// - `dataset`; `reference`, to the kind of definition in `choices`; `pipelineCall`, `pipelineCalls`;
/// - `declarations`, of the types in `choices`; `arguments`, for the parameters of another definition;
/// - `mode`: a switch that replaces the whole value;
/// - `activityName`, `dependencies`, `copyMapping`, `binding` and `browse`, which the page draws in its own way.
struct Setting {
  /// With dots between its parts.
  std::string_view path;
  std::string_view kind;
  std::string_view english;
  std::string_view japanese;
  Weight weight = Weight::plain;
  /// What applies if it is not set, or an example.
  std::string_view usual;
  /// With spaces between.
  std::string_view choices;
  std::string_view english_help;
  std::string_view japanese_help;
};

/// The tabs of a form, filled in order.
class SettingForm {
 public:
  /// `written` is what the form edits, and outlives it.
  explicit SettingForm(const Json& written) : written_(written) {}

  const Json& written() const { return written_; }
  /// What is written at a path with dots.
  const Json& at(std::string_view path) const;

  void begin_tab(std::string_view id, std::string_view english, std::string_view japanese);
  /// The fields that follow, up to the next tab, have this heading.
  void begin_group(std::string_view english, std::string_view japanese);

  /// `prefix` comes before each path. The result is the last field, which lasts until another is added.
  Json& add(std::string_view prefix, std::initializer_list<Setting> settings);
  /// A list whose items have the fields `of_item`.
  Json& add_list(std::string_view prefix, const Setting& list, std::initializer_list<Setting> of_item);

  const Json& tabs() const { return tabs_; }

 private:
  const Json& written_;
  Json tabs_ = Json::array();
  Json group_;
};

Json both_languages(std::string_view english, std::string_view japanese);

/// The `parameters` that a definition declares, which its expressions reach through `accessor`.
void add_parameters_tab(SettingForm& form, std::string_view accessor);
/// The description, annotations and, if it `has_folder`, the folder.
void add_description(SettingForm& form, bool has_folder);

}  // namespace millrace::designer
