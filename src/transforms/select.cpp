#include "transforms/mapping.h"
#include "transforms/registry.h"

namespace millrace {

Transformation select_transformation() {
  return {.name = "select",
          .doc =
              "Keeps, renames and lifts columns. `each` tries a rule on the columns, or on the fields of the level "
              "given first; `every` goes down to the leaves. In a name, `$$` is the matched name and `$0` its path "
              "below the level.",
          .example = "shop select(mapColumn(id, town = address.city, every(match(true()), $0 = $$))) ~> flat",
          .options = mapping_options(),
          .bind = [](Binding& binding) {
            binding.expect_only_options();
            binding.output(bind_mapping(binding, binding.inputs[0]));
          }};
}

}  // namespace millrace
