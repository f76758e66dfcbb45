#pragma once

#include <cstdint>
#include <vector>

#include "plan/step.h"

/// The steps that only a task's plan has.
namespace millrace {

/// A row's place in a stream is its task's number, and below that this many bits for its number within the task.
constexpr int place_bits = 40;

/// Gives the rows that the task has received on a channel, or with none, those of its part's files of blocks.
StepPtr received_rows(std::optional<int> channel);

/// The column at each of the positions, or with a negative one, an unread column. Where the last is null, it takes the
/// value at `fallback`, if that is not negative.
StepPtr pick_columns(std::vector<int> positions, int fallback = -1);

/// Adds the task's first row to a column of longs, which is counted from the end.
StepPtr shift_column(int from_end);

/// As `load_step`, with those steps too.
using ReceivedRows = std::function<std::unique_ptr<FileReader>(std::optional<int> channel)>;
StepPtr load_task_step(const Json& json, const ReceivedRows& received);

/// The step as one task runs it: counting rows from `first_row`, and with random values that come of `seed`.
StepPtr placed_step(const StepPtr& step, std::int64_t first_row, std::string seed);

}  // namespace millrace
