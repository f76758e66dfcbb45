#include "transforms/sorted_input.h"

#include "engine/order_check.h"
#include "plan/described_step.h"

namespace millrace {
namespace {

class OrderCheckStep : public DescribedStep<OrderPromise> {
 public:
  explicit OrderCheckStep(OrderPromise promise) : promise_(std::move(promise)) {}

  const OrderPromise& terms() const override { return promise_; }
  std::unique_ptr<Gathering> start(const Resources& resources) const override {
    return start_order_check(promise_, resources);
  }
  bool streams() const override { return true; }
  SortKeys order_after(const SortKeys& order) const override { return order; }

  Usage usage(std::size_t /*port*/, const Usage& wanted) const override {
    Usage usage = wanted;
    for (const int key : promise_.keys) usage.parts[key] = Usage::everything();
    return usage;
  }

  Json to_json() const override {
    return {{"step", "order check"},
            {"name", promise_.step},
            {"stream", promise_.stream},
            {"keys", promise_.keys},
            {"only_grouped", promise_.only_grouped}};
  }

 private:
  OrderPromise promise_;
};

}  // namespace

Stream with_order_check(Binding& binding, const Stream& input, const std::vector<int>& keys, bool only_grouped) {
  if (binding.flow.graph.has_neighbours_by(input.node, keys)) return input;
  return binding.then(input,
                      std::make_shared<OrderCheckStep>(OrderPromise{binding.name(), input.name, keys, only_grouped}));
}

StepPtr load_order_check_step(const Json& json) {
  return std::make_shared<OrderCheckStep>(
      OrderPromise{json.at("name"), json.at("stream"), json.at("keys"), json.at("only_grouped")});
}

}  // namespace millrace
