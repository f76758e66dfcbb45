#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "factory/flow_definition.h"
#include "pipelines/workspace.h"
#include "transforms/flow_binder.h"
#include "transforms/rehearsal.h"

namespace millrace::designer {

struct SourceSample;

/// A flow bound on samples of its sources, for one call of the page. Steps are bound when they are asked for, so a
/// broken one fails only those that read it. Sinks and calls are held back: nothing is written or sent.
class FlowSession {
 public:
  /// `request` has `flow`, the flow's name, and may have `parameters`, an object of plain values as `-p` takes them.
  /// Fails if the script does not parse. `workspace` outlives this.
  FlowSession(const Workspace& workspace, const Json& request, Resources resources);

  const FlowDefinition& definition() const { return definition_; }
  const script::Script& script() const { return script_; }
  /// Parameters, libraries and caches, to bind expressions with.
  const FlowContext& context() const { return environment_.context; }
  const BoundFlow& flow() const { return flow_; }

  /// Fails on an unknown name.
  const script::Statement& statement(const std::string& step) const;
  void bind(const script::Statement& statement) { binder_.bind(statement); }
  /// `step` or `split@output`. A source that cannot be read has its declared columns, and no rows.
  const Stream& stream(const std::string& name);
  /// The streams that enter a step, whether or not the step itself is sound.
  std::vector<Stream> inputs_of(const std::string& step);

  /// At most so many of a stream's first rows, with all its columns, hidden ones too. There may be no batch.
  HeldRows rows(const Stream& stream, std::int64_t most_rows);
  /// How many rows each stream has. Fails with `too-large-to-preview` if one passes a million.
  std::map<std::string, std::int64_t> count(const std::vector<std::string>& streams);

  /// Null unless this is a source of the flow that has been bound.
  const SourceSample* sample_of(const std::string& step) const;
  /// Whether a source of the flow or of a flowlet, among those bound so far, has more rows than were read.
  bool rests_on_sample() const { return rests_on_sample_; }
  /// Whether one of them could not be read.
  bool lacks_data() const { return lacks_data_; }

 private:
  HeldRows source_rows(Binding& source);
  void run(const Plan& plan, const BatchHandler& handle) const;

  Resources sampling_resources_;
  Resources resources_;
  FlowDefinition definition_;
  script::Script script_;
  /// A source is bound without its computed options, so that one which has no value still leaves it its columns.
  std::map<std::string, script::Statement> written_sources_;
  GivenParameters given_;
  Rehearsal rehearsal_;
  FlowEnvironment environment_;
  BoundFlow flow_;
  FlowBinder binder_;
  std::map<std::string, std::shared_ptr<const SourceSample>> samples_;
  bool rests_on_sample_ = false;
  bool lacks_data_ = false;
};

}  // namespace millrace::designer
