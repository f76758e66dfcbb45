#include "plan/plan.h"

#include "plan/file_json.h"

namespace millrace {

NLOHMANN_JSON_SERIALIZE_ENUM(Sink::Split, {{Sink::Split::none, "none"},
                                           {Sink::Split::round_robin, "round robin"},
                                           {Sink::Split::in_order, "in order"},
                                           {Sink::Split::hash, "hash"},
                                           {Sink::Split::key_folders, "key folders"},
                                           {Sink::Split::file_column, "file column"},
                                           {Sink::Split::folder_column, "folder column"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sink, name, format, columns, keys, split, root, folder, file_names, marks_success,
                                   cleared_folders)

namespace {

Json step_to_json(const StepPtr& step) { return step ? step->to_json() : Json(); }

template <class Kind>
std::shared_ptr<const Kind> step_from_json(const Json& json, const Plan::StepLoader& load_step) {
  return json.is_null() ? nullptr : std::dynamic_pointer_cast<const Kind>(load_step(json));
}

Json source_to_json(const Source& source) {
  Json files = Json::array();
  for (const SourceFile& file : source.files) files.push_back(file_to_json(file));
  return {{"name", source.name},       {"format", source.format},           {"files", files},
          {"layout", source.layout},   {"labels", source.labels},           {"limit", source.limit.value_or(-1)},
          {"records", source.records}, {"counts_rows", source.counts_rows}, {"origin", step_to_json(source.origin)}};
}

Source source_from_json(const Json& json, const Plan::StepLoader& load_step) {
  Source source{.name = json.at("name"), .format = json.at("format"), .layout = json.at("layout")};
  source.origin = step_from_json<SourceStep>(json.at("origin"), load_step);
  json.at("labels").get_to(source.labels);
  json.at("records").get_to(source.records);
  json.at("counts_rows").get_to(source.counts_rows);
  if (json.at("limit") >= 0) source.limit = json["limit"].get<std::int64_t>();
  for (const Json& entry : json.at("files")) source.files.push_back(file_from_json(entry));
  return source;
}

Json branches_to_json(const std::vector<Branch>& branches) {
  Json list = Json::array();
  for (const Branch& branch : branches) {
    Json& json = list.emplace_back(Json{{"name", branch.name}});
    if (!branch.next.empty()) json["next"] = branches_to_json(branch.next);
    if (branch.step) {
      json.update({{"node", branch.node}, {"does", branch.step->to_json()}});
    } else if (branch.sink) {
      json["sink"] = *branch.sink;
    } else {
      json.update({{"blocking_step", branch.blocking_step}, {"port", branch.port}});
    }
  }
  return list;
}

std::vector<Branch> branches_from_json(const Json& list, const Plan::StepLoader& load_step) {
  std::vector<Branch> branches;
  for (const Json& json : list) {
    Branch& branch = branches.emplace_back(Branch{.name = json.at("name")});
    if (json.contains("next")) branch.next = branches_from_json(json["next"], load_step);
    if (json.contains("does")) {
      branch.step = load_step(json["does"]);
      branch.node = json.at("node");
    } else if (json.contains("sink")) {
      branch.sink = json["sink"].get<std::size_t>();
    } else {
      branch.blocking_step = json.at("blocking_step");
      branch.port = json.at("port");
    }
  }
  return branches;
}

}  // namespace

Json file_to_json(const SourceFile& file) {
  Json labels = Json::array();
  for (const auto& label : file.labels) labels.push_back(label ? Json(*label) : Json());
  Json json{{"path", file.input.stored.path},        {"name", file.input.stored.name}, {"size", file.input.stored.size},
            {"compression", file.input.compression}, {"entry", file.input.entry},      {"labels", labels}};
  if (!file.log_entry.is_null()) json["log_entry"] = file.log_entry;
  return json;
}

SourceFile file_from_json(const Json& json) {
  SourceFile file;
  file.input.stored = {json.at("path"), json.at("name"), json.at("size")};
  file.input.compression = json.at("compression");
  file.input.entry = json.at("entry");
  file.log_entry = json.value("log_entry", Json());
  for (const Json& label : json.at("labels"))
    file.labels.push_back(label.is_null() ? std::nullopt : std::optional(label.get<std::string>()));
  return file;
}

Json Plan::to_json() const {
  Json json{{"stages", Json::array()}, {"blocking_steps", Json::array()}, {"sinks", sinks}};
  for (std::size_t sink = 0; sink < sinks.size(); ++sink)
    json["sinks"][sink]["destination"] = step_to_json(sinks[sink].destination);
  for (const Stage& stage : stages) {
    Json& entry = json["stages"].emplace_back();
    if (stage.source) {
      entry["source"] = source_to_json(*stage.source);
    } else {
      entry["blocking_step"] = stage.blocking_step;
    }
    entry["branches"] = branches_to_json(stage.branches);
  }
  for (const Blocking& blocking : blocking_steps) {
    json["blocking_steps"].push_back(
        {{"name", blocking.name}, {"does", step_to_json(blocking.step)}, {"ports", blocking.ports}});
  }
  return json;
}

Plan Plan::from_json(const Json& json, const StepLoader& load_step) {
  Plan plan;
  for (const Json& entry : json.at("sinks")) {
    plan.sinks.emplace_back(entry.get<Sink>()).destination =
        step_from_json<SinkStep>(entry.at("destination"), load_step);
  }
  for (const Json& entry : json.at("stages")) {
    Stage& stage = plan.stages.emplace_back(Stage{.branches = branches_from_json(entry.at("branches"), load_step)});
    if (entry.contains("source")) stage.source = source_from_json(entry["source"], load_step);
    stage.blocking_step = entry.value("blocking_step", 0U);
  }
  for (const Json& entry : json.at("blocking_steps")) {
    plan.blocking_steps.push_back(
        {entry.at("name"), step_from_json<PlanStep>(entry.at("does"), load_step), entry.at("ports")});
  }
  return plan;
}

}  // namespace millrace
