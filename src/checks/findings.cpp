#include "checks/findings.h"

#include <algorithm>

#include "base/text.h"
#include "factory/flow_script.h"
#include "formats/json/json_position.h"

namespace millrace {
namespace {

std::string from_file(const Resource& resource, const std::string& pointer) {
  return resource.pointer + "/properties" + pointer;
}

Diagnostic moved(Diagnostic diagnostic, const Span& span) { return Error(std::move(diagnostic)).at(span).diagnostic(); }

}  // namespace

CheckStatus ResourceCheck::status() const {
  if (std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) > 0) return CheckStatus::error;
  return needs.empty() || executes ? CheckStatus::ok : CheckStatus::needs;
}

std::shared_ptr<const SourceText> Findings::text_of(const Resource& resource) {
  if (!text_ || text_->name != resource.file)
    text_ = std::make_shared<SourceText>(SourceText{resource.file, factory_.text_of(resource.file)});
  return text_;
}

void Findings::keep(Diagnostic diagnostic, const std::string& pointer) {
  result_.pointers.try_emplace({diagnostic.line, diagnostic.column}, pointer);
  // Its line may hold a password.
  if (result_.kind == ResourceKind::linked_service) diagnostic.excerpt.clear();
  const auto is_same = [&](const Diagnostic& other) { return is_same_finding(other, diagnostic); };
  if (std::ranges::none_of(result_.diagnostics, is_same)) result_.diagnostics.push_back(std::move(diagnostic));
}

void Findings::add(Diagnostic diagnostic, const std::string& pointer) {
  keep(moved(std::move(diagnostic), json_span(text_of(resource_), from_file(resource_, pointer))), pointer);
}

void Findings::add_in_text(Diagnostic diagnostic, const std::string& pointer) {
  if (diagnostic.column == 0) return add(std::move(diagnostic), pointer);
  const TextRange range{diagnostic.line, diagnostic.column, diagnostic.underline};
  keep(moved(std::move(diagnostic), json_span(text_of(resource_), from_file(resource_, pointer), range)), pointer);
}

void Findings::add_in_script(Diagnostic diagnostic) {
  const std::vector<const Resource*> flows = factory_.readable(ResourceKind::data_flow);
  const auto owner =
      std::ranges::find(flows, diagnostic.file, [](const Resource* flow) { return script_name_of(*flow); });
  if (owner == flows.end() || diagnostic.column == 0) {
    if (!diagnostic.excerpt.empty()) diagnostic.notes.push_back("in " + abbreviated(diagnostic.excerpt));
    return add(std::move(diagnostic), "/typeProperties");
  }
  TextRange range{diagnostic.line, diagnostic.column, diagnostic.underline};
  for (const auto& [pointer, text] : script_pieces(**owner)) {
    const std::int64_t lines = 1 + std::ranges::count(text, '\n');
    if (range.line <= lines) {
      const Span span = json_span(text_of(**owner), from_file(**owner, pointer), range);
      return keep(moved(std::move(diagnostic), span), pointer);
    }
    range.line -= lines;
  }
  add(std::move(diagnostic), "/typeProperties");
}

Error Findings::lack(const std::string& what) {
  if (std::ranges::count(result_.needs, what) == 0) result_.needs.push_back(what);
  return Error(Error("needs", "a run needs {}", what).as_warning());
}

std::string pointer_to(const std::string& parent, std::string_view key) {
  std::string pointer = parent + "/";
  for (const char symbol : key) pointer += symbol == '~' ? "~0" : symbol == '/' ? "~1" : std::string(1, symbol);
  return pointer;
}

std::vector<std::string> quoted_names(const Diagnostic& diagnostic) {
  const std::vector<std::string> parts = split_text(diagnostic.message, '`');
  std::vector<std::string> names;
  for (std::size_t index = 1; index < parts.size(); index += 2) names.push_back(parts[index]);
  return names;
}

bool is_same_finding(const Diagnostic& left, const Diagnostic& right) {
  return std::tie(left.line, left.column, left.file, left.message) ==
         std::tie(right.line, right.column, right.file, right.message);
}

}  // namespace millrace
