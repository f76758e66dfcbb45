#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>

#include "types/batch.h"

namespace millrace {

/// Work that an ordered step hands back, so that it runs on any thread without holding up the order. May be empty.
using FollowUp = std::function<void()>;

/// Takes a stream's rows. The costly part runs on all threads; only `append` is in row order.
class TableWriter {
 public:
  /// A batch made ready to append: formatted text, say.
  struct Prepared {
    virtual ~Prepared() = default;
    std::int64_t bytes = 0;  ///< The memory that it holds.
  };

  virtual ~TableWriter() = default;

  /// Runs on any thread, and has no effect: the result may be dropped, or go to a writer of the same kind.
  virtual std::unique_ptr<Prepared> prepare(const Batch& batch) const = 0;

  /// Runs in row order, on one thread at a time, perhaps beside earlier follow-ups.
  virtual FollowUp append(std::unique_ptr<Prepared> prepared) = 0;

  /// Runs after every follow-up has ended.
  virtual void finish() = 0;
};

}  // namespace millrace
