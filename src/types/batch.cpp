#include "types/batch.h"

#include "base/diagnostic.h"

namespace millrace {

void check(const arrow::Status& status) {
  if (status.ok()) return;
  if (status.IsOutOfMemory()) throw Error("out-of-memory", "{}", status.message()).hint("lower --threads or --memory");
  throw Error(status.IsIOError() ? "input-output" : "bad-data", "{}", status.message());
}

}  // namespace millrace
