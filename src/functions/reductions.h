#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "functions/expression.h"
#include "functions/reducers.h"

namespace millrace {

/// The rows of its partition that a window function sees from one row: from one edge up to, but without, another.
struct WindowFrame {
  enum class At : std::uint8_t {
    partition_start,
    partition_end,
    row,
    peers_start,  ///< Peers are the rows that tie in the window's order.
    peers_end,
    first_value,  ///< The first row whose sort value has reached this row's plus the offset.
    past_value,   ///< The first whose value has passed that.
  };
  struct Edge {
    At at;
    std::int64_t offset = 0;
  };

  Edge from{At::partition_start};
  Edge to{At::partition_end};
};

/// One reducer on one value of the input.
struct Reduction {
  Reducer reducer;
  /// With none, rows are counted.
  std::optional<Expression> value;
  /// Takes each value once.
  bool distinct = false;
  /// In place of the window's own.
  std::optional<WindowFrame> frame;
  /// Counts sets of peers, up to the row's own.
  bool is_dense_rank = false;
};

/// The reductions that the expressions of one step call for. To those expressions, the results are columns that follow
/// the input's.
class Reductions {
 public:
  Reductions(std::size_t input_columns, bool is_window)
      : input_columns_(static_cast<int>(input_columns)), is_window_(is_window) {}

  bool is_window() const { return is_window_; }
  const std::vector<Reduction>& all() const { return all_; }

  /// The column of its result. Equal reductions share one.
  Expression add(const Reduction& reduction);

 private:
  int input_columns_;
  bool is_window_;
  std::vector<Reduction> all_;
  std::map<std::string, int> positions_;
};

void to_json(Json& json, const WindowFrame& frame);
void from_json(const Json& json, WindowFrame& frame);

}  // namespace millrace
