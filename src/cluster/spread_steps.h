#pragma once

#include "cluster/driver.h"
#include "engine/order_check.h"
#include "engine/windows/window.h"

/// The steps that need more than one task's rows. Each moves rows until every task can run the step by itself, and
/// gives the stream that one machine would. `link` is the step as the plan has it.
namespace millrace {

/// With `window`, the rows that it needs together stay together.
SpreadStream spread_sort(Driver& driver, const Link& link, const SpreadStream& input, const Window* window = nullptr);
/// `follows_its_sort` if the input is that of `spread_sort` for this window.
SpreadStream spread_window(Driver& driver, const Link& link, const SpreadStream& input, bool follows_its_sort);
SpreadStream spread_group(Driver& driver, const Link& link, const SpreadStream& input);
SpreadStream spread_join(Driver& driver, const Link& link, const SpreadStream& left, const SpreadStream& right);
SpreadStream spread_order_check(Driver& driver, const Link& link, const SpreadStream& input);

/// What comes before each task, by an outlet that counts, starting from `total`, which it moves on.
std::vector<std::int64_t> counts_before(Driver& driver, const std::string& name, const SpreadStream& input,
                                        Outlet outlet, std::int64_t& total);

}  // namespace millrace
