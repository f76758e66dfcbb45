#include "functions/binder.h"
#include "functions/library/library.h"
#include "functions/reductions.h"
#include "functions/type_rules.h"

namespace millrace {
namespace {

using At = WindowFrame::At;

Expression in_window(const Call& call, const Reduction& reduction) {
  Reductions* reductions = call.binder.scope().reductions;
  if (reductions != nullptr && reductions->is_window()) return reductions->add(reduction);
  throw Error("misplaced", "`{}` belongs in a value of `window`", call.function.name());
}

/// The number of rows of the partition before an edge.
Expression rows_before(const Call& call, WindowFrame::Edge edge) {
  return in_window(call, {.reducer = Reducer::count, .frame = WindowFrame{.to = edge}});
}

Expression place_of(const Call& call, At at) {
  return converted(call.apply("add", {rows_before(call, {at}), long_constant(1)}), arrow::int32());
}

template <int direction>
Expression bind_neighbour(Call& call) {
  if (is_null_constant(call[1])) throw Error("bad-argument", "the offset of `{}` is null", call.function.name());
  constexpr std::int64_t farthest = std::int64_t{1} << 60;
  const std::int64_t offset = direction * std::clamp(value_of<std::int64_t>(call[1]), -farthest, farthest);
  const WindowFrame frame{{At::row, offset}, {At::row, offset + 1}};
  const Expression row = in_window(call, {.reducer = Reducer::first, .value = boxed({call[0]}), .frame = frame});
  if (is_null_constant(call[2])) return row.field(0);
  return call.apply("iif", {call.apply("isNull", {row}), call[2], row.field(0)});
}

std::int32_t tile_of(std::int64_t row, std::int64_t rows, std::int64_t tiles) {
  const std::int64_t size = rows / tiles;
  const std::int64_t larger = rows % tiles;
  return static_cast<std::int32_t>(1 + (row < larger * (size + 1) ? row / (size + 1) : (row - larger) / size));
}

Expression bind_tile(Call& call) {
  if (is_null_constant(call[0]) || value_of<std::int64_t>(call[0]) < 1)
    throw Error("bad-argument", "`nTile` needs at least one bucket");
  return make_call(call.function, {rows_before(call, {At::row}), rows_before(call, {At::partition_end}), call[0]},
                   call.type);
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "rowNumber() -> integer",
     .doc = "The place of the row in its partition, from 1. Ties go in input order.",
     .examples = {{{"rowNumber()", "[1,2,3,4]"}}},
     .bind = [](Call& call) { return place_of(call, At::row); }},
    {.signature = "rank() -> integer",
     .doc = "The place of the first row that ties with this one.",
     .examples = {{{"rank()", "[1,2,2,4]"}}},
     .bind = [](Call& call) { return place_of(call, At::peers_start); }},
    {.signature = "denseRank() -> integer",
     .doc = "A rank with no gaps.",
     .examples = {{{"denseRank()", "[1,2,2,3]"}}},
     .bind =
         [](Call& call) {
           return converted(in_window(call, {.reducer = Reducer::count, .is_dense_rank = true}), arrow::int32());
         }},
    {.signature = "cumeDist() -> double",
     .doc = "The share of the partition that comes before this row or ties with it.",
     .examples = {{{"cumeDist()", "[0.25,0.75,0.75,1.0]"}}},
     .bind =
         [](Call& call) {
           return call.apply("divide", {rows_before(call, {At::peers_end}), rows_before(call, {At::partition_end})});
         }},
    {.signature = "nTile(buckets: fixed long = 1) -> integer",
     .doc = "The row's bucket, from 1. Sizes differ by one at most, and the larger come first.",
     .examples = {{{"nTile(3)", "[1,1,2,3]"}}},
     .loop = per_row([](std::int64_t row, std::int64_t rows, std::int64_t tiles) { return tile_of(row, rows, tiles); }),
     .bind = bind_tile},
    {.signature = "lag(value: any, offset: fixed long = 1, otherwise: any = null) -> any",
     .doc = "The value so many rows earlier in the partition, or `otherwise` if there is no such row.",
     .examples = {{{"lag(n)", "[null,2,4,4]"}}},
     .bind = bind_neighbour<-1>},
    {.signature = "lead(value: any, offset: fixed long = 1, otherwise: any = null) -> any",
     .doc = "The same for a later row.",
     .examples = {{{"lead(n, 2, 0)", "[4,null,0,0]"}}},
     .bind = bind_neighbour<1>},
});

}  // namespace

Functions window_functions() { return functions; }

}  // namespace millrace
