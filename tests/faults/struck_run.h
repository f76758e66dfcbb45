#pragma once

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <thread>
#include <vector>

#include "support/scratch_folder.h"

namespace millrace {

/// What shim.cpp is to do.
struct Fault {
  std::string action;  ///< `kill`, `stop` or `fail`
  std::string calls;   ///< `changes`, or of those only `writes` or `sends`; or `reads`
  int at = 0;          ///< From 1
};

/// The built program as a process of its own.
class StruckRun {
 public:
  explicit StruckRun(std::vector<std::string> arguments, const std::optional<Fault>& fault = {}) {
    const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    arguments.insert(arguments.begin(), programs / "millrace");
    std::vector<std::string> variables;
    if (fault) {
      variables = {"LD_PRELOAD=" + (programs / "libfault_shim.so").string(), "FAULT=" + fault->action,
                   "FAULT_CALLS=" + fault->calls, fmt::format("FAULT_AT={}", fault->at),
                   "ASAN_OPTIONS=verify_asan_link_order=0"};
    }
    for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, own_.path("said").c_str(), O_WRONLY | O_CREAT, 0600);
    const int failure = ::posix_spawn(&process_, arguments[0].c_str(), &actions, nullptr, pointers_to(arguments).data(),
                                      pointers_to(variables).data());
    ::posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), arguments[0]);
  }
  ~StruckRun() {
    if (!status_ && ::kill(process_, SIGKILL) == 0) wait(0);
  }
  StruckRun(const StruckRun&) = delete;
  StruckRun& operator=(const StruckRun&) = delete;

  /// False if it ended instead.
  bool stops() {
    wait(WUNTRACED);
    return !status_;
  }

  /// Until it ends, but no longer than it would take were nothing holding it up.
  void wait_a_little() {
    for (int turn = 0; turn < 30 && !status_; ++turn) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      wait(WNOHANG);
    }
  }

  /// Lets it run to its end. The status is a shell's: 137 for a kill.
  int finish() {
    if (!status_) ::kill(process_, SIGCONT);
    while (!status_) wait(0);
    return status_.value_or(0);
  }

  std::string said() const { return own_.read("said"); }
  bool was_struck() const { return said().find("[struck]") != std::string::npos; }
  /// Whether it blamed something other than itself, in words that hold `cause`.
  bool said_why(std::string_view cause = "") const {
    const std::string text = said();
    return text.find("error[") != std::string::npos && text.find("error[internal]") == std::string::npos &&
           text.find(cause) != std::string::npos;
  }

 private:
  static std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
  }

  void wait(int flags) {
    int status = 0;
    if (::waitpid(process_, &status, flags) != process_ || WIFSTOPPED(status)) return;
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

  ScratchFolder own_;
  pid_t process_ = 0;
  std::optional<int> status_;
};

}  // namespace millrace
