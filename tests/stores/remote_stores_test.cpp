#include <arrow/io/interfaces.h>
#include <gtest/gtest.h>

#include "databases/servers.h"
#include "factory/connection_trials.h"
#include "factory/file_stores.h"
#include "factory/scratch_factory.h"
#include "pipelines/triggers/storage_watch.h"
#include "stores/checkpoint.h"
#include "stores/remote/mounts.h"
#include "stores/retry.h"
#include "support/command.h"
#include "support/environment_variable.h"
#include "support/failure_of.h"
#include "support/file_stores.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

bool holds(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

std::string replaced(std::string text, std::string_view old_part, std::string_view new_part) {
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

/// It is only parsed.
std::string parsed(const std::string& url, StoreKind kind = StoreKind::azure) {
  StoreSettings settings = parse_store_url(url, kind);
  complete_from_environment(settings);
  return fmt::format("{} {} {} {} {} {}", settings.uses_tls ? "tls" : "plain", settings.host, settings.path,
                     settings.user, settings.secret, settings.token);
}

TEST(StoreUrls, TakeTheSpellingsThatOtherToolsUse) {
  const EnvironmentVariable account("AZURE_STORAGE_CONNECTION_STRING",
                                    "AccountName=mine;AccountKey=k/y==;EndpointSuffix=invalid");
  EXPECT_EQ(parsed("https://A.blob.core.invalid/c/d%20e?sv=1&sig=x%2B"),
            "tls a.blob.core.invalid c/d e a  sv=1&sig=x%2B");
  EXPECT_EQ(parsed("abfss://c@mine.dfs.core.invalid/d"), "tls mine.blob.core.invalid c/d mine k/y== ");
  EXPECT_EQ(parsed("wasbs://c@other.blob.core.invalid"), "tls other.blob.core.invalid c other  ");
  EXPECT_EQ(parsed("az://c/d"), "tls mine.blob.invalid c/d mine k/y== ");
  EXPECT_EQ(parsed("http://127.0.0.1:1/a/c?sig=x"), "plain 127.0.0.1:1 c a  sig=x");
  EXPECT_EQ(parsed("abfs://a:/k+y=@127.0.0.1:1/c/x@y"), "plain 127.0.0.1:1 c/x@y a /k+y= ");
  EXPECT_EQ(parsed("AccountName=a; AccountKey=k==;BlobEndpoint=http://127.0.0.1:1/a;"), "plain 127.0.0.1:1  a k== ");
  EXPECT_EQ(parsed("BlobEndpoint=https://a.blob.invalid/;SharedAccessSignature=?sig=x"),
            "tls a.blob.invalid  a  sig=x");
  EXPECT_EQ(parsed("s3://id:12/k%2By@b/p?endpoint_override=http://127.0.0.1:1"), "plain 127.0.0.1:1 b/p id 12/k+y ");
  EXPECT_EQ(parsed("https://id:k@s3.invalid/b", StoreKind::s3), "tls s3.invalid b id k ");
  EXPECT_EQ(parsed("sftp://me:p@ss@host.invalid:2/~/in"), "tls host.invalid:2 ~/in me p@ss ");
  for (const char* url : {"s3://id:hunter2@b?endpont=x", "s3://id:hunter2", "ftp://me:hunter2@host.invalid",
                          "Key=hunter2", "https://a.blob.invalid/c?key=hunter2"}) {
    const Diagnostic failure = failure_of([&] { parsed(url); });
    EXPECT_EQ(failure.code, "bad-url") << url;
    EXPECT_FALSE(holds(failure.to_text(), "hunter2")) << url;
  }
}

TEST(Retries, GoOnOnlyWhileAFaultMayPass) {
  const RetryPolicy policy{.attempts = 3, .first_wait = std::chrono::milliseconds(1)};
  int attempts = 0;
  const auto busy_twice = [&] { return ++attempts % 3 != 0 ? throw TransientError(Error("busy", "busy")) : attempts; };
  EXPECT_EQ(with_retries(busy_twice, {}, policy), 3);
  const auto fail = [&](const auto& error) {
    attempts = 0;
    const auto inner = [&] { with_retries([&] { ++attempts, throw error; }, {}, policy); };
    const std::string code = failure_of([&] { with_retries(inner, {}, policy); }).code;
    return code + " " + std::to_string(attempts);
  };
  EXPECT_EQ(fail(TransientError(Error("busy", "busy"))), "busy 3");
  EXPECT_EQ(fail(Error("denied", "denied")), "denied 1");
}

TEST(Checkpoints, AreKeptByProfileAndKey) {
  const ScratchFolder data;
  Checkpoint(data.root(), "", "a").write({{"seen", 1}});
  EXPECT_EQ(Checkpoint(data.root(), "", "a").read(), Json({{"seen", 1}}));
  EXPECT_TRUE(Checkpoint(data.root(), "test", "a").read().is_null());
  EXPECT_TRUE(Checkpoint(data.root(), "", "b").read().is_null());
  // As the first version wrote it.
  const std::string file = ".millrace/checkpoints/08546307b5081774.json";
  data.write(file, R"({"version": 1, "profile": "", "key": "a", "value": 7})");
  EXPECT_EQ(Checkpoint(data.root(), "", "a").read(), 7);
  data.write(file, R"({"version": 2, "value": 7})");
  EXPECT_EQ(failure_of([&] { Checkpoint(data.root(), "", "a").read(); }).code, "bad-checkpoint");
}

TEST(RemoteStores, RefuseWrongCredentialsAtOnceWithoutShowingThem) {
  for (const std::string& url : {replaced(store_url("azurite", "c/x.csv"), "b3BlbiBzZXNhbWU=", "hunter22"),
                                 signed_url("c/x.csv", "r") + "hunter22",
                                 replaced(store_url("seaweedfs", "bucket/x.csv"), "open/sesame", "hunter22"),
                                 replaced(replaced(store_url("sshd", "x.csv"), "@", ":hunter22@"), "key&", "none&")}) {
    const Outcome outcome = run_millrace({"convert", url, "-o", "-"});
    EXPECT_TRUE(holds(outcome.messages, "store-access") && holds(outcome.messages, "127.0.0.1")) << outcome.messages;
    EXPECT_FALSE(holds(outcome.messages, "hunter22") || holds(outcome.messages, "tried")) << outcome.messages;
  }
}

TEST(RemoteStores, NeverReadPartsOfTwoVersions) {
  for (const char* server : {"azurite", "seaweedfs", "sshd"}) {
    const std::string path = mount_url(store_url(server, "versions/file"));
    store_file(path, "first");
    const StoredFile listed = find_file(path);
    store_file(path, "the second");
    EXPECT_EQ(failure_of([&] { check(open_file(listed)->Read(5).status()); }).code, "source-changed") << server;
  }
}

TEST(RemoteStores, OutlastBusyServersAndBrokenReplies) {
  const TestServer proxy("flaky");
  std::string content;
  while (content.size() < 9'000'000) content += std::to_string(content.size());
  for (const char* server : {"azurite", "seaweedfs"}) {
    const std::string port = std::to_string(file_server(server).port());
    proxy.folder().write("target", port);
    store_file(mount_url(store_url(server, "flaky/file")), "earlier");
    const Folder folder(mount_url(replaced(store_url(server, "flaky"), port, std::to_string(proxy.port()))));
    store_file(folder.resolve("file"), content);
    EXPECT_TRUE(content_of(folder.resolve("file")) == content) << server;
    // The first write succeeds, but its reply is lost.
    EXPECT_TRUE(create_file_if_absent(folder.resolve("once"), "ours")) << server;
  }
}

TEST(Sftp, TrustsOnlyAKnownHostKey) {
  const std::string url = store_url("sshd", "");
  const auto failure_with = [&](const std::string& other) {
    return failure_of([&] { RemotePath(mount_url(other)).is_folder(); });
  };
  const Diagnostic unknown = failure_with(url + ".missing");
  ASSERT_EQ(unknown.code, "unknown-host-key");
  const std::string fingerprint = unknown.message.substr(unknown.message.find("SHA256:"), 50);
  EXPECT_EQ(failure_with(url + ".missing&host_key=" + fingerprint).code, "no failure");
  EXPECT_EQ(failure_with(url + "&host_key=SHA256:other").code, "unknown-host-key");
  const TestServer& server = file_server("sshd");
  server.folder().write("known_hosts.wrong",
                        fmt::format("[127.0.0.1]:{} {}", server.port(), server.folder().read("key.pub")));
  EXPECT_TRUE(holds(failure_with(url + ".wrong").message, "not the one that is expected"));
}

TEST(Sftp, AnUploadOutlivesARestartButNotALostServer) {
  TestServer& server = file_server("sshd");
  const std::string path = mount_url(store_url("sshd", "restart/file"));
  const auto upload = [&](char symbol, bool comes_back) {
    Staging staging;
    const auto stream = staging.create(path);
    check(stream->Write(std::string(9'000'000, symbol)));
    server.kill();
    if (comes_back) server.start();
    staging.commit();
  };
  upload('a', true);
  EXPECT_EQ(failure_of([&] { upload('b', false); }).code, "unreachable");
  server.start();
  EXPECT_TRUE(content_of(path) == std::string(9'000'000, 'a'));
  EXPECT_EQ(Folder(mount_url(store_url("sshd", "restart"))).names(""), std::vector<std::string>{"file"});
}

/// A copy of the example, whose input is in `data` and whose services name no real account.
class DailySalesOnStores : public ScratchFactory {
 protected:
  void SetUp() override { fs::copy("examples/daily-sales", scratch.root(), fs::copy_options::recursive); }

  void upload_input(const std::string& server) const {
    const Folder store(mount_url(store_url(server, "")));
    for (const auto& [file, path] : Folder(scratch.path("data/blob")).all_files("", true)) {
      store_file(store.resolve(path), content_of(file.path));
    }
  }

  Outcome backfill(const std::vector<std::string>& bindings) const {
    std::vector<std::string> arguments{"backfill", scratch.root(), "store_a_daily", "--until", "2021-01-03T00:00:00Z"};
    for (const std::string& binding : bindings) arguments.insert(arguments.end(), {"--connect", binding});
    return run_millrace(arguments);
  }

  /// The rows must be those that the stand-ins gave, and having run there must not count as having run here.
  void expect_same_rows(const std::vector<std::string>& bindings, const std::string& server) const {
    ASSERT_EQ(backfill({}).status, 0);
    const Outcome outcome = backfill(bindings);
    ASSERT_TRUE(holds(outcome.messages, "2 ran now; 2 succeeded")) << outcome.messages;
    for (const std::string day : {"01", "02"}) {
      const std::string path = "sales/store-a/2021/01/" + day + "/till-1.parquet";
      EXPECT_EQ(content_of(mount_url(store_url(server, path))), scratch.read("data/lake/" + path));
    }
  }
};

TEST_F(DailySalesOnStores, RunFromAContainerSignatureToAzurite) {
  upload_input("azurite");
  const std::string source = signed_url("store-a", "rl");
  expect_same_rows({"blob=" + source, "lake=" + store_url("azurite", "")}, "azurite");
  for (const ListedFile& file : Folder(scratch.path("data/.millrace")).all_files("", true)) {
    EXPECT_FALSE(holds(content_of(file.stored.path), source.substr(source.find("sig=") + 4))) << file.path_from_root;
  }
}

TEST_F(DailySalesOnStores, RunOnS3) {
  upload_input("seaweedfs");
  expect_same_rows({"blob=" + store_url("seaweedfs", "store-a"), "lake=" + store_url("seaweedfs", "")}, "seaweedfs");
}

TEST_F(DailySalesOnStores, RunAsDefinedWithAKeyFromTheVault) {
  upload_input("azurite");
  define("linkedService/blob", fmt::format(R"({{"type": "AzureBlobStorage", "typeProperties": {{
      "connectionString": "AccountName=tester;BlobEndpoint=http://127.0.0.1:{}/tester",
      "accountKey": {{"type": "AzureKeyVaultSecret", "store": {{"referenceName": "vault"}}, "secretName": "blob-key"}}}}}})",
                                           file_server("azurite").port()));
  const EnvironmentVariable key("MILLRACE_SECRET_BLOB_KEY", "b3BlbiBzZXNhbWU=");
  const Outcome outcome = backfill({"blob=defined", "lake=local"});
  EXPECT_EQ(outcome.status, 0) << outcome.messages;
  EXPECT_TRUE(fs::exists(scratch.path("data/lake/sales/store-a/2021/01/02/till-1.parquet")));
}

TEST_F(DailySalesOnStores, AForgottenStandInIsRefusedBeforeAnythingRuns) {
  const std::string real = "lake=" + store_url("azurite", "forgotten");
  for (const Outcome& outcome :
       {backfill({real}), run_millrace({"run", scratch.root(), "ingest_sales", "-p", "store=store-a", "-p",
                                        "windowStart=2021-01-01T00:00:00Z", "--connect", real})}) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(holds(outcome.messages, "--connect blob=local")) << outcome.messages;
  }
  EXPECT_FALSE(RemotePath(mount_url(store_url("azurite", "forgotten"))).is_folder());
  EXPECT_EQ(backfill({real, "blob=local"}).status, 0);
  EXPECT_TRUE(RemotePath(mount_url(store_url("azurite", "forgotten/sales/store-a"))).is_folder());
}

TEST_F(DailySalesOnStores, EachBoundStoreIsTried) {
  upload_input("azurite");
  const Factory factory = load();
  const std::vector<std::string> flags{"blob=" + signed_url("store-a", "rl"), "lake=" + signed_url("store-a", "w")};
  const std::vector<ConnectionTrial> trials = try_connections(Connections(factory, "", flags));
  ASSERT_EQ(trials.size(), 2);
  EXPECT_FALSE(trials[0].failure);
  EXPECT_TRUE(holds(trials[1].failure.value_or(Diagnostic()).message, "cannot list `lake`: the server says 403"));
}

TEST_F(DailySalesOnStores, APathThatStartsWithTheSignedContainerIsInIt) {
  const Factory factory = load();
  const Connections connections(factory, "", std::vector{"blob=" + signed_url("store-a", "rl")});
  GivenParameters none;
  EXPECT_EQ(RemotePath(resolve_in_store(connections, {"blob"}, "/store-a/logs/1.csv", none)).key(),
            "store-a/logs/1.csv");
}

TEST_F(DailySalesOnStores, AStorageEventTriggerWatchesTheBoundStore) {
  define("trigger/arrival", R"({"type": "BlobEventsTrigger", "typeProperties": {"scope": "/storageAccounts/blob",
      "blobPathBeginsWith": "/events/blobs/in/", "events": ["Microsoft.Storage.BlobCreated"]}})");
  const Folder container(mount_url(store_url("azurite", "events")));
  store_file(container.resolve("in/old.csv"), "x");
  const WorkspaceOptions options{.factory = scratch.root(), .connections = {"blob=" + signed_url("events", "rl")}};
  StorageWatch watch(Trigger(std::make_shared<const Workspace>(options), "arrival"));
  for (const char* path : {"in/new.csv", "other/new.csv"}) store_file(container.resolve(path), "x");
  watch.poll({});
  const std::vector<Occasion> occasions = watch.poll({});
  ASSERT_EQ(occasions.size(), 1);
  EXPECT_EQ(occasions[0].value["outputs"]["body"]["folderPath"], "events/in");
  EXPECT_EQ(occasions[0].value["outputs"]["body"]["fileName"], "new.csv");
}

TEST(RealDatabases, AreGuardedAndTriedAsFileStoresAre) {
  const ScratchFolder folder;
  fs::copy("examples/sorter", folder.root(), fs::copy_options::recursive);
  for (const std::string& real : {"warehouse=" + postgresql_url(), "lake=" + store_url("azurite", "")}) {
    const Outcome outcome = run_millrace({"run", folder.root(), "load_users", "--connect", real});
    EXPECT_TRUE(holds(outcome.messages, "mixed-stores")) << outcome.messages;
  }
  const auto try_url = [&](const std::string& url) {
    return run_millrace({"check", folder.root(), "--connections", "--connect", "warehouse=" + url});
  };
  EXPECT_EQ(try_url(postgresql_url()).status, 0);
  const Outcome refused = try_url(replaced(postgresql_url(), "open%20sesame", "hunter22"));
  EXPECT_EQ(refused.status, 1);
  EXPECT_FALSE(holds(refused.messages + refused.results, "hunter22"));
}

}  // namespace
}  // namespace millrace
