#pragma once

#include <memory>
#include <vector>

#include "functions/reductions.h"
#include "plan/step.h"

namespace millrace {

/// The input is sorted by partition and then by order. The output has its columns, then a result for each measure.
struct Window {
  struct Measure {
    enum class Kind : std::uint8_t { unread, row_count, dense_rank, reduced };

    Kind kind = Kind::unread;
    WindowFrame frame;
    Reducer reducer = Reducer::count;
    int column = 0;
  };

  std::vector<int> partition;
  SortKeys order;
  std::vector<Measure> measures;
  /// The numbers that frames by value go by: longs or doubles, which run as the first key of `order` does.
  int value_column = -1;
};

/// A partition, and a frame, may be of any size.
std::unique_ptr<Gathering> start_window(Window window, const Resources& resources);

}  // namespace millrace
