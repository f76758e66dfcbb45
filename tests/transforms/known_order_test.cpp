#include <gtest/gtest.h>

#include "support/flow_case.h"

namespace millrace {
namespace {

constexpr std::string_view source = "source(output(k as integer, j as integer)) ~> a\n";

/// The plan's blocking steps, with a mark on those that rely on order.
std::string blocking_steps(const std::string& steps) {
  std::vector<std::string> names;
  const JobSettings settings{.on_plan = [&](Plan& plan) {
    for (const Plan::Blocking& blocking : plan.blocking_steps) {
      const Json step = blocking.step ? blocking.step->to_json() : Json{{"step", "wait"}};
      const bool is_ordered = step.value("is_ordered", false) || step.value("left_is_ordered", false);
      names.push_back((is_ordered ? "ordered " : "") + step["step"].get<std::string>());
    }
  }};
  FlowCase flow(settings);
  flow.give("a", "delimited", "k,j\n2,1\n1,1\n");
  flow.set_script(std::string(source) + "a sort(desc(k, true), asc(j, true)) ~> s\n" + steps);
  const std::string rows = flow.preview("out");
  return names.empty() ? rows : fmt::to_string(fmt::join(names, ", "));
}

TEST(KnownOrder, DropsANeedlessSort) {
  EXPECT_EQ(
      blocking_steps("s filter(j > 0) ~> f\nf select(mapColumn(j, key = k)) ~> r\nr sort(desc(key, true)) ~> out"),
      "sort");
  EXPECT_EQ(blocking_steps("s sort(desc(k, false)) ~> out"), "sort, sort");
  EXPECT_EQ(blocking_steps("s sort(asc(j, true)) ~> out"), "sort, sort");
  EXPECT_EQ(blocking_steps("s derive(k = -k) ~> d\nd sort(desc(k, true)) ~> out"), "sort, sort");
  EXPECT_EQ(blocking_steps("s window(over(k), asc(j, true), n = rowNumber()) ~> out"), "sort, window");
  EXPECT_EQ(blocking_steps("s window(over(j), n = rowNumber()) ~> out"), "sort, sort, window, sort");
}

TEST(KnownOrder, LetsGroupsAndJoinsStream) {
  EXPECT_EQ(blocking_steps("s aggregate(groupBy(j, k), n = count()) ~> g\ng sort(desc(k, true)) ~> out"),
            "sort, ordered group");
  EXPECT_EQ(blocking_steps("s aggregate(groupBy(j), n = count()) ~> out"), "sort, group");
  const std::string other = "source(output(x as integer), ignoreNoFilesFound: true) ~> b\n";
  EXPECT_EQ(blocking_steps(other + "s, b lookup(k == x) ~> l\nl aggregate(groupBy(k), n = count()) ~> out"),
            "sort, ordered join, ordered group");
  EXPECT_EQ(blocking_steps(other + "s, b join(k == x, joinType: 'outer') ~> l\nl aggregate(groupBy(k)) ~> out"),
            "sort, ordered join, group");
  EXPECT_EQ(blocking_steps(other + "s, b join(j == x) ~> out"), "sort, join");
}

TEST(KnownOrder, SortedGroupsNeedNoWorkDirectoryAndOthersDo) {
  const JobSettings settings{{.threads = 2, .memory_bytes = 100'000, .morsel_bytes = 1000, .work_directory = "absent"}};
  FlowCase flow(settings);
  std::string rows = "k,j\n";
  for (int row = 0; row < 20'000; ++row) rows += fmt::format("{},1\n", row);
  flow.give("a", "delimited", rows);
  const auto result = [&](const std::string& step) {
    flow.set_script(std::string(source) + "a select() ~> b\n" + step + " ~> s\ns aggregate(n = count()) ~> out");
    return flow.preview("out");
  };
  EXPECT_EQ(result("a aggregate(groupBy(k), sortedInput: true)"), "n:long\n20000\n");
  for (const char* step : {"a aggregate(groupBy(k))", "a, b join(a@k == b@k)", "a rank(asc(k), output(r as long))"})
    EXPECT_NE(result(step).find("cannot create a work file in absent"), std::string::npos) << step;
}

/// Many times 16 MB once it is in tables and runs.
TEST(Memory, SixteenMegabytesGiveTheSameBytesOnAnyThreads) {
  std::string rows = "k,j,note\n";
  for (std::int64_t row = 0; row < 150'000; ++row)
    rows += fmt::format("{},{},note {:040}\n", row * 7919 % 60'000, row % 5 == 0 ? 0 : row, row);
  std::set<std::string> outputs;
  for (const auto& [memory, threads] : {std::pair{"8GB", "1"}, {"16MB", "1"}, {"16MB", "4"}}) {
    const JobSettings settings;
    FlowCase flow(settings);
    flow.give("a", "delimited", rows);
    flow.set_script(
        "source(output(k as integer, j as integer, note as string)) ~> a\n"
        "a aggregate(groupBy(key = k), head = first(note), notes = collect(note), n = countDistinct(j)) ~> g\n"
        "a, g join(j == key, joinType: 'outer') ~> pairs\n"
        "pairs window(over(j), desc(k, true), place = rowNumber(), before = lag(note), running = sum(n)) ~> w\n"
        "w sink(partitionFileNames: ['out.csv']) ~> out");
    EXPECT_NE(flow.run({"run", ".", "flow", "--memory", memory, "--threads", threads}).find("161999 rows out"),
              std::string::npos);
    outputs.insert(flow.written("data/lake/out/out.csv"));
  }
  EXPECT_EQ(outputs.size(), 1);
}

}  // namespace
}  // namespace millrace
