#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <random>

#include "cluster/cluster.h"
#include "cluster/task_run.h"
#include "support/command.h"

namespace millrace {

/// A cluster in this process that takes every liberty that Spark may: it delivers blocks in any order, and runs some
/// tasks twice, giving each partition the blocks of either attempt.
class RestlessCluster : public Cluster {
 public:
  std::vector<std::string> titles;
  std::size_t most_tasks = 0;
  /// Called before each attempt.
  std::function<void(const std::string& title)> on_task = [](const std::string&) {};

  int slots(const Cancellation& /*cancellation*/) override { return 3; }

  std::vector<std::string> run(const ClusterJob& job, const Cancellation& /*cancellation*/) override {
    const std::scoped_lock lock(mutex_);
    titles.push_back(job.title);
    Partitions all;
    for (const TaskSet& set : job.sets) {
      most_tasks = std::max(most_tasks, set.parts.size());
      for (std::size_t task = 0; task < set.parts.size(); ++task) {
        std::vector<Partitions> attempts{attempt(job, set, task)};
        if (random_() % 3 == 0) attempts.push_back(attempt(job, set, task));
        for (int partition = -1; partition < job.partitions; ++partition)
          std::ranges::move(attempts[random_() % attempts.size()][partition], std::back_inserter(all[partition]));
      }
    }
    for (auto& [partition, blocks] : all) std::ranges::shuffle(blocks, random_);
    if (job.partitions > 0) held_[job.shuffle] = all;
    return all[-1];
  }

  void broadcast(int number, const std::vector<std::string>& blocks, const Cancellation& /*cancellation*/) override {
    const std::scoped_lock lock(mutex_);
    held_[number][0] = blocks;
  }

  void release(const std::vector<int>& numbers) override {
    const std::scoped_lock lock(mutex_);
    for (const int number : numbers) held_.erase(number);
  }

  bool holds_nothing() const { return held_.empty(); }

 private:
  using Partitions = std::map<int, std::vector<std::string>>;

  Partitions attempt(const ClusterJob& job, const TaskSet& set, std::size_t task) {
    on_task(job.title);
    TaskRun run(job.secrets, set.work, set.parts[task]);
    const auto receive = [&](int number, std::size_t partition) {
      for (const std::string& block : held_.at(number)[static_cast<int>(partition)]) run.receive(block);
    };
    for (const int number : set.shuffles) receive(number, task);
    for (const int number : set.broadcasts) receive(number, 0);
    run.run();
    Partitions sent;
    while (auto block = run.next_block()) sent[block->first].push_back(std::move(block->second));
    return sent;
  }

  std::mutex mutex_;
  std::mt19937 random_{7};
  std::map<int, Partitions> held_;
};

/// Small morsels make many tasks, and a join's right too large to broadcast.
inline JobSettings on_cluster(std::int64_t morsel_bytes, std::shared_ptr<Cluster> cluster = nullptr) {
  return {.resources = {.threads = 2, .morsel_bytes = morsel_bytes},
          .cluster = cluster ? std::move(cluster) : std::make_shared<RestlessCluster>()};
}

/// `varied_settings`, and then on a cluster.
inline std::vector<JobSettings> settings_with_clusters() {
  std::vector<JobSettings> all = varied_settings();
  for (const int morsel_bytes : {1, 11}) all.push_back(on_cluster(morsel_bytes));
  return all;
}

}  // namespace millrace
