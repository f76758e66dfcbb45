#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

namespace millrace {

/// What the user has bound, as written. A target may hold `${VARIABLE}`.
struct Bindings {
  struct Target {
    std::string text;
    std::filesystem::path base;  ///< What a relative path in `text` starts from.
  };

  std::map<std::string, Target> services;
  std::map<std::string, Target> aliases;  ///< A linked service, and the one whose binding or stand-in it takes.
  std::map<std::string, Target> urls;     ///< A prefix, and another address or a file of replies.
  std::map<std::string, Target> secrets;  ///< A Key Vault secret, and the environment variable that holds it.
};

/// The tables of one profile in `file`, which need not exist; with no `profile`, those at its top.
Bindings read_bindings(const std::filesystem::path& file, const std::string& profile);

/// The `SERVICE=URL` and `PREFIX=URL` of `--connect`.
Bindings parse_bindings(std::span<const std::string> flags);

}  // namespace millrace
