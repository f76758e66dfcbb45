#pragma once

#include "factory/factory.h"
#include "pipelines/times.h"

namespace millrace::designer {

/// The tabs for the `properties` of a pipeline, a dataset, a linked service or a trigger. `isKnown` is false for a type
/// whose settings can only be shown as JSON.
Json resource_form(const Factory& factory, ResourceKind kind, const Resource& resource);

/// The types of linked service, file and trigger that can be made, with the `properties` that a new one starts with.
Json resource_catalogue(Instant now);

}  // namespace millrace::designer
