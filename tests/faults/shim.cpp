// Loaded into the program by LD_PRELOAD. It counts the calls of one kind, and strikes at the one that FAULT_AT numbers.

#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Counts a call, whose `kinds` are listed. Gives how far past the chosen one it is, if it is to fail; otherwise -1.
long count_call(std::string_view kinds) {
  static std::atomic<long> calls{0};
  static const long chosen = std::strtol(setting("FAULT_AT").data(), nullptr, 10);
  if (kinds.find(setting("FAULT_CALLS")) == std::string_view::npos) return -1;
  const long past = ++calls - chosen;
  const std::string_view fault = setting("FAULT");
  if (past == 0) {
    std::fputs("[struck]\n", stderr);
    ::alarm(30);  // A run that hangs then fails its test.
    if (fault != "fail") std::raise(fault == "kill" ? SIGKILL : SIGSTOP);
  }
  return fault == "fail" ? past : -1;
}

/// A disk that is full stays so.
bool fails(std::string_view kinds) {
  if (count_call(kinds) < 0) return false;
  errno = ENOSPC;
  return true;
}

bool write_fails(int descriptor) {
  struct stat status{};
  return descriptor > STDERR_FILENO && ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
         fails("changes writes");
}

/// One connection is lost. The sockets with which a library's threads wake each other are not connections.
bool send_fails(int descriptor) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  ::getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
  if (address.ss_family != AF_INET || count_call("changes sends") != 0) return false;
  ::shutdown(descriptor, SHUT_RDWR);
  errno = ECONNRESET;
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
#define INTERCEPT(Result, name, parameters, arguments, failure)                            \
  extern "C" Result name parameters {                                                      \
    static const auto real = reinterpret_cast<decltype(&name)>(::dlsym(RTLD_NEXT, #name)); \
    return (failure) ? -1 : real arguments;                                                \
  }

INTERCEPT(ssize_t, write, (int file, const void* bytes, size_t size), (file, bytes, size), write_fails(file))
INTERCEPT(ssize_t, pwrite, (int file, const void* bytes, size_t size, off_t at), (file, bytes, size, at),
          write_fails(file))
INTERCEPT(ssize_t, pwrite64, (int file, const void* bytes, size_t size, off_t at), (file, bytes, size, at),
          write_fails(file))
INTERCEPT(ssize_t, send, (int file, const void* bytes, size_t size, int flags), (file, bytes, size, flags),
          send_fails(file))
INTERCEPT(ssize_t, pread, (int file, void* bytes, size_t size, off_t at), (file, bytes, size, at), fails("reads"))
INTERCEPT(int, fsync, (int file), (file), fails("changes writes"))
INTERCEPT(int, rename, (const char* from, const char* to) noexcept, (from, to), fails("changes"))
INTERCEPT(int, link, (const char* from, const char* to) noexcept, (from, to), fails("changes"))
INTERCEPT(int, unlink, (const char* path) noexcept, (path), fails("changes"))
INTERCEPT(int, remove, (const char* path) noexcept, (path), fails("changes"))
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
