#include <unistd.h>

#include <csignal>
#include <iostream>

#include "base/tight_memory.h"
#include "cli/command_line.h"
#include "stores/remote/remote_reader.h"

namespace {

millrace::Cancellation* cancellation = nullptr;

/// The first signal asks the run to stop and clean up; a second one ends it at once.
void stop_on(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { cancellation->request(); };
  action.sa_flags = SA_RESETHAND;
  sigaction(signal, &action, nullptr);
}

}  // namespace

int main(int count, char** arguments) {
  // Our own unixODBC would not look where the system's packages register their drivers.
  if (access("/etc/odbcinst.ini", R_OK) == 0) setenv("ODBCSYSINI", "/etc", 0);
  millrace::let_memory_choose_allocator();
  const millrace::JobSettings settings{millrace::Resources::of_this_machine()};
  cancellation = settings.resources.cancellation.get();
  stop_on(SIGINT);
  stop_on(SIGTERM);
  // A file-size limit then fails a write, which is reported like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  millrace::Console console(std::cout, std::cerr, isatty(STDERR_FILENO) != 0);
  const int status = millrace::run_command_line({arguments + 1, arguments + count}, settings, console);
  millrace::finish_remote_reads();
  return status;
}
