#include "cluster/spark_link.h"

#include <poll.h>
#include <sys/socket.h>

#include <mutex>

namespace millrace {
namespace {

using Frames = std::vector<std::string_view>;

[[noreturn]] void fail_as_gone() {
  throw Error("spark", "Spark's driver has ended").hint("see what it printed above, and run again");
}

class SparkLink : public Cluster {
 public:
  explicit SparkLink(Descriptor socket) : socket_(std::move(socket)) {}

  int slots(const Cancellation& cancellation) override {
    return Json::parse(ask({{"do", "slots"}}, {}, cancellation).at(0));
  }

  std::vector<std::string> run(const ClusterJob& job, const Cancellation& cancellation) override {
    Json request{{"do", "run"}, {"title", job.title}, {"partitions", job.partitions}, {"number", job.shuffle}};
    Frames frames{job.secrets};
    for (const TaskSet& set : job.sets) {
      request["sets"].push_back(
          {{"tasks", set.parts.size()}, {"shuffles", set.shuffles}, {"broadcasts", set.broadcasts}});
      frames.emplace_back(set.work);
      frames.insert(frames.end(), set.parts.begin(), set.parts.end());
    }
    return ask(std::move(request), frames, cancellation);
  }

  void broadcast(int number, const std::vector<std::string>& blocks, const Cancellation& cancellation) override {
    ask({{"do", "broadcast"}, {"number", number}}, {blocks.begin(), blocks.end()}, cancellation);
  }

  /// Spark hears of it with the next request, so that a run that ends need not wait for the job of another.
  void release(const std::vector<int>& numbers) override {
    const std::scoped_lock lock(releasing_);
    released_.insert(released_.end(), numbers.begin(), numbers.end());
  }

 private:
  std::vector<std::string> ask(Json request, const Frames& frames, const Cancellation& cancellation) {
    constexpr int patience_milliseconds = 100;
    std::unique_lock lock(asking_, std::defer_lock);
    do {
      cancellation.check();
    } while (!lock.try_lock_for(std::chrono::milliseconds(patience_milliseconds)));
    request["released"] = take_released();
    send(request, frames);
    for (pollfd reply{socket_.number(), POLLIN, 0}; ::poll(&reply, 1, patience_milliseconds) <= 0;) {
      // The job may not have started, so this is said until the reply comes.
      if (cancellation.requested()) send({{"do", "cancel"}}, {});
    }
    std::vector<std::string> reply(read_size());
    for (std::string& frame : reply) {
      frame.resize(read_size());
      read(frame.data(), frame.size());
    }
    cancellation.check();
    const Json outcome = Json::parse(reply.at(0));
    if (!outcome.is_null())
      throw Error("spark", "{}", outcome.at("message").get<std::string>()).hint("{}", outcome.value("hint", ""));
    reply.erase(reply.begin());
    return reply;
  }

  std::vector<int> take_released() {
    const std::scoped_lock lock(releasing_);
    return std::exchange(released_, {});
  }

  void send(const Json& request, const Frames& frames) const {
    const std::string head = request.dump(-1, ' ', false, Json::error_handler_t::replace);
    write_size(1 + frames.size());
    write_frame(head);
    for (const std::string_view frame : frames) write_frame(frame);
  }

  void write_frame(std::string_view frame) const {
    write_size(frame.size());
    write(frame);
  }

  void write_size(std::uint64_t size) const { write({reinterpret_cast<const char*>(&size), sizeof size}); }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::send(socket_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) fail_as_gone();
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
  }

  std::uint64_t read_size() const {
    std::uint64_t size = 0;
    read(reinterpret_cast<char*>(&size), sizeof size);
    return size;
  }

  void read(char* bytes, std::size_t size) const {
    for (const char* const end = bytes + size; bytes < end;) {
      const ssize_t count = ::recv(socket_.number(), bytes, end - bytes, 0);
      if (count == 0 || (count < 0 && errno != EINTR)) fail_as_gone();
      bytes += std::max<ssize_t>(count, 0);
    }
  }

  Descriptor socket_;
  std::timed_mutex asking_;
  std::mutex releasing_;
  std::vector<int> released_;
};

}  // namespace

std::unique_ptr<Cluster> link_to_spark(Descriptor socket) { return std::make_unique<SparkLink>(std::move(socket)); }

}  // namespace millrace
