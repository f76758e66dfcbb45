#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "stores/file.h"
#include "stores/manifest.h"

namespace millrace {

/// The source files to move or delete once a run's output is safe. Fill it before the run, so that a move which
/// cannot be made stops the run before anything is written.
class SourceCleanup {
 public:
  /// Fails if a file with other content is at `destination`, or is to be moved there.
  void move(const StoredFile& file, const std::string& destination);
  void remove(const StoredFile& file);

  /// Leaves alone the file of this name, or the archive that holds it.
  void spare(const std::string& name);

  /// Fails if publishing `manifest` would replace a file that is to be moved, or remove one that has been.
  void check_against(const Manifest& manifest) const;

  bool empty() const { return actions_.empty(); }

  /// A file that changed since it was listed holds rows that nobody read: it stays, and gets a warning.
  std::vector<Diagnostic> apply() const;

 private:
  struct Action {
    StoredFile file;
    std::optional<std::string> destination;
  };

  std::map<std::string, Action> actions_;
  std::set<std::string> destinations_;
};

}  // namespace millrace
