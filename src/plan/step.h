#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/json.h"
#include "base/resources.h"
#include "formats/file_reader.h"
#include "formats/table_writer.h"
#include "plan/usage.h"

namespace millrace {

/// A bound step of a plan. It is immutable, so threads and runs may share it.
class PlanStep {
 public:
  virtual ~PlanStep() = default;
  /// An object whose `step` names the kind.
  virtual Json to_json() const = 0;
  /// A copy that makes only what is wanted, or nothing if there is no work to save.
  virtual std::shared_ptr<const PlanStep> narrowed(const Usage& /*wanted*/) const { return nullptr; }
};

using StepPtr = std::shared_ptr<const PlanStep>;

/// A step that takes each batch by itself.
class RowStep : public PlanStep {
 public:
  /// `first_row` is the count of the batches that came before, if the step `counts_rows`.
  virtual void apply(Batch batch, std::int64_t first_row, const BatchHandler& emit) const = 0;

  /// Such a step, and all after it in its stage, take their batches in order.
  virtual bool counts_rows() const { return false; }
  virtual std::int64_t count(const Batch& batch) const { return batch.rows; }

  /// What it asks of its input, when `wanted` is asked of its output.
  virtual Demand demand(const Demand& wanted) const = 0;
};

/// One run of a `BlockingStep`.
class Gathering {
 public:
  virtual ~Gathering() = default;
  virtual TableWriter& input(std::size_t port) = 0;
  /// Called once every input has finished.
  virtual std::unique_ptr<FileReader> output() = 0;
};

/// A step that sees all its input before it gives a row, and so ends one stage and starts another.
class BlockingStep : public PlanStep {
 public:
  virtual std::unique_ptr<Gathering> start(const Resources& resources) const = 0;
  /// What it reads of one input, when `wanted` is read of its output.
  virtual Usage usage(std::size_t port, const Usage& wanted) const = 0;
  /// True if it only gives its inputs one after another. It is then left out wherever they come in that order anyway.
  virtual bool only_concatenates() const { return false; }
};

}  // namespace millrace
