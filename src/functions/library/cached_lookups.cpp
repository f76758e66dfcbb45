#include "functions/binder.h"
#include "functions/evaluator.h"
#include "functions/library/library.h"
#include "functions/library/lists.h"
#include "functions/type_rules.h"
#include "types/key_table.h"
#include "types/row_bytes.h"
#include "types/type_names.h"

// `sink#lookup(keys)` and its kin. The binder gives each the cache's rows and their keys, as two arrays of structs.
namespace millrace {
namespace {

ArrayPtr items_of_constant(const Expression& array) { return items_of(*compact_lists(array.node().value)); }

template <bool wants_all>
Kernel prepare_lookup(const ExpressionNode& call) {
  const auto table = std::make_shared<KeyTable>();
  const Groups groups{table->add(HashedKeys(Keys(items_of_constant(call.arguments[1])))), table->size()};
  return [table, matches = std::make_shared<GroupRows>(groups),
          rows = items_of_constant(call.arguments[0])](const Inputs& inputs) {
    std::vector<std::int32_t> found = table->find(HashedKeys(Keys(inputs[2])));
    if constexpr (wants_all) {
      return pick_lists(inputs, rows, [&](ListPicker& picker, std::int64_t row) {
        for (const std::int32_t match : (*matches)[found[row]]) picker.pick(match);
        return true;
      });
    }
    for (std::int32_t& row : found) row = row == KeyTable::absent ? row : (*matches)[row].front();
    return take(rows, found);
  };
}

template <bool wants_all>
Expression bind_lookup(Call& call) {
  const ArrayPtr keys = items_of_constant(call[1]);
  const int count = keys->num_fields();
  if (count == 0) throw Error("bad-argument", "the cache has no keys to look up").hint("give its sink `keys: [...]`");
  if (std::ssize(call.arguments) != 2 + count)
    throw Error("bad-argument", "the cache has {} keys, but {} are given", count, call.arguments.size() - 2);
  std::vector<Expression> stored;
  std::vector<Expression> wanted;
  for (int key = 0; key < count; ++key) {
    std::vector<Expression> pair{Expression::column(0, keys->type()).field(key), call[2 + key]};
    const bool is_alike = pair[0].type()->Equals(pair[1].type());
    const TypePtr type = is_alike ? pair[0].type() : unify(pair, "a cache's key and the value to look up");
    if (!row_bytes::can_be_key(*type)) throw Error("wrong-type", "{} cannot be a key", type_name(*type));
    stored.push_back(pair[0]);
    wanted.push_back(pair[1]);
  }
  const ArrayPtr unified = Evaluator({boxed(stored)}).evaluate({{keys}, keys->length()})[0];
  const TypePtr type = wants_all ? call[0].type() : item_type(*call[0].type());
  return make_call(call.function, {call[0], array_constant(unified), boxed(wanted)}, type);
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "{#lookup}(rows: any, keys: any, wanted?: any...) -> any",
     .prepare = prepare_lookup<false>,
     .bind = bind_lookup<false>},
    {.signature = "{#mlookup}(rows: any, keys: any, wanted?: any...) -> any",
     .prepare = prepare_lookup<true>,
     .bind = bind_lookup<true>},
    {.signature = "{#output}(rows: any, keys: any) -> any",
     .bind = [](Call& call) { return call.apply("at", {call[0], long_constant(1)}); }},
    {.signature = "{#outputs}(rows: any, keys: any) -> any", .bind = [](Call& call) { return call[0]; }},
});

}  // namespace

Functions cached_lookup_functions() { return functions; }

}  // namespace millrace
