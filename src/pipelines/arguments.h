#pragma once

#include "pipelines/runner.h"

namespace millrace {

/// The value of each parameter of `pipeline`: from `-p`, else the request's arguments, else its default. One that has
/// none fails the expression that uses it. Secure strings become secrets. Fails on an argument of the wrong type.
Json pipeline_parameters(const Resource& pipeline, RunRequest& request);

/// Fails on a `-p` that neither `pipeline` nor the flows, datasets and linked services that it names would take.
void refuse_unknown_parameters(const Factory& factory, const Resource& pipeline, GivenParameters given);

}  // namespace millrace
