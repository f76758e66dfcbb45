#pragma once

#include <cstdint>
#include <memory>

#include "types/batch.h"

namespace millrace {

/// Thrown by a morsel whose end was guessed, and turned out to lie inside a value or at the wrong depth.
struct WrongCut {};

/// A run of whole records that one thread reads. Its start is right if the morsel before it was read to its end.
class Morsel {
 public:
  virtual ~Morsel() = default;

  /// Runs on any thread, perhaps twice, perhaps after a wrong cut before it; what it emits or throws is then dropped.
  /// Throws `WrongCut` only before it has emitted.
  virtual void read(const BatchHandler& emit) = 0;

  /// Runs in file order, once the morsel is known to be right.
  virtual void accept() {}

  /// Its share of the file, from 0 to 1, for progress.
  virtual double share() const = 0;
};

/// Cuts one file into morsels. `next` is never called from two threads at once, but may run beside `Morsel::accept`.
class FileReader {
 public:
  virtual ~FileReader() = default;

  /// Nothing at the end of the file. A morsel does not outlive its reader.
  virtual std::unique_ptr<Morsel> next() = 0;

  /// Makes `next` go back to the start of a morsel that threw `WrongCut`, and cut it exactly this time.
  virtual void cut_again(const Morsel& /*wrong*/) {}

  /// Runs in file order, after the last morsel was accepted.
  virtual void close() {}
};

}  // namespace millrace
