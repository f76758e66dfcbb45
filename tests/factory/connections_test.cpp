#include "factory/connections.h"

#include "factory/scratch_factory.h"
#include "stores/url.h"
#include "support/environment_variable.h"
#include "support/failure_of.h"

namespace millrace {
namespace {

class ConnectionsFile : public ScratchFactory {
 protected:
  void SetUp() override {
    define("linkedService/lake", R"({"type": "AzureBlobFS"})");
    define("linkedService/old", R"({"type": "Sftp"})");
  }

  const Connections& connect(std::string_view toml, const std::string& profile = {},
                             const std::vector<std::string>& flags = {}) {
    scratch.write("connections.toml", toml);
    return connections_.emplace(factory_.emplace(scratch.root()), "", flags, profile);
  }

  static std::string root_of(const Connections& connections, const std::string& service) {
    GivenParameters given;
    return connections.container({service}, "", given).root();
  }

  static std::string route_of(const Connections& connections, const std::string& url) {
    const std::optional<Route> route = connections.route(normalize_url(url));
    return route ? route->url + route->replies.string() : "unbound";
  }

 private:
  std::optional<Factory> factory_;
  std::optional<Connections> connections_;
};

TEST_F(ConnectionsFile, AProfileInheritsNothingAndFlagsComeFirst) {
  constexpr std::string_view toml =
      "\xEF\xBB\xBF[services]\r\nLAKE = 'real'\r\n[profiles.test.aliases]\r\nold = 'lake'\r\n";
  EXPECT_EQ(root_of(connect(toml), "lake"), scratch.path("real"));
  EXPECT_EQ(root_of(connect(toml, "", {"lake=/other"}), "lake"), "/other");
  EXPECT_EQ(root_of(connect(toml, "", {"lake=local"}), "lake"), scratch.path("data/lake"));
  EXPECT_EQ(root_of(connect(toml, "test"), "old"), scratch.path("data/lake"));
  EXPECT_EQ(failure_of([&] { connect(toml, "tests"); }).hint, "did you mean `test`?");
}

TEST_F(ConnectionsFile, MistakesNameTheLineAndNoPassword) {
  const Diagnostic syntax = failure_of([&] { connect("[services]\nlake = hunter2\n"); });
  EXPECT_EQ(syntax.line, 2);
  EXPECT_EQ(syntax.to_text().find("hunter2"), std::string::npos);
  EXPECT_EQ(failure_of([&] { connect("\n[service]\nlake = 'a'"); }).line, 2);
  EXPECT_EQ(failure_of([&] { connect("[services]\nlake = 1"); }).code, "bad-connections");
  EXPECT_EQ(failure_of([&] { connect("[services]\nlakes = 'a'"); }).hint, "did you mean `lake`?");
  EXPECT_EQ(failure_of([&] { root_of(connect("[aliases]\nlake = 'old'\nold = 'lake'"), "old"); }).code,
            "bad-connections");
}

TEST_F(ConnectionsFile, TheLongestWholePrefixChoosesTheRoute) {
  const Connections& connections = connect(R"([urls]
      "https://API.example.invalid/v1" = "http://127.0.0.1:1/a/"
      "https://api.example.invalid:443/v1/mocked" = "replies.json")");
  EXPECT_EQ(route_of(connections, "https://api.example.invalid/v1/a b?c=%26d"), "http://127.0.0.1:1/a/a%20b?c=%26d");
  EXPECT_EQ(route_of(connections, "https://api.example.invalid/v1/mocked/x"), scratch.path("replies.json"));
  for (const char* url : {"https://api.example.invalid/v10", "https://api.example.invalid/v1/../admin",
                          "https://api.example.invalid/v1/%2e%2e/admin", "https://api.example.invalid.other.invalid/v1",
                          "https://api.example.invalid@other.invalid/v1", "http://api.example.invalid/v1"}) {
    EXPECT_EQ(route_of(connections, url), "unbound") << url;
  }
  EXPECT_EQ(failure_of([&] { route_of(connections, "file:///a"); }).code, "bad-url");
}

TEST_F(ConnectionsFile, SecretsComeFromTheEnvironmentAndAreRedacted) {
  const Connections& connections = connect(R"(secrets."vault/other" = "MILLRACE_TEST_OTHER"
      urls."https://a.invalid" = "http://127.0.0.1:1/?code=${MILLRACE_TEST_OTHER}")");
  EXPECT_EQ(failure_of([&] { connections.vault_secret("vault", "api-key"); }).message,
            "the environment variable MILLRACE_SECRET_API_KEY is not set");
  const EnvironmentVariable key("MILLRACE_SECRET_API_KEY", "p\"w d");
  const EnvironmentVariable other("MILLRACE_TEST_OTHER", "second");
  EXPECT_EQ(connections.secret(Json::parse(R"({"type": "AzureKeyVaultSecret", "secretName": "api-key"})")), "p\"w d");
  EXPECT_EQ(route_of(connections, "https://a.invalid/x?y"), "http://127.0.0.1:1/x?y&code=second");
  EXPECT_EQ(connections.secrets().redact_text(R"(p"w d, p\"w d, p%22w%20d, cCJ3IGQ=, second)"),
            "**********, **********, **********, **********, **********");
  EXPECT_EQ(connections.vault_secret("Vault", "other"), "second");
}

TEST(Secrets, AreHiddenInJsonWhereTheyOverlapAndWhereTheyAreCutShort) {
  Secrets secrets;
  secrets.add_strings_in(Json::parse(R"({"short": "on", "list": ["abcdefgh", "efghijkl"]})"));
  EXPECT_EQ(
      secrets.redact(
          Json::parse(R"({"abcdefgh": ["on abcdefghijkl!", 1], "b": {"type": "SecureString", "value": "x"}})")),
      Json::parse(R"({"**********": ["on **********!", 1], "b": {"type": "SecureString", "value": "**********"}})"));
  EXPECT_EQ(secrets.redact_text("`abcdefg...` abcdefg"), "`**********...` abcdefg");
}

}  // namespace
}  // namespace millrace
