#include "transforms/source_files.h"

#include <arrow/util/uri.h>

#include <algorithm>

#include "base/text.h"
#include "formats/text_input.h"
#include "types/text_builder.h"

namespace millrace {
namespace {

using Partitions = std::vector<std::pair<std::string, std::optional<std::string>>>;

std::vector<std::string> lines_of(const StoredFile& file, const Resources& resources) {
  const auto text = open_text(input_files_of(file).at(0), "", resources);
  RawBuffer<char> bytes;
  text->read(0, text->size(), bytes);
  std::vector<std::string> lines = split_text(view_of(bytes), '\n');
  for (std::string& line : lines) std::erase(line, '\r');
  std::erase(lines, "");
  return lines;
}

std::optional<std::chrono::system_clock::time_point> time_option(const Arguments& arguments, std::string_view name) {
  if (arguments.text(name).empty()) return std::nullopt;
  TextBuilder text;
  text.append(arguments.text(name));
  const ArrayPtr time = convert_column(text.finish(), arrow::timestamp(arrow::TimeUnit::MICRO));
  if (time->IsNull(0)) throw Error("bad-option", "`{}` must be a timestamp", name).at(arguments.span(name));
  return std::chrono::system_clock::time_point(
      std::chrono::microseconds(static_cast<arrow::TimestampArray&>(*time).Value(0)));
}

std::vector<ListedFile> list_files(const Binding& binding, const FileSettings& settings) {
  const Arguments& arguments = binding.arguments;
  const Folder& container = settings.container();
  std::vector<std::string> patterns = arguments.texts("wildcardPaths");
  std::vector<ListedFile> files =
      patterns.empty() ? container.list(settings.location().path()) : container.match(patterns);
  if (patterns.empty()) patterns = {settings.location().path()};
  // A dataset's own path may hold wildcards, or be a folder of partition folders.
  if (files.empty() && !arguments.given("wildcardPaths")) files = container.match(patterns);
  if (files.empty()) files = container.match(std::vector{patterns[0] + "/*=*/**/*"});
  if (arguments.flag("fileList")) {
    patterns.clear();
    for (const ListedFile& list : files)
      std::ranges::move(lines_of(list.stored, binding.environment.resources), std::back_inserter(patterns));
    files = container.match(patterns);
  }
  const auto after = time_option(arguments, "modifiedAfter");
  const auto before = time_option(arguments, "modifiedBefore");
  std::erase_if(files, [&](const ListedFile& file) {
    return (after && file.stored.modified < *after) || (before && file.stored.modified >= *before);
  });
  if (files.empty() && !arguments.flag("ignoreNoFilesFound")) {
    throw Error("no-files", "source `{}` finds no file at `{}`", binding.name(), fmt::join(patterns, "`, `"))
        .note("its container is the folder {}", container.root().string())
        .hint("put files there, pass --data or --connect, or set ignoreNoFilesFound: true");
  }
  return files;
}

/// What follows `folder` in `path`, if the path is inside it.
std::optional<std::string> below(const std::string& folder, const std::string& path) {
  const std::string prefix = normalize_store_path(folder);
  if (prefix.empty()) return path;
  return path.starts_with(prefix + "/") ? std::optional(path.substr(prefix.size() + 1)) : std::nullopt;
}

Partitions partitions_of(const ListedFile& file, const std::string& root) {
  Partitions partitions;
  std::vector<std::string> folders = split_text(below(root, file.path_from_root).value_or(""), '/');
  folders.pop_back();
  for (const std::string& folder : folders) {
    const std::size_t equals = folder.find('=');
    if (equals == std::string::npos) continue;
    const std::string value = arrow::util::UriUnescape(folder.substr(equals + 1));
    partitions.emplace_back(arrow::util::UriUnescape(folder.substr(0, equals)),
                            value == "__HIVE_DEFAULT_PARTITION__" ? std::nullopt : std::optional(value));
  }
  return partitions;
}

void plan_cleanup(Binding& binding, const Folder& container, const ListedFile& file) {
  const std::vector<std::string> move = binding.arguments.texts("moveFiles");
  if (move.empty()) {
    if (!binding.arguments.flag("purgeFiles")) return;
    if (binding.arguments.given("limit")) {
      throw Error("bad-option", "with `limit`, `purgeFiles` would delete rows that were never read")
          .at(binding.arguments.span("limit"));
    }
    binding.flow.cleanup.remove(file.stored);
    return;
  }
  const Span span = binding.arguments.span("moveFiles");
  if (move.size() != 2) throw Error("bad-option", "`moveFiles` takes two folders: from and to").at(span);
  const auto rest = below(move[0], file.path_from_root);
  if (!rest && normalize_store_path(move[0]) != file.path_from_root) {
    throw Error("bad-option", "`{}` is not inside `{}`, so it cannot be moved from there", file.path_from_root, move[0])
        .at(span);
  }
  binding.flow.cleanup.move(file.stored, container.resolve(rest ? move[1] + "/" + *rest : move[1]));
}

}  // namespace

OptionList source_file_options() {
  using enum Option::Kind;
  return {
      {"wildcardPaths", texts, "Patterns from the container's root, with `*`, `**`, `?`, `[ab]` and `{a,b}`."},
      {"fileList", boolean, "The file lists the paths to read, one on each line.", false},
      {"partitionRootPath", text,
       "Folders named `key=value` below it become columns. By default, the dataset's folder."},
      {"rowUrlColumn", text, "Adds a column with each row's file."},
      {"modifiedAfter", text, "Only files changed at or after this UTC time."},
      {"modifiedBefore", text, "Only files changed before this UTC time."},
      {"ignoreNoFilesFound", boolean, "No files is an empty stream rather than an error.", false},
      {"purgeFiles", boolean, "Deletes the files once every sink is written.", false},
      {"moveFiles", texts, "Moves them instead, from the first folder to the second."},
  };
}

void bind_source_files(Binding& binding, const FileSettings& settings, Source& source) {
  const Arguments& arguments = binding.arguments;
  const bool has_partitions = arguments.given("partitionRootPath") || !arguments.given("wildcardPaths");
  const std::string partition_root =
      arguments.given("partitionRootPath") ? arguments.text("partitionRootPath") : settings.location().path();
  const std::string url_column = arguments.text("rowUrlColumn");
  const std::string compression = source.format.kind == InputFormat::Kind::parquet ? "" : settings.compression();
  std::optional<std::vector<std::string>> keys;
  for (const ListedFile& file : list_files(binding, settings)) {
    std::vector<std::string> own_keys;
    std::vector<std::optional<std::string>> labels;
    for (auto& [key, value] : has_partitions ? partitions_of(file, partition_root) : Partitions()) {
      own_keys.push_back(key);
      labels.push_back(value);
    }
    if (keys && own_keys != *keys) {
      throw Error("bad-partitions", "its folders give the columns [{}], but an earlier file's give [{}]",
                  fmt::join(own_keys, ", "), fmt::join(*keys, ", "))
          .in_file(file.stored.name);
    }
    keys = std::move(own_keys);
    if (!url_column.empty()) labels.emplace_back("/" + file.path_from_root);
    for (InputFile& input : input_files_of(file.stored, compression))
      source.files.push_back({std::move(input), labels});
    plan_cleanup(binding, settings.container(), file);
  }
  for (const std::string& key : keys.value_or(std::vector<std::string>()))
    source.labels.push_back({.name = key, .type = arrow::utf8()});
  if (!url_column.empty()) source.labels.push_back({.name = url_column, .type = arrow::utf8()});
}

}  // namespace millrace
