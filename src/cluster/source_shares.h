#pragma once

#include "cluster/driver.h"

/// Shares a source's files among tasks: small ones several to a task, and large ones in parts.
namespace millrace {

void share_out(Driver& driver, Origin& origin);
/// Does so again, since that task's part of a file did not end where a row does.
void cut_again(Driver& driver, Origin& origin, std::size_t task);

/// The same, but no file is cut.
SpreadStream stream_of_whole_files(Driver& driver, Source source);

/// What a task with an outlet of `cuts` does.
Json cuts_for_driver(const Json& detail, Source& source, const Resources& resources);

}  // namespace millrace
