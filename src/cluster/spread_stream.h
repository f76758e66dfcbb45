#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/block_file.h"
#include "plan/plan.h"

namespace millrace {

/// For a channel, a node, a link, a shuffle or a broadcast. Nothing else in this process has it.
int new_cluster_number();

/// Where some tasks get their rows: each from its share of a source, its partition of a shuffle, or its work file. One
/// task may get them from a broadcast.
struct Origin {
  /// How the cuts of a large file are found. Each wrong part moves it on.
  enum class Cutting : std::uint8_t { by_guess, exactly, not_at_all };

  std::size_t tasks = 1;
  std::int64_t bytes = 0;

  std::optional<Source> source;
  std::vector<SourceFiles> shares;
  std::int64_t share_bytes = 0;
  /// These two go by the file's place in the source.
  std::map<std::size_t, Cutting> cutting;
  std::map<std::size_t, std::vector<std::int64_t>> cuts;
  std::vector<std::size_t> last_file_of_share;
  bool is_counted = false;

  std::optional<int> channel;
  std::vector<BlockFile> block_files;
};

/// A step that each task takes its own rows through.
struct Link {
  std::string name;  ///< Empty for one that the flow does not have.
  StepPtr step;
  std::size_t node = 0;
  /// For a join: where its right comes.
  std::optional<int> right_channel;
  /// For each task, if the step counts rows.
  std::vector<std::int64_t> first_rows;
  /// It counts from the task's first place instead.
  bool numbers_places = false;
  /// Differs in each segment that is given the link, since several may have one origin.
  int instance = 0;
};

/// Tasks that do the same. Nothing is kept of their rows: whatever needs them runs the links again.
struct Segment {
  std::shared_ptr<Origin> origin;
  std::vector<Link> links;
  /// What its tasks receive, for the origin and for joins.
  std::vector<int> shuffles;
  std::vector<int> broadcasts;

  /// What one of the tasks runs. Its source has no files.
  Plan plan_to(Sink sink) const;
};

/// A stream on a cluster. Its tasks' rows, one task after another, are those of the stream on one machine, in order.
struct SpreadStream {
  std::vector<Segment> segments;

  std::size_t tasks() const;
  /// Of its origins.
  std::int64_t bytes() const;

  /// `first_rows`, if there are any, has one for each task.
  SpreadStream then(const Link& link, std::span<const std::int64_t> first_rows = {}) const;
  void append(const SpreadStream& later);
};

}  // namespace millrace
