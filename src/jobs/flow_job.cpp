#include "jobs/flow_job.h"

#include "engine/row_store.h"
#include "jobs/flow_parameters.h"
#include "script/parser.h"
#include "transforms/binder.h"
#include "transforms/project.h"

namespace millrace {
namespace {

class FlowJob {
 public:
  FlowJob(const FactoryContext& context, const FlowCall& call, const JobSettings& settings)
      : definition_(load_flow(context.factory, call.flow)),
        script_(script::parse_script(definition_.script)),
        environment_{.factory = context.factory,
                     .definition = definition_,
                     .connections = context.connections,
                     .given = context.given,
                     .resources = settings.resources,
                     .context = flow_context(script_, call, context.given),
                     .dataset_parameters = call.dataset_parameters,
                     .watcher = watcher_for(settings, report_)} {}

  const script::Script& script() const { return script_; }

  /// Binds the flow and hands it to `run`. A projection is taken to be whole until a reader finds otherwise; the flow
  /// is then bound again with that source surveyed. So the usual case reads its input once.
  JobReport bind_and(const std::vector<std::string>& targets, const std::function<void(BoundFlow&, JobReport&)>& run) {
    environment_.is_preview = !targets.empty();
    while (true) {
      BoundFlow flow;
      try {
        bind_flow(script_, targets, environment_, flow);
      } catch (const Error&) {
        if (flow.watched.empty()) throw;
        environment_.surveyed.merge(flow.watched);
        continue;
      }
      try {
        report_.warnings = flow.warnings;
        run(flow, report_);
        return report_;
      } catch (const DriftFound&) {
        environment_.surveyed.merge(flow.watched);
      }
    }
  }

 private:
  JobReport report_;
  FlowDefinition definition_;
  script::Script script_;
  FlowEnvironment environment_;
};

class FirstRows : public TableWriter {
 public:
  FirstRows(Preview& preview, std::int64_t most_rows) : preview_(preview), room_(most_rows) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override {
    auto rows = std::make_unique<Rows>();
    rows->batch = batch;
    return rows;
  }
  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    Batch batch = static_cast<Rows&>(*prepared).batch;
    preview_.has_more = preview_.has_more || batch.rows > room_;
    batch = slice(batch, 0, std::min(batch.rows, room_));
    room_ -= batch.rows;
    if (batch.rows > 0) preview_.batches.push_back(std::move(batch));
    return {};
  }
  void finish() override {}

 private:
  struct Rows : Prepared {
    Batch batch;
  };

  Preview& preview_;
  std::int64_t room_;
};

}  // namespace

JobReport run_flow(const FactoryContext& context, const FlowCall& call, const JobSettings& settings) {
  return FlowJob(context, call, settings).bind_and({}, [&](BoundFlow& flow, JobReport& report) {
    if (call.activity.empty()) context.given.refuse_unused();
    Staging staging;
    run_and_publish(flow.graph.to_plan(settings.resources), staging, flow.cleanup, settings, report);
  });
}

Preview preview_flow(const FactoryContext& context, const std::string& flow_name, const std::string& stream_name,
                     std::int64_t most_rows, const JobSettings& settings) {
  FlowJob job(context, {.flow = flow_name}, settings);
  const auto& statements = job.script().statements;
  const std::string target = stream_name.empty() && !statements.empty() ? statements.back().name.text : stream_name;
  Preview preview;
  preview.report = job.bind_and({target}, [&](BoundFlow& flow, JobReport& report) {
    const Stream& stream = flow.streams.at(target);
    preview = {};
    std::vector<Projected> outputs;
    for (std::size_t position = 0; position < stream.columns.size(); ++position) {
      if (stream.columns[position].hidden) continue;
      preview.columns.push_back(stream.columns[position]);
      outputs.push_back({stream.column(position)});
    }
    flow.graph.add(flow.graph.add(target, {stream.node}, project_step(stream.types(), outputs)), Sink{.name = target});
    flow.depend_on_drift(stream);
    Plan plan = flow.graph.to_plan(settings.resources);
    settings.on_plan(plan);
    if (settings.skip_bad_files) drop_bad_files(plan, watcher_for(settings, report), settings.resources);
    const RunHooks hooks{
        .open_sink = [&](const Sink& /*sink*/) { return std::make_unique<FirstRows>(preview, most_rows); },
        .on_progress = [&](double done) { return settings.on_progress("running", done), !preview.has_more; },
    };
    report.counts = run_plan(plan, hooks, settings.resources);
  });
  return preview;
}

}  // namespace millrace
