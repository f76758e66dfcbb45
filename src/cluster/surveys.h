#pragma once

#include <memory>

#include "cluster/cluster.h"
#include "cluster/outlet.h"
#include "formats/survey_host.h"
#include "plan/plan.h"

namespace millrace {

/// Shares out the surveys that are worth several tasks. One document is not shared, however large.
std::shared_ptr<const SurveyHost> surveys_on(std::shared_ptr<Cluster> cluster, const Resources& resources);

/// What a task does for an outlet that runs no steps.
Json survey_for_driver(const Outlet& outlet, Source& source, const Resources& resources);

}  // namespace millrace
