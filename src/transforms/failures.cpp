#include "transforms/failures.h"

#include "functions/binder.h"
#include "transforms/derive.h"
#include "types/text_builder.h"

namespace millrace {
namespace {

TypePtr failures_type() { return arrow::map(arrow::utf8(), arrow::utf8()); }

/// After `columns` others, its input has the failures so far, then for each id a description where the row fails it.
/// Those become the one column of all failures.
class MarkFailuresStep : public RowStep {
 public:
  MarkFailuresStep(std::string name, int columns, std::vector<std::string> ids, bool aborts)
      : name_(std::move(name)), columns_(columns), ids_(std::move(ids)), aborts_(aborts) {}

  void apply(Batch batch, std::int64_t /*first_row*/, const BatchHandler& emit) const override {
    const auto& earlier = static_cast<const arrow::MapArray&>(*batch.columns[columns_]);
    RawBuffer<std::int32_t> offsets;
    TextBuilder ids;
    TextBuilder descriptions;
    for (std::int64_t row = 0; row < batch.rows; ++row) {
      offsets.push_back(static_cast<std::int32_t>(ids.rows()));
      for (auto entry = earlier.value_offset(row); earlier.IsValid(row) && entry < earlier.value_offset(row + 1);
           ++entry) {
        ids.append(text_at(*earlier.keys(), entry));
        descriptions.append(text_at(*earlier.items(), entry));
      }
      for (std::size_t assertion = 0; assertion < ids_.size(); ++assertion) {
        const arrow::Array& description = *batch.columns[columns_ + 1 + assertion];
        if (description.IsNull(row)) continue;
        if (aborts_) {
          throw Error("assertion-failed", "a row fails `{}` in `{}`: {}", ids_[assertion], name_,
                      text_at(description, row))
              .note("`abort` is true, so nothing is written");
        }
        ids.append(ids_[assertion]);
        descriptions.append(text_at(description, row));
      }
    }
    offsets.push_back(static_cast<std::int32_t>(ids.rows()));
    batch.columns.resize(columns_);
    batch.columns.push_back(std::make_shared<arrow::MapArray>(failures_type(), batch.rows, offsets.finish(),
                                                              ids.finish(), descriptions.finish()));
    emit(std::move(batch));
  }

  Demand demand(const Demand& wanted) const override {
    Demand demand{wanted.usage, wanted.unrolled};
    for (int position = columns_; position <= columns_ + std::ssize(ids_); ++position) {
      demand.usage.parts[position] = Usage::everything();
    }
    return demand;
  }

  SortKeys order_after(const SortKeys& order) const override {
    return keys_while(order, [&](int column) { return column < columns_; });
  }

  Json to_json() const override {
    return {{"step", "mark failures"}, {"name", name_}, {"columns", columns_}, {"ids", ids_}, {"aborts", aborts_}};
  }

 private:
  static std::string_view text_at(const arrow::Array& texts, std::int64_t row) {
    return static_cast<const arrow::StringArray&>(texts).GetView(row);
  }

  std::string name_;
  int columns_;
  std::vector<std::string> ids_;
  bool aborts_;
};

}  // namespace

Stream mark_failures(Binding& binding, const Stream& input, const std::vector<Assertion>& assertions, bool aborts) {
  const Scope scope = binding.scope(input);
  Binder binder(scope);
  const std::string name(failed_assertions_column);
  const auto earlier = find_column(input.columns, name, true);
  std::vector<Derived> arguments{{{.name = "earlier failures", .hidden = true},
                                  {earlier ? input.column(*earlier) : null_constant(failures_type())}}};
  std::vector<std::string> ids;
  for (const Assertion& assertion : assertions) {
    const Expression description = binder.apply("iifNull", {assertion.description, text_constant("Assert failed")});
    arguments.push_back({{.name = fmt::format("failure {}", ids.size()), .hidden = true},
                         {binder.apply("iif", {assertion.fails, description})}});
    ids.push_back(assertion.id);
  }
  const auto count = static_cast<int>(input.columns.size());
  Stream marked = binding.then(with_columns(binding, input, arguments),
                               std::make_shared<MarkFailuresStep>(binding.name(), count, ids, aborts));
  marked.columns = input.columns;
  marked.columns.push_back({.name = "all failures", .type = failures_type(), .hidden = true});
  return with_columns(binding, marked, {{{.name = name, .hidden = true}, {marked.column(count)}}}, 1);
}

StepPtr load_mark_failures_step(const Json& json) {
  return std::make_shared<MarkFailuresStep>(json.at("name"), json.at("columns"), json.at("ids"), json.at("aborts"));
}

}  // namespace millrace
