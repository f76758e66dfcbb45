#include "engine/windows/window.h"

#include <cmath>
#include <limits>
#include <ranges>

#include "engine/windows/partitions.h"
#include "types/concatenate.h"
#include "types/row_loop.h"

namespace millrace {
namespace {

using At = WindowFrame::At;
using Measure = Window::Measure;

ArrayPtr longs(std::vector<std::int64_t> values) {
  const auto count = std::ssize(values);
  return std::make_shared<arrow::Int64Array>(count, arrow::Buffer::FromVector(std::move(values)));
}

/// The results for the rows of one block.
class BlockResults {
 public:
  BlockResults(const Window& window, const Partitions& partitions, std::size_t block)
      : window_(window),
        partitions_(partitions),
        blocks_(partitions),
        rows_(blocks_[block]),
        places_(partitions.places_in(block, rows_)) {}

  Batch output() {
    Batch output = rows_;
    output.columns.pop_back();
    for (std::size_t measure = 0; measure < window_.measures.size(); ++measure)
      output.columns.push_back(results(measure));
    return output;
  }

 private:
  ArrayPtr results(std::size_t index) {
    const Measure& measure = window_.measures[index];
    if (measure.kind == Measure::Kind::unread) return unread_column(rows_.rows);
    if (measure.kind == Measure::Kind::dense_rank) return longs(places_.dense_rank);
    const std::vector<std::int64_t> begins = edges(measure.frame.from);
    std::vector<std::int64_t> ends = edges(measure.frame.to);
    std::vector<Stretch> frames(rows_.rows);
    for (std::int64_t row = 0; row < rows_.rows; ++row) {
      frames[row] = {begins[row], std::max(begins[row], ends[row])};
      ends[row] = frames[row].end - frames[row].begin;
    }
    if (measure.kind == Measure::Kind::row_count) return longs(std::move(ends));
    return results_of(measure.reducer, states(index, std::move(frames)), rows_.columns[measure.column]->type());
  }

  std::vector<std::int64_t> edges(WindowFrame::Edge edge) {
    std::vector<std::int64_t> edges(rows_.rows);
    for (std::int64_t row = 0; row < rows_.rows; ++row) {
      const Stretch partition = places_.partition[row];
      switch (edge.at) {
        case At::partition_start:
        case At::partition_end:
          edges[row] = edge.at == At::partition_start ? partition.begin : partition.end;
          break;
        case At::peers_start:
        case At::peers_end:
          edges[row] = edge.at == At::peers_start ? places_.peers[row].begin : places_.peers[row].end;
          break;
        case At::row:
          edges[row] = std::clamp(places_.first_row + row + edge.offset, partition.begin, partition.end);
          break;
        case At::first_value:
        case At::past_value:
          edges[row] =
              edge_by_value(edge, row, {std::max(partition.begin, row == 0 ? 0 : edges[row - 1]), partition.end});
      }
    }
    return edges;
  }

  /// A number that rises through each partition. It holds any long exactly, and no offset moves a null or a NaN.
  long double rising_value(const arrow::Array& column, std::int64_t row) const {
    using Limits = std::numeric_limits<long double>;
    const SortKey& key = window_.order[0];
    if (column.IsNull(row)) return key.nulls_first ? -Limits::infinity() : Limits::infinity();
    long double value = column.type_id() == arrow::Type::INT64
                            ? static_cast<long double>(Reader<std::int64_t>(column).at(row))
                            : Reader<double>(column).at(row);
    value = std::isnan(value) ? Limits::max() : std::clamp(value, -Limits::max() / 2, Limits::max() / 2);
    return key.descending ? -value : value;
  }

  std::int64_t edge_by_value(WindowFrame::Edge edge, std::int64_t row, Stretch within) {
    const long double bound =
        rising_value(*rows_.columns[window_.value_column], row) + static_cast<long double>(edge.offset);
    const auto is_before = [&](std::int64_t other) {
      const std::size_t block = partitions_.block_of(other);
      const long double value =
          rising_value(*blocks_[block].columns[window_.value_column], other - partitions_.rows_of(block).begin);
      return edge.at == At::first_value ? value < bound : value <= bound;
    };
    // The edge is usually just past the one before, so the search starts small.
    std::int64_t reach = 1;
    for (; within.begin + reach < within.end && is_before(within.begin + reach - 1); reach *= 2) within.begin += reach;
    const auto candidates = std::views::iota(within.begin, std::min(within.begin + reach, within.end));
    return within.begin + (std::ranges::partition_point(candidates, is_before) - candidates.begin());
  }

  /// Only blocks that a frame starts or ends in are read. Each other block counts as one row, with its state.
  ArrayPtr states(std::size_t index, std::vector<Stretch> frames) {
    const Measure& measure = window_.measures[index];
    const ArrayPtr& block_states = partitions_.block_states(index);
    const Stretch all{frames.front().begin, frames.back().end};
    std::vector<ArrayPtr> pieces;
    std::int64_t length = 0;
    auto next_begin = frames.begin();
    auto next_end = frames.begin();
    const auto next_edge = [&] {
      return std::min(next_begin == frames.end() ? all.end : next_begin->begin,
                      next_end == frames.end() ? all.end : next_end->end);
    };
    for (std::int64_t row = all.begin; true;) {
      std::int64_t end = row;
      const std::size_t block = partitions_.block_of(row);
      const auto move_edges = [&](std::int64_t last) {
        for (; next_begin != frames.end() && next_begin->begin <= last; ++next_begin) next_begin->begin += length - row;
        for (; next_end != frames.end() && next_end->end <= last; ++next_end) next_end->end += length - row;
      };
      move_edges(row);
      if (row == all.end) break;
      const Stretch whole = partitions_.rows_of(block);
      const std::size_t edge_block = partitions_.block_of(next_edge());
      if (block_states && row == whole.begin && edge_block > block) {
        end = partitions_.rows_of(edge_block - 1).end;
        pieces.push_back(
            block_states->Slice(static_cast<std::int64_t>(block), static_cast<std::int64_t>(edge_block - block)));
      } else {
        end = std::min(whole.end, all.end);
        const Groups each = Groups::one_each(end - row);
        pieces.push_back(reduce_values(
            measure.reducer, blocks_[block].columns[measure.column]->Slice(row - whole.begin, end - row), &each));
        move_edges(end - 1);
      }
      length += pieces.back()->length();
      row = end;
    }
    if (pieces.empty()) return reduce_values(measure.reducer, rows_.columns[measure.column], frames);
    return merge_states(measure.reducer, concatenate(std::move(pieces)), frames);
  }

  const Window& window_;
  const Partitions& partitions_;
  BlockCache blocks_;
  Batch rows_;
  Partitions::Places places_;
};

class Windowing : public Gathering {
 public:
  Windowing(Window window, const Resources& resources) : window_(std::move(window)), partitions_(window_, resources) {}

  TableWriter& input(std::size_t /*port*/) override { return partitions_; }

  std::unique_ptr<FileReader> output() override {
    return numbered_morsels(partitions_.size(), [this](std::size_t block, const BatchHandler& emit) {
      emit(BlockResults(window_, partitions_, block).output());
    });
  }

 private:
  Window window_;
  Partitions partitions_;
};

}  // namespace

std::unique_ptr<Gathering> start_window(Window window, const Resources& resources) {
  return std::make_unique<Windowing>(std::move(window), resources);
}

}  // namespace millrace
