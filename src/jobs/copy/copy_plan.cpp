#include "jobs/copy/copy_plan.h"

#include <algorithm>

#include "base/text.h"
#include "jobs/copy/copy_binder.h"
#include "types/take.h"

namespace millrace {
namespace {

/// Takes the incompatible rows out of what the copy step gives, and passes on the rest.
class Sieve : public TableWriter {
 public:
  Sieve(TableWriter& next, const std::map<std::int32_t, std::string>& file_names, const CopyPlan::SkipHandler& on_skip,
        std::int64_t& kept_rows)
      : next_(next), file_names_(file_names), on_skip_(on_skip), kept_rows_(kept_rows) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override {
    auto sifted = std::make_unique<Sifted>();
    const auto last = std::span(batch.columns).last(3);
    sifted->file = &file_names_.at(static_cast<const arrow::Int32Array&>(*last[0]).Value(0));
    Batch good{{batch.columns.begin(), batch.columns.end() - 2}, batch.rows};
    if (last[1]->null_count() < batch.rows) {
      sifted->reasons = std::static_pointer_cast<arrow::StringArray>(last[1]);
      sifted->contents = std::static_pointer_cast<arrow::StringArray>(last[2]);
      good = take(good, good_rows(*sifted));
      sifted->bytes = bytes_of(*last[1]) + bytes_of(*last[2]);
    }
    sifted->rows = good.rows;
    if (good.rows == 0) return sifted;
    sifted->good = next_.prepare(good);
    sifted->bytes += sifted->good->bytes;
    return sifted;
  }

  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    auto& sifted = static_cast<Sifted&>(*prepared);
    for (std::int64_t row = 0; sifted.reasons && row < sifted.reasons->length(); ++row) {
      if (sifted.reasons->IsValid(row))
        on_skip_(*sifted.file, sifted.reasons->GetView(row), sifted.contents->GetView(row));
    }
    kept_rows_ += sifted.rows;
    return sifted.good ? next_.append(std::move(sifted.good)) : FollowUp();
  }

  void finish() override { next_.finish(); }

 private:
  struct Sifted : Prepared {
    const std::string* file = nullptr;
    std::unique_ptr<Prepared> good;
    std::int64_t rows = 0;
    std::shared_ptr<arrow::StringArray> reasons;
    std::shared_ptr<arrow::StringArray> contents;
  };

  std::vector<std::int32_t> good_rows(const Sifted& sifted) const {
    std::vector<std::int32_t> rows;
    for (std::int32_t row = 0; row < sifted.reasons->length(); ++row) {
      if (sifted.reasons->IsNull(row)) {
        rows.push_back(row);
      } else if (!on_skip_) {
        throw Error("incompatible-row", "{}", sifted.reasons->GetView(row))
            .in_file(*sifted.file)
            .note("the row is `{}`", abbreviated(sifted.contents->GetView(row)))
            .hint("correct the file or the mapping, or set enableSkipIncompatibleRow on a Copy");
      }
    }
    return rows;
  }

  TableWriter& next_;
  const std::map<std::int32_t, std::string>& file_names_;
  const CopyPlan::SkipHandler& on_skip_;
  std::int64_t& kept_rows_;
};

Diagnostic left_out_warning(const std::set<std::string>& paths, bool has_rows) {
  constexpr std::size_t most_named = 200;
  std::vector<std::string> named(paths.begin(), paths.end());
  named.resize(std::min(named.size(), most_named));
  Error warning("unmapped-fields", "no column takes `{}`", fmt::join(named, "`, `"));
  if (paths.size() > most_named) warning.note("nor {} more fields", paths.size() - most_named);
  if (!has_rows) return warning.hint("there are no rows, so check `collectionReference`").as_warning();
  return warning.hint("add them to `mappings`; with no `mappings`, every field of the records is copied").as_warning();
}

/// The readers' hints speak of a flow's projection and of the command line.
void with_hints_for_a_copy(const std::function<void()>& action) {
  try {
    action();
  } catch (Error& error) {
    const Diagnostic& failure = error.diagnostic();
    if (failure.code == "repeated-value") {
      error.hint(
          "choose one with an index such as [0], make it the collectionReference, or set mapComplexValuesToString");
    } else if (failure.code == "bad-projection") {
      error.hint("check the paths in `mappings` and `collectionReference`");
    } else if (failure.hint.find("--skip-bad-files") != std::string::npos) {
      error.hint("mend the file, or choose the source's files so that it is left out");
    }
    throw;
  }
}

}  // namespace

CopyPlan::CopyPlan(RowSource rows, const Translator& translator, const JobSettings& settings)
    : settings_(settings), has_collection_(translator.collection && rows.source.format.has_documents()) {
  for (const SourceFile& file : rows.source.files) file_names_[file_number(file)] = file.input.name();
  Graph graph;
  BoundCopy bound;
  with_hints_for_a_copy([&] { bound = bind_copy(graph, std::move(rows), translator, settings); });
  for (const Field& column : bound.columns) {
    if (column.type->id() == arrow::Type::STRING) text_columns_.push_back(static_cast<int>(columns_.size()));
    columns_.push_back(column);
    if (translator.rules.spelling == CopyRules::Spelling::text) columns_.back().type = arrow::utf8();
  }
  graph.add(bound.node, Sink{.name = "sink", .columns = columns_});
  plan_ = graph.to_plan(settings.resources);
  settings.on_plan(plan_);
}

std::int64_t CopyPlan::run(TableWriter& writer, const SkipHandler& on_skip, std::vector<Diagnostic>& warnings) {
  const auto left_out = std::make_shared<LeftOutPaths>();
  if (has_collection_) plan_.stages.front().source->layout.left_out = left_out;
  std::int64_t kept_rows = 0;
  const RunHooks hooks{
      .open_sink =
          [&](const Sink& /*sink*/) { return std::make_unique<Sieve>(writer, file_names_, on_skip, kept_rows); },
      .on_progress = [&](double done) { return settings_.on_progress("copying", done), true; },
  };
  with_hints_for_a_copy([&] { run_where_it_pays(plan_, hooks, settings_); });
  if (const auto paths = left_out->paths(); !paths.empty()) warnings.push_back(left_out_warning(paths, kept_rows > 0));
  return kept_rows;
}

}  // namespace millrace
