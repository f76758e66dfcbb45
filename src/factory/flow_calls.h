#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "factory/factory.h"
#include "factory/parameters.h"

namespace millrace {

/// An ExecuteDataFlow activity, with its pipeline expressions evaluated.
struct FlowCall {
  std::string activity;
  std::string flow;
  std::map<std::string, std::string> parameters;  ///< Each value is a data flow expression.
  Json dataset_parameters = Json::object();       ///< An object of values for each source or sink name.
};

/// The flows of a pipeline, each after those it depends on; one that fails should stop the rest.
/// `-p` sets the pipeline's parameters. Fails on a pipeline that does anything else.
std::vector<FlowCall> flow_calls(const Factory& factory, std::string_view pipeline, GivenParameters& given);

}  // namespace millrace
