// Each kind of output meets each fault at every call that changes a file or sends to a server, in turn.

#include <gtest/gtest.h>

#include "databases/servers.h"
#include "faults/struck_run.h"
#include "stores/temporary_names.h"
#include "support/command.h"
#include "support/file_stores.h"

namespace millrace {
namespace {

struct Output {
  std::string name;
  std::function<std::string(const ScratchFolder&)> address;
  std::vector<std::string> flags;
  bool is_on_server = false;
  /// Several files are published one after another, and a kill may fall between two.
  bool is_several_files = false;
};

std::ostream& operator<<(std::ostream& out, const Output& output) { return out << output.name; }

Output local(std::string name, const std::string& file, std::vector<std::string> flags = {}) {
  return {std::move(name), [file](const ScratchFolder& folder) { return folder.path("out/" + file); },
          std::move(flags)};
}

Output in_store(const std::string& server) {
  return {server, [server](const ScratchFolder&) { return store_url(server, "faults/rows.csv"); }, {}, true};
}

std::vector<Output> outputs() {
  const std::vector<std::string> replace{"--mode", "replace"};
  Output partitions = local("partitions", "rows", {"--to", "parquet", "--partition-by", "key"});
  partitions.is_several_files = true;
  const auto embedded = [](const ScratchFolder& folder) { return folder.path("rows.duckdb?table=t"); };
  const auto postgresql = [](const ScratchFolder&) { return empty_postgresql(), postgresql_url() + "?table=t"; };
  const auto mysql = [](const ScratchFolder&) { return empty_mysql() + "#t"; };
  return {local("csv", "rows.csv"),
          local("gzip", "rows.csv.gz"),
          local("zip", "rows.csv.zip"),
          local("json", "rows.json"),
          local("parquet", "rows.parquet"),
          local("excel", "rows.xlsx"),
          local("avro", "rows.avro"),
          local("orc", "rows.orc"),
          local("delta", "rows.delta", replace),
          partitions,
          {"embedded", embedded, replace},
          {"postgresql", postgresql, replace, true},
          {"mysql", mysql, replace, true},
          in_store("azurite"),
          in_store("seaweedfs"),
          in_store("sshd")};
}

/// Every version has the same keys, and its own name in each row.
class SinkFaults : public testing::TestWithParam<Output> {
 protected:
  static std::string rows_of(const std::string& version) {
    return fmt::format("key,version\na,{0}\nb,{0}\nc,{0}\n", version);
  }

  std::vector<std::string> writing(const std::string& version) const {
    std::vector<std::string> arguments{"convert", folder_.write(version + ".csv", rows_of(version)), "-o", address_};
    std::ranges::copy(GetParam().flags, std::back_inserter(arguments));
    return arguments;
  }

  void write_old_version() const {
    const Outcome outcome = run_millrace(writing("old"));
    ASSERT_EQ(outcome.status, 0) << outcome.messages;
    EXPECT_EQ(litter(), std::vector<std::string>());
  }

  /// The one version that is there, `mixed`, or what went wrong.
  std::string version() const {
    const Outcome outcome = run_millrace({"convert", address_, "--sort", "key", "-o", folder_.path("seen.json")});
    if (outcome.status != 0) return outcome.messages;
    std::string keys;
    std::set<std::string> versions;
    for (const Json& row : Json::parse(folder_.read("seen.json"))) {
      keys += row["key"].get<std::string>();
      versions.insert(row["version"].get<std::string>());
    }
    if (keys != "abc") return "the keys " + keys;
    return versions.size() == 1 ? *versions.begin() : "mixed";
  }

  std::vector<std::string> litter() const {
    std::vector<std::string> names;
    for (const std::filesystem::path entry : folder_.entries()) names.push_back(entry.filename());
    std::erase_if(names, std::not_fn(is_temporary_name));
    return names;
  }

  /// Writes the new version over the old, struck one call later each time, until a run has fewer calls.
  void strike_each_call(Fault fault, const std::function<void(StruckRun&)>& judge) const {
    for (fault.at = 1; !HasFailure(); ++fault.at) {
      SCOPED_TRACE(fmt::format("at call {}", fault.at));
      write_old_version();
      StruckRun run(writing("new"), fault);
      run.stops();
      if (!run.was_struck()) break;
      judge(run);
    }
    EXPECT_GT(fault.at, 1);
  }

 private:
  ScratchFolder folder_;
  std::string address_ = GetParam().address(folder_);
};

TEST_P(SinkFaults, AKillLeavesTheOldOrTheNew) {
  strike_each_call({"kill", "changes"}, [&](StruckRun& run) {
    EXPECT_EQ(run.finish(), 128 + SIGKILL);
    const std::string found = version();
    EXPECT_TRUE(found == "old" || found == "new" || (found == "mixed" && GetParam().is_several_files)) << found;
  });
}

TEST_P(SinkFaults, AFullDiskOrALostConnectionIsNamed) {
  const bool is_on_server = GetParam().is_on_server;
  strike_each_call({"fail", is_on_server ? "sends" : "writes"}, [&](StruckRun& run) {
    if (run.finish() == 0) {
      EXPECT_EQ(version(), "new");
      return;
    }
    EXPECT_EQ(run.finish(), 1);
    EXPECT_TRUE(run.said_why(is_on_server ? "" : "No space left")) << run.said();
    const std::string found = version();
    EXPECT_TRUE(found == "old" || found == "new") << found;
  });
}

TEST_P(SinkFaults, OfTwoRunsAtOnceOneWinsWhole) {
  strike_each_call({"stop", "changes"}, [&](StruckRun& first) {
    StruckRun second(writing("other"));
    second.wait_a_little();
    std::set<std::string> written;
    for (const auto& [run, name] : {std::pair(&first, "new"), std::pair(&second, "other")}) {
      if (run->finish() == 0) written.insert(name);
      EXPECT_TRUE(run->finish() == 0 || (run->finish() == 1 && run->said_why())) << run->said();
    }
    const std::string found = version();
    EXPECT_TRUE(written.contains(found)) << found << "\n" << first.said() << second.said();
  });
}

INSTANTIATE_TEST_SUITE_P(, SinkFaults, testing::ValuesIn(outputs()), testing::PrintToStringParamName());

}  // namespace
}  // namespace millrace
