#include "designer/setting_forms.h"

#include <map>

#include "base/text.h"
#include "designer/form_field.h"
#include "factory/json_access.h"

namespace millrace::designer {
namespace {

std::string joined(std::string_view prefix, std::string_view path) {
  return fmt::format("{}{}{}", prefix, prefix.empty() || path.empty() ? "" : ".", path);
}

bool is_expression(const Json& value) {
  if (value.is_string()) return value.get_ref<const std::string&>().starts_with('@');
  return equal_ignoring_case(text_property(value, "type"), "Expression");
}

Label label_of(std::string_view english, std::string_view japanese) {
  return {std::string(english), std::string(japanese)};
}

/// Data Factory's words are English already. Those that are not listed, such as `gzip`, are the same in Japanese.
Json choice_of(const std::string& value) {
  static const std::map<std::string_view, std::string_view> japanese{{"Minute", "分"},
                                                                     {"Hour", "時間"},
                                                                     {"Day", "日"},
                                                                     {"Week", "週"},
                                                                     {"Month", "月"},
                                                                     {"Monday", "月曜"},
                                                                     {"Tuesday", "火曜"},
                                                                     {"Wednesday", "水曜"},
                                                                     {"Thursday", "木曜"},
                                                                     {"Friday", "金曜"},
                                                                     {"Saturday", "土曜"},
                                                                     {"Sunday", "日曜"},
                                                                     {"Active", "アクティブ"},
                                                                     {"Inactive", "非アクティブ"},
                                                                     {"Started", "開始"},
                                                                     {"Stopped", "停止"},
                                                                     {"Succeeded", "成功"},
                                                                     {"Failed", "失敗"},
                                                                     {"Skipped", "スキップ"},
                                                                     {"Succeed", "成功にする"},
                                                                     {"Fail", "失敗にする"},
                                                                     {"Skip", "スキップする"},
                                                                     {"PreserveHierarchy", "階層を保持"},
                                                                     {"FlattenHierarchy", "階層をフラット化"},
                                                                     {"MergeFiles", "ファイルをマージ"},
                                                                     {"insert", "挿入"},
                                                                     {"upsert", "アップサート"},
                                                                     {"autoCreate", "自動作成"},
                                                                     {"none", "なし"}};
  const auto found = japanese.find(value);
  return {{"value", value},
          {"label", both_languages(value, found == japanese.end() ? std::string_view(value) : found->second)}};
}

Json field_of(const std::string& path, const Setting& setting) {
  Field field(path, setting.kind, label_of(setting.english, setting.japanese));
  if (path.empty()) field.with("path", Json::array());
  if (setting.weight == Weight::required) field.required();
  if (setting.weight == Weight::advanced) field.with("advanced", true);
  if (!setting.english_help.empty()) field.help(label_of(setting.english_help, setting.japanese_help));
  if (setting.kind == "flag") {
    field.fallback(setting.usual == "true");
  } else if (!setting.usual.empty()) {
    field.with(setting.kind.starts_with("choice") ? "default" : "placeholder", setting.usual);
  }
  Json declared = field.json();
  if (setting.choices.empty()) return declared;
  for (const std::string& value : split_text(setting.choices, ' ')) declared["choices"].push_back(choice_of(value));
  return declared;
}

}  // namespace

const Json& SettingForm::at(std::string_view path) const {
  const Json* part = &written_;
  for (const std::string& key : split_text(path, '.')) part = &property(*part, key);
  return *part;
}

void SettingForm::begin_tab(std::string_view id, std::string_view english, std::string_view japanese) {
  tabs_.push_back({{"id", id}, {"label", both_languages(english, japanese)}, {"fields", Json::array()}});
  group_ = nullptr;
}

void SettingForm::begin_group(std::string_view english, std::string_view japanese) {
  group_ = both_languages(english, japanese);
}

Json& SettingForm::add(std::string_view prefix, std::initializer_list<Setting> settings) {
  Json& fields = tabs_.back()["fields"];
  for (const Setting& setting : settings) {
    const std::string path = joined(prefix, setting.path);
    Json field = field_of(path, setting);
    // Data Factory takes an expression almost anywhere.
    const bool is_fixed = setting.kind == "flag" || setting.kind == "number" || setting.kind.starts_with("choice");
    if (is_fixed && is_expression(at(path))) field["kind"] = "dynamic";
    if (!group_.is_null() && setting.weight != Weight::advanced) field["group"] = group_;
    fields.push_back(std::move(field));
  }
  return fields.back();
}

Json& SettingForm::add_list(std::string_view prefix, const Setting& list, std::initializer_list<Setting> of_item) {
  Json& field = add(prefix, {list});
  for (const Setting& setting : of_item) field["fields"].push_back(field_of(std::string(setting.path), setting));
  return field;
}

Json both_languages(std::string_view english, std::string_view japanese) { return label_of(english, japanese).json(); }

void add_parameters_tab(SettingForm& form, std::string_view accessor) {
  form.begin_tab("parameters", "Parameters", "パラメーター");
  form.add("", {{"parameters", "declarations", "Parameters", "パラメーター", Weight::plain, "",
                 "string int float bool array object securestring"}})["what"] = accessor;
}

void add_description(SettingForm& form, bool has_folder) {
  form.add("", {{"description", "multiline", "Description", "説明"}});
  if (has_folder) form.add("", {{"folder.name", "text", "Folder in the tree", "ツリーのフォルダー", Weight::advanced}});
  form.add("", {{"annotations", "texts", "Annotations", "注釈", Weight::advanced}});
}

}  // namespace millrace::designer
