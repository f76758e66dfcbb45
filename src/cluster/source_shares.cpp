#include "cluster/source_shares.h"

#include <numeric>

#include "cluster/task_files.h"
#include "formats/file_cuts.h"

namespace millrace {
namespace {

using Cutting = Origin::Cutting;

bool is_in_archive_of_last(const SourceFiles& files, std::size_t index) {
  return index > 0 && !files[index].input.entry.empty() &&
         files[index].input.stored.path == files[index - 1].input.stored.path;
}

/// An archive counts once, and stays with one task, which has to unpack all of it.
std::vector<std::int64_t> sizes_of(const SourceFiles& files) {
  std::vector<std::int64_t> sizes = scan_of(files).sizes;
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (is_in_archive_of_last(files, index)) sizes[index] = 0;
  }
  return sizes;
}

std::int64_t parts_of(const SourceFile& file, std::int64_t share_bytes) {
  return (file.input.stored.size + (share_bytes / 2)) / share_bytes;
}

void measure(Driver& driver, Origin& origin) {
  const std::vector<std::int64_t> sizes = sizes_of(origin.source->files);
  origin.bytes = std::reduce(sizes.begin(), sizes.end());
  // A limit counts rows from the first.
  origin.share_bytes = 1 + (origin.bytes / (origin.source->limit ? 1 : driver.tasks_for(origin.bytes)));
}

/// One file is cut here, on all threads; several, each by a task.
void find_cuts(Driver& driver, Origin& origin, const std::vector<std::size_t>& large_files, bool exactly) {
  if (large_files.empty()) return;
  SourceFiles& files = origin.source->files;
  const Json detail{{"share_bytes", origin.share_bytes}, {"exactly", exactly}};
  const auto cutters = std::make_shared<Origin>(Origin{.tasks = large_files.size(), .source = origin.source});
  for (const std::size_t index : large_files) cutters->shares.push_back({files[index]});
  std::vector<TaskReport> reports(1);
  if (large_files.size() == 1) {
    cutters->source->files = cutters->shares[0];
    reports[0].result = cuts_for_driver(detail, *cutters->source, driver.resources());
  } else {
    const Feed feed{{{{cutters}}}, {.kind = Outlet::Kind::cuts, .detail = detail}};
    reports = driver.run(origin.source->name + ": find cuts", {feed}).reports;
  }
  for (auto report = reports.begin(); const std::size_t index : large_files) {
    report->result.at("cuts").get_to(origin.cuts[index]);
    files[index].outline = outline_from_json(report++->result.at("outline"));
  }
}

void deal(Origin& origin) {
  const SourceFiles& files = origin.source->files;
  const std::vector<std::int64_t> sizes = sizes_of(files);
  origin.shares.clear();
  origin.last_file_of_share.clear();
  const auto add = [&](SourceFile file, std::size_t index, bool starts_share) {
    if (starts_share) origin.shares.emplace_back();
    origin.shares.back().push_back(std::move(file));
    origin.last_file_of_share.resize(origin.shares.size());
    origin.last_file_of_share.back() = index;
  };
  std::int64_t room = 0;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto cuts = origin.cuts.find(index);
    if (cuts == origin.cuts.end() || cuts->second.empty()) {
      const bool starts_share = room <= 0 && !is_in_archive_of_last(files, index);
      add(files[index], index, starts_share);
      room = (starts_share ? origin.share_bytes : room) - sizes[index];
      continue;
    }
    std::int64_t begin = 0;
    for (const std::int64_t cut : cuts->second)
      add(part_of(files[index], {std::exchange(begin, cut), cut}), index, true);
    add(part_of(files[index], {begin, whole_file.end}), index, true);
    room = 0;
  }
  if (origin.shares.empty()) origin.shares.emplace_back();
  origin.tasks = origin.shares.size();
}

}  // namespace

void share_out(Driver& driver, Origin& origin) {
  measure(driver, origin);
  const SourceFiles& files = origin.source->files;
  std::vector<std::size_t> large_files;
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (files[index].input.compression.empty() && parts_of(files[index], origin.share_bytes) > 1)
      large_files.push_back(index);
  }
  find_cuts(driver, origin, large_files, false);
  deal(origin);
}

void cut_again(Driver& driver, Origin& origin, std::size_t task) {
  const std::size_t file = origin.last_file_of_share.at(task);
  Cutting& cutting = origin.cutting[file];
  if (origin.is_counted || cutting == Cutting::not_at_all)
    throw Error("source-changed", "the file changed while it was read")
        .in_file(origin.source->files[file].input.name());
  cutting = cutting == Cutting::by_guess ? Cutting::exactly : Cutting::not_at_all;
  origin.cuts.erase(file);
  if (cutting == Cutting::exactly) find_cuts(driver, origin, {file}, true);
  deal(origin);
}

SpreadStream stream_of_whole_files(Driver& driver, Source source) {
  const auto origin = std::make_shared<Origin>(Origin{.source = std::move(source)});
  measure(driver, *origin);
  deal(*origin);
  return {{{origin}}};
}

Json cuts_for_driver(const Json& detail, Source& source, const Resources& resources) {
  SourceFile& file = source.files.at(0);
  const CutRequest request{parts_of(file, detail.at("share_bytes")), detail.at("exactly")};
  const std::vector<std::int64_t> cuts = cut_file(source.format, file, source.layout, request, resources);
  return {{"cuts", cuts}, {"outline", outline_to_json(file.outline)}};
}

}  // namespace millrace
