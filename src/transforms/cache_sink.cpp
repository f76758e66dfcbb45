#include "transforms/cache_sink.h"

#include "functions/expression_node.h"
#include "functions/value_json.h"
#include "transforms/derive.h"
#include "transforms/mapping.h"
#include "transforms/rejected_rows.h"
#include "types/concatenate.h"
#include "types/take.h"

namespace millrace {
namespace {

Batch all_rows(Binding& binding, const Stream& stream) {
  std::vector<Batch> batches(1);
  for (const Column& column : stream.columns) batches[0].columns.push_back(null_column(column.type, 0));
  const std::int64_t limit = std::min<std::int64_t>(binding.environment.resources.memory_bytes / 4, INT32_MAX);
  std::int64_t bytes = 0;
  binding.read_now(stream, [&](const Batch& batch) {
    batches.push_back(batch);
    bytes += bytes_of(batch);
    if (bytes <= limit) return;
    throw Error("too-large", "the cache `{}` takes more than {} MB", binding.name(), limit >> 20)
        .note("a cache may take a quarter of --memory, and 2 GB at most")
        .hint("use `lookup` or `join`, which take any size");
  });
  return concatenate(batches);
}

Expression as_structs(const Batch& rows, const Columns& columns, const std::vector<std::size_t>& positions) {
  arrow::FieldVector fields;
  arrow::ArrayVector children;
  for (const std::size_t position : positions) {
    fields.push_back(arrow::field(columns[position].name, columns[position].type));
    children.push_back(rows.columns[position]);
  }
  return array_constant(std::make_shared<arrow::StructArray>(arrow::struct_(fields), rows.rows, children));
}

}  // namespace

void bind_cache_sink(Binding& binding) {
  binding.expect_only_options();
  const Stream mapped = bind_mapping(binding, bind_rejected_rows(binding, binding.inputs[0]));
  std::vector<Derived> visible;
  std::vector<std::size_t> all;
  for (std::size_t position = 0; position < mapped.columns.size(); ++position) {
    if (mapped.columns[position].hidden) continue;
    all.push_back(visible.size());
    visible.push_back({mapped.columns[position], {mapped.column(position)}});
  }
  const Stream cached = with_only(binding, mapped, visible);
  binding.flow.depend_on_drift(cached);
  std::vector<std::size_t> keys;
  for (const std::string& name : binding.arguments.texts("keys")) {
    const auto position = find_column(cached.columns, name);
    if (!position) throw unknown_column(cached, name).at(binding.arguments.span("keys"));
    keys.push_back(*position);
  }
  const Batch rows = all_rows(binding, cached);
  const CachedRows cache{as_structs(rows, cached.columns, all), as_structs(rows, cached.columns, keys)};
  binding.flow.caches.emplace(binding.name(), cache);
  if (binding.arguments.flag("output"))
    binding.flow.outputs[binding.name()] = Json::parse(value_to_json(cache.rows.node().value, Numbers::bare));
  binding.output(cached);
}

}  // namespace millrace
