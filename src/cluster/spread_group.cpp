#include "cluster/exchanges.h"
#include "cluster/spread_steps.h"
#include "plan/described_step.h"
#include "transforms/grouping.h"

namespace millrace {

SpreadStream spread_group(Driver& driver, const Link& link, const SpreadStream& input) {
  if (driver.is_one_small_task(input)) return input.then(link);
  Grouping partial = *terms_of<Grouping>(link.step);
  Grouping whole = partial;
  partial.gives_states = whole.takes_states = true;
  const bool is_ordered = static_cast<const BlockingStep&>(*link.step).streams();
  SpreadStream states = input.then({.name = link.name, .step = group_step(partial, is_ordered)});

  const Outlet outlet = hash_outlet(first_columns(partial.keys));
  const int partitions = partitions_for(driver, input.bytes(), outlet.keys);
  // A group's place is that of its first state. One task keeps their order by itself.
  if (partitions > 1) states = with_places(states);
  const JobResult shuffled = driver.run(link.name + ": combine and shuffle", {{states, outlet}}, partitions);
  const SpreadStream groups =
      Driver::stream_of(shuffled, outlet.channel).then({.name = link.name, .step = group_step(whole, false)});
  return partitions == 1 ? groups : restore_order(driver, link.name, groups, shuffled.reports.size());
}

}  // namespace millrace
