#include "cluster/spark_process.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <filesystem>

#include "cluster/spark_link.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

struct Python {
  fs::path program;
  fs::path packages;
  std::string install_command;
};

std::string shell_word(const std::string& text) {
  std::string quoted;
  for (const char byte : text) quoted += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
  return text.find_first_of(" '\"$&;()*?") == std::string::npos ? text : "'" + quoted + "'";
}

/// That of a checkout's build, or of the environment that this program is installed in. An archive has none.
Python own_python() {
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  if (fs::exists(prefix / "build.ninja"))
    return {prefix / "python-environment/bin/python", prefix / "python",
            shell_word(prefix.parent_path() / "dev") + " spark"};
  const fs::path packages = prefix / "lib/python3.13/site-packages";
  const auto micromamba = [](std::string_view verb, const fs::path& environment) {
    return fmt::format("micromamba {} -y -p {} -c conda-forge python=3.13 pyspark=4.1 openjdk=17", verb,
                       shell_word(environment));
  };
  if (fs::exists(prefix / "conda-meta")) return {prefix / "bin/python", packages, micromamba("install", prefix)};
  return {prefix / "spark/bin/python", packages, micromamba("create", prefix / "spark")};
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// In a process group of its own, so that Ctrl-C reaches only us, and we can cancel and clean up before Spark goes.
pid_t spawn(std::vector<std::string> arguments, const fs::path& packages, const Descriptor& socket) {
  constexpr int socket_number = 3;
  std::vector<std::string> variables{"PYTHONPATH=" + packages.string()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("PYTHON")) variables.emplace_back(*variable);
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket.number(), socket_number);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  errno = posix_spawn(&process, arguments[0].c_str(), &files, &attributes, pointers_to(arguments).data(),
                      pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (errno != 0) throw file_error("start Python", arguments[0]);
  return process;
}

}  // namespace

std::shared_ptr<Cluster> start_spark(const std::string& master, const std::vector<std::string>& settings,
                                     const Cancellation& cancellation) {
  const Python python = own_python();
  if (!fs::exists(python.program))
    throw Error("spark", "Spark is not installed").hint("run `{}`", python.install_command);
  // With -P and -s, nothing in the current folder or the user's own packages can stand in for ours.
  std::vector<std::string> arguments{python.program,        "-P", "-s", "-m", "millrace.spark", master,
                                     python.install_command};
  for (const std::string& setting : settings) {
    if (setting.find('=') == std::string::npos) throw Error("bad-call", "--spark-conf takes KEY=VALUE");
    arguments.push_back(setting);
  }
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw file_error("start Python", python.program);
  Descriptor ours(ends[0]);
  const pid_t process = spawn(std::move(arguments), python.packages, Descriptor(ends[1]));
  const auto hang_up = [process](const Cluster* link) {
    delete link;
    while (::waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
    }
  };
  const std::shared_ptr<Cluster> cluster(link_to_spark(std::move(ours)).release(), hang_up);
  cluster->slots(cancellation);
  return cluster;
}

}  // namespace millrace
