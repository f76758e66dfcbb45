#include "formats/file_scan.h"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <mutex>
#include <numeric>

namespace millrace {
namespace {

constexpr int morsels_in_a_small_file = 4;
constexpr std::size_t most_files_in_a_task = 256;
constexpr std::size_t tasks_per_thread = 4;

/// Some whole small files; or one morsel of a large file; or, with no morsel, the end of a large file.
struct Task {
  std::size_t first_file = 0;
  std::size_t end_file = 0;
  std::shared_ptr<FileReader> large_file;
  std::unique_ptr<Morsel> morsel;

  struct SmallFile {
    std::unique_ptr<FileReader> reader;
    std::exception_ptr failure;
  };
  std::vector<SmallFile> small_files;
  std::unique_ptr<ScanConsumer> consumer;
  std::exception_ptr failure;
  FollowUp follow_up;
};

using TaskPtr = std::shared_ptr<Task>;

class Scanner {
 public:
  Scanner(const FileScan& scan, const Resources& resources)
      : scan_(scan), resources_(resources), total_bytes_(std::reduce(scan.sizes.begin(), scan.sizes.end(), 1.0)) {}

  void run() {
    const int threads = scan_.serial ? 1 : resources_.threads;
    tbb::task_arena arena(threads);
    do {
      interrupted_ = false;
      arena.execute([&] { run_until_interrupted(threads == 1 ? 1 : tasks_per_thread * threads); });
      if (fatal_) std::rethrow_exception(fatal_);
    } while (resume());
  }

 private:
  void run_until_interrupted(std::size_t tasks_in_flight) {
    bool input_failed = false;
    const auto hand_out = [&](tbb::flow_control& control) {
      TaskPtr task = interrupted_ || input_failed ? nullptr : next_task();
      task ? void(input_failed = task->failure != nullptr) : control.stop();
      return task;
    };
    const auto work = [&](TaskPtr task) {
      if (!interrupted_ && !task->failure && !scan_.serial) try_to_read(*task, false);
      return task;
    };
    const auto finish_in_order = [&](TaskPtr task) {
      if (!interrupted_) guarded([&] { finish(task); });
      return task;
    };
    const auto follow_up = [&](const TaskPtr& task) {
      if (task->follow_up) guarded(task->follow_up);
    };
    using tbb::filter_mode;
    tbb::parallel_pipeline(tasks_in_flight,
                           tbb::make_filter<void, TaskPtr>(filter_mode::serial_in_order, hand_out) &
                               tbb::make_filter<TaskPtr, TaskPtr>(filter_mode::parallel, work) &
                               tbb::make_filter<TaskPtr, TaskPtr>(filter_mode::serial_in_order, finish_in_order) &
                               tbb::make_filter<TaskPtr, void>(filter_mode::parallel, follow_up));
  }

  /// An exception that left the pipeline would leak the tasks that wait in it, and the files that they hold.
  void guarded(const std::function<void()>& action) {
    try {
      action();
    } catch (...) {
      const std::scoped_lock lock(failing_);
      if (!fatal_) fatal_ = std::current_exception();
      interrupted_ = true;
    }
  }

  bool is_small(std::size_t file) const {
    return scan_.sizes[file] <= morsels_in_a_small_file * resources_.morsel_bytes;
  }

  TaskPtr next_task() {
    if (next_file_ == scan_.sizes.size()) return nullptr;
    auto task = std::make_shared<Task>(Task{.first_file = next_file_, .end_file = next_file_});
    if (is_small(next_file_)) {
      for (std::int64_t bytes = 0; next_file_ < scan_.sizes.size() && is_small(next_file_);) {
        bytes += scan_.sizes[next_file_++];
        if (2 * bytes >= resources_.morsel_bytes || next_file_ - task->first_file == most_files_in_a_task) break;
      }
      task->end_file = next_file_;
      return task;
    }
    try {
      if (!large_file_) large_file_ = scan_.open(next_file_);
      task->large_file = large_file_;
      task->morsel = large_file_->next();
      if (!task->morsel) move_to_file(next_file_ + 1);
    } catch (...) {
      // It may come of a wrong cut that is still being read, so it waits for its turn.
      task->failure = std::current_exception();
    }
    return task;
  }

  void move_to_file(std::size_t file) {
    next_file_ = file;
    large_file_.reset();
  }

  void try_to_read(Task& task, bool in_turn) const {
    task.failure = nullptr;
    task.small_files.clear();
    try {
      if (scan_.make_consumer) task.consumer = scan_.make_consumer(in_turn);
      if (task.morsel) task.morsel->read(handler(task, task.first_file));
      for (std::size_t file = task.first_file; file < task.end_file; ++file) read_small_file(task, file);
    } catch (...) {
      task.failure = std::current_exception();
    }
  }

  BatchHandler handler(Task& task, std::size_t file) const {
    return [this, &task, file](Batch batch) {
      resources_.cancellation->check();
      if (task.consumer) task.consumer->consume(file, std::move(batch));
    };
  }

  void read_small_file(Task& task, std::size_t file) const {
    Task::SmallFile& small = task.small_files.emplace_back();
    try {
      small.reader = scan_.open(file);
      while (const auto morsel = small.reader->next()) {
        resources_.cancellation->check();
        try {
          morsel->read(handler(task, file));
          morsel->accept();
        } catch (const WrongCut&) {
          small.reader->cut_again(*morsel);
        }
      }
    } catch (const Error&) {
      if (!scan_.on_bad_file) throw;
      small.failure = std::current_exception();
    }
  }

  template <class Failure>
  static bool failed_with(const Task& task) {
    try {
      if (task.failure) std::rethrow_exception(task.failure);
    } catch (const Failure&) {
      return true;
    } catch (...) {
      return false;
    }
    return false;
  }

  void finish(const TaskPtr& task) {
    resources_.cancellation->check();
    if ((scan_.serial && !task->failure) || failed_with<Overflow>(*task)) try_to_read(*task, true);
    if (task->failure) {
      if (!failed_with<WrongCut>(*task)) report(task->first_file, task->failure);
      failed_task_ = task;
      interrupted_ = true;
      return;
    }
    if (task->morsel) {
      task->morsel->accept();
      done_bytes_ += task->morsel->share() * static_cast<double>(scan_.sizes[task->first_file]);
    } else if (task->large_file) {
      task->large_file->close();
    }
    for (std::size_t file = task->first_file; const Task::SmallFile& small : task->small_files) {
      small.failure ? report(file, small.failure) : small.reader->close();
      done_bytes_ += static_cast<double>(scan_.sizes[file++]);
    }
    task->small_files.clear();
    if (task->consumer) task->follow_up = std::exchange(task->consumer, nullptr)->flush();
    if (scan_.on_progress && !scan_.on_progress(done_bytes_ / total_bytes_)) interrupted_ = true;
  }

  void report(std::size_t file, const std::exception_ptr& failure) const {
    resources_.cancellation->check();
    try {
      std::rethrow_exception(failure);
    } catch (const Error& error) {
      if (!scan_.on_bad_file) throw;
      scan_.on_bad_file(file, error);
    }
  }

  /// Goes back to the task that interrupted the scan, now that the tasks after it have been dropped.
  bool resume() {
    const TaskPtr task = std::exchange(failed_task_, nullptr);
    if (!task) return false;
    if (failed_with<WrongCut>(*task)) {
      next_file_ = task->first_file;
      large_file_ = task->large_file;
      large_file_->cut_again(*task->morsel);
    } else {
      move_to_file(task->first_file + 1);
    }
    return true;
  }

  const FileScan& scan_;
  const Resources& resources_;
  double total_bytes_;
  double done_bytes_ = 0;
  std::size_t next_file_ = 0;
  std::shared_ptr<FileReader> large_file_;
  std::atomic<bool> interrupted_ = false;
  TaskPtr failed_task_;
  std::mutex failing_;
  std::exception_ptr fatal_;
};

}  // namespace

void FileScan::run(const Resources& resources) const { Scanner(*this, resources).run(); }

}  // namespace millrace
