#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace millrace {

/// A regular expression in Java's syntax, compiled by PCRE2. Threads may share one.
class Regex {
 public:
  /// Throws an `Error` if it is malformed.
  explicit Regex(std::string_view pattern);

  /// Not counting group 0, the whole match.
  int groups() const;
  /// Negative if there is none of that name.
  int group_named(const std::string& name) const;

  /// What one thread needs to search.
  class Matcher {
   public:
    explicit Matcher(const Regex& regex);
    ~Matcher();

    /// Looks for a match at or after `from`. Throws an `Error` if the search runs away.
    bool find(std::string_view text, std::size_t from = 0);
    /// Looks for the match after the last one, in the same text.
    bool find_next();
    /// Of the last match; empty for a group that took no part.
    std::string_view group(int number) const;

   private:
    struct State;
    std::unique_ptr<State> state_;
  };

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace millrace
