#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>

#include "job.h"

namespace millrace::python {

/// One pass of a `convert` whose rows come to Python rather than to standard output. The job runs only a few batches
/// ahead of its reader.
class Reading : public std::enable_shared_from_this<Reading> {
 public:
  Reading(std::vector<std::string> arguments, JobSettings settings);

  Job& job() { return job_; }

  /// Each gives true once that has come, or the job has ended.
  bool wait_for_schema(Seconds most);
  bool wait_for_batch(Seconds most);

  /// Null if the job failed before it knew.
  SchemaPtr schema() const;
  /// After `wait_for_batch`; null at the end.
  RecordsPtr take_batch();

  /// A pass has one reader. False if it has one already.
  bool claim() { return !is_claimed_.exchange(true); }
  /// For the one who has claimed it. Dropping it unread gives the claim back; dropping it later cancels the job.
  std::shared_ptr<arrow::RecordBatchReader> reader();

 private:
  class Reader;
  class Destination;

  Job::Hooks hooks();
  /// Waits on the job's side.
  void wait_for_room(std::unique_lock<std::mutex>& lock, const Cancellation& cancellation);

  std::atomic<bool> is_claimed_ = false;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  SchemaPtr schema_;
  std::deque<RecordsPtr> batches_;
  bool is_wanted_ = false;
  bool has_ended_ = false;
  /// Last, since its thread uses the rest.
  Job job_;
};

}  // namespace millrace::python
