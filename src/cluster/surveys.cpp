#include "cluster/surveys.h"

#include <bit>

#include "cluster/source_shares.h"
#include "cluster/task_files.h"

namespace millrace {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SurveyOptions, types, doubles, null_texts)

namespace {

using EvidenceBytes = std::array<std::uint8_t, sizeof(TypeEvidence)>;

/// Both ends are the same program, so its bytes will do.
Json evidence_to_json(const TypeEvidence& evidence) {
  EvidenceBytes bytes{};
  std::memcpy(bytes.data(), &evidence, bytes.size());
  return bytes;
}

TypeEvidence evidence_from_json(const Json& json) { return std::bit_cast<TypeEvidence>(json.get<EvidenceBytes>()); }

auto facts_of(auto& node) {
  return std::tie(node.values, node.bytes, node.instances, node.lists, node.fewest_lists, node.mixed, node.has_strings,
                  node.has_empty_objects, node.repeats_at_top);
}

Json shape_to_json(const Shape& shape) {
  Json nodes = Json::array();
  for (const auto& node : shape.nodes()) {
    Json facts = Json::array();
    std::apply([&](const auto&... fact) { (facts.push_back(fact), ...); }, facts_of(*node));
    nodes.push_back({{"parent", node->parent == nullptr ? 0 : node->parent->first_seen},
                     {"name", node->name},
                     {"types", evidence_to_json(node->types)},
                     {"facts", facts}});
  }
  return nodes;
}

Shape shape_from_json(const Json& nodes) {
  Shape shape;
  for (const Json& json : nodes) {
    ShapeNode& node =
        &json == &nodes.front() ? shape.top() : shape.child(*shape.nodes()[json.at("parent")], json.at("name"));
    node.types = evidence_from_json(json.at("types"));
    auto stored = json.at("facts").begin();
    std::apply([&](auto&... fact) { ((stored++)->get_to(fact), ...); }, facts_of(node));
  }
  return shape;
}

class ClusterSurveys : public SurveyHost {
 public:
  ClusterSurveys(std::shared_ptr<Cluster> cluster, Resources resources)
      : cluster_(std::move(cluster)), resources_(std::move(resources)) {}

  std::optional<Shape> survey_documents(const InputFormat& format, SourceFiles& files,
                                        const SurveyOptions& options) const override {
    if (!std::ranges::all_of(files, can_be_shared)) return std::nullopt;
    Driver driver(*cluster_, resources_);
    const SpreadStream stream = stream_of_whole_files(driver, {.format = format, .files = files});
    if (stream.tasks() == 1) return std::nullopt;
    const JobResult result =
        driver.run("find the fields", {{stream, {.kind = Outlet::Kind::shape, .detail = options}}});
    Shape shape;
    auto file = files.begin();
    for (const TaskReport& report : result.reports) {
      shape.merge(shape_from_json(report.result.at("shape")));
      for (const Json& found : report.result.at("files")) {
        file->outline = outline_from_json(found.at("outline"));
        file++->is_blank = found.at("is_blank");
      }
    }
    return shape;
  }

  std::optional<std::vector<TypeEvidence>> survey_flat_types(const InputFormat& format, const SourceFiles& files,
                                                             const Layout& layout,
                                                             const SurveyOptions& options) const override {
    if (!std::ranges::all_of(files, can_be_shared)) return std::nullopt;
    Driver driver(*cluster_, resources_);
    const SpreadStream stream = driver.stream_of({.format = format, .files = files, .layout = layout});
    if (stream.tasks() == 1) return std::nullopt;
    const JobResult result = driver.run("find the types", {{stream, {.kind = Outlet::Kind::types, .detail = options}}});
    std::vector<TypeEvidence> evidence(result.reports.front().result.size());
    for (const TaskReport& report : result.reports) {
      for (std::size_t column = 0; column < evidence.size(); ++column)
        evidence[column].merge(evidence_from_json(report.result.at(column)));
    }
    return evidence;
  }

 private:
  std::shared_ptr<Cluster> cluster_;
  Resources resources_;
};

}  // namespace

std::shared_ptr<const SurveyHost> surveys_on(std::shared_ptr<Cluster> cluster, const Resources& resources) {
  return std::make_shared<ClusterSurveys>(std::move(cluster), resources);
}

Json survey_for_driver(const Outlet& outlet, Source& source, const Resources& resources) {
  if (outlet.kind == Outlet::Kind::cuts) return cuts_for_driver(outlet.detail, source, resources);
  const SurveyOptions options = outlet.detail;
  Json found = Json::array();
  if (outlet.kind == Outlet::Kind::types) {
    for (const TypeEvidence& column :
         survey_flat_types(source.format, source.files, source.layout, options, {}, resources))
      found.push_back(evidence_to_json(column));
    return found;
  }
  const Shape shape = survey_documents(source.format, source.files, options, {}, resources);
  for (const SourceFile& file : source.files)
    found.push_back({{"outline", outline_to_json(file.outline)}, {"is_blank", file.is_blank}});
  return {{"shape", shape_to_json(shape)}, {"files", found}};
}

}  // namespace millrace
