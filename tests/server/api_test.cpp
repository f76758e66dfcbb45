#include "server/api.h"

#include "pipelines/pipeline_fixture.h"
#include "server/callback.h"
#include "stores/http.h"
#include "support/failure_of.h"

namespace millrace {
namespace {

constexpr std::string_view azure = "/subscriptions/s/resourceGroups/g/providers/Microsoft.DataFactory/factories/f";

/// A server like that of `millrace serve`, a second before noon.
class Api : public PipelineFixture {
 protected:
  Api() {
    pipeline(
        "p",
        {fail_if("Check", "@equals(pipeline().parameters.tag, 'bad')"),
         activity("Pause", "Wait", {{"waitTimeInSeconds", "@pipeline().parameters.seconds"}})},
        {{"parameters",
          {{"tag", {{"type", "string"}, {"defaultValue", ""}}}, {"seconds", {{"type", "int"}, {"defaultValue", 0}}}}}});
  }

  int send(const std::string& method, const std::string& path, const HttpHeaders& headers,
           const std::string& body = {}) {
    HttpRequest request{method, server.address() + path, headers};
    if (method == "POST" || method == "PUT") request.body = body;
    const HttpReply answer = send_request(request, Cancellation());
    reply = Json::parse(answer.body, nullptr, false);
    return answer.status;
  }

  int call(const std::string& method, const std::string& path, const Json& body = Json::object()) {
    return send(method, std::string(azure) + path, {{"Authorization", "Bearer " + api.token()}}, body.dump());
  }

  std::string create_run(const Json& parameters, const std::string& query = {}) {
    EXPECT_EQ(call("POST", "/pipelines/p/createRun" + query, parameters), 200) << reply;
    return reply["runId"];
  }

  bool reaches(const std::string& run_id, const std::string& status) {
    return eventually([&] { return call("GET", "/pipelineruns/" + run_id), reply["status"] == status; });
  }

  Json query(const std::string& path, const std::string& operand, const std::string& value) {
    call("POST", path,
         {{"filters", Json::array({{{"operand", operand}, {"operator", "Equals"}, {"values", {value}}}})}});
    return reply["value"];
  }

  bool comes_to(const std::string& path, const std::string& status, std::size_t count) {
    return eventually([&] { return query(path, "Status", status).size() == count; });
  }

  void start_trigger(const std::string& type, const Json& settings, const Json& parameters) {
    const Json entry{{"pipelineReference", {{"referenceName", "p"}}}, {"parameters", parameters}};
    const Json properties{
        {"type", type}, {"typeProperties", settings}, {"pipeline", entry}, {"pipelines", Json::array({entry})}};
    ASSERT_EQ(call("PUT", "/triggers/t", {{"properties", properties}}), 200) << reply;
    EXPECT_EQ(reply["properties"]["runtimeState"], "Stopped");
    ASSERT_EQ(call("POST", "/triggers/t/start"), 200) << reply;
  }

  WorkspaceSource open_workspace = [this] {
    return std::make_shared<const Workspace>(WorkspaceOptions{scratch.root()});
  };
  History history{scratch.root() / "data"};
  Runner runner{history, {.now = instant_of("2024-05-01T11:59:59Z", "")}};
  TriggerService triggers{runner, open_workspace};
  RestApi api{runner, triggers, open_workspace, "127.0.0.1"};
  HttpServer server{"127.0.0.1", 0, [this](const ServedRequest& request) { return api.answer(request); }};
  Json reply;
};

TEST_F(Api, LetsInOnlyItsTokenFromItsOwnPages) {
  const std::pair<std::string, std::string> token{"Authorization", "Bearer " + api.token()};
  EXPECT_EQ(send("GET", "/", {}), 200);
  EXPECT_EQ(send("GET", "/pipelines", {}), 401);
  EXPECT_EQ(send("GET", "/pipelines?token=" + api.token(), {}), 401);
  EXPECT_EQ(send("GET", "/pipelines", {{"Authorization", "Bearer " + std::string(32, '0')}}), 401);
  EXPECT_EQ(send("GET", "/pipelines", {token, {"Origin", server.address()}}), 200);
  for (const char* origin : {"http://site.test", "null", "http://127.0.0.1:1"}) {
    EXPECT_EQ(send("POST", "/pipelines/p/createRun", {token, {"Origin", origin}}), 403) << origin;
  }
  EXPECT_EQ(send("GET", "/", {{"Host", "127.0.0.1.site.test"}}), 403);
  const int port = std::stoi(server.address().substr(server.address().rfind(':') + 1));
  EXPECT_EQ(failure_of([&] { HttpServer("127.0.0.1", port, {}); }).code, "cannot-listen");
}

TEST_F(Api, TakesAFileInPartsAndHandsItBack) {
  const HttpHeaders token{{"Authorization", "Bearer " + api.token()}};
  EXPECT_EQ(send("POST", "/designer/uploads?name=a.csv", {}, "a"), 401);
  ASSERT_EQ(send("POST", "/designer/uploads?name=../../a%22b.csv", token, "a,b\n"), 200) << reply;
  const std::string id = reply["id"];
  EXPECT_EQ(send("POST", "/designer/uploads?offset=9&id=" + id, token, "lost"), 409);
  EXPECT_EQ(send("POST", "/designer/uploads?offset=4&id=" + id, token, "1,2\n"), 200);
  EXPECT_EQ(send("POST", "/designer/uploads?id=..", token, "x"), 404);
  EXPECT_EQ(scratch.read("data/.millrace/transfers/" + id + "/a\"b.csv"), "a,b\n1,2\n");

  const HttpReply file = send_request({"GET", server.address() + "/designer/downloads/" + id}, Cancellation());
  EXPECT_EQ(file.body, "a,b\n1,2\n");
  EXPECT_EQ(header_value(file.headers, "Content-Disposition"), "attachment; filename*=UTF-8''a%22b.csv");
  EXPECT_EQ(call("POST", "/designer/uploads/discard", {{"id", id}}), 200);
  EXPECT_EQ(send("GET", "/designer/downloads/" + id, {}), 401);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path("data/.millrace/transfers")));
}

TEST_F(Api, ARunFromThePageFollowsNoLinkOutOfItsStores) {
  const ScratchFolder outside;
  outside.write("private.txt");
  scratch.write("data/lake/files/own.txt");
  std::filesystem::create_directory_symlink(outside.root(), scratch.path("data/lake/files/linked"));
  call("PUT", "/linkedservices/lake", {{"properties", {{"type", "AzureBlobStorage"}}}});
  const Json location{{"type", "AzureBlobStorageLocation"}, {"container", "files"}, {"folderPath", "linked"}};
  call("PUT", "/datasets/linked",
       {{"properties",
         {{"type", "Binary"},
          {"linkedServiceName", {{"referenceName", "lake"}}},
          {"typeProperties", {{"location", location}}}}}});
  pipeline("p", {activity("Look", "GetMetadata",
                          {{"dataset", {{"referenceName", "linked"}}}, {"fieldList", {"childItems"}}})});

  EXPECT_TRUE(reaches(create_run(Json::object()), "Succeeded"));
  send("POST", "/pipelines/p/createRun", {{"Authorization", "Bearer " + api.token()}, {"Origin", server.address()}});
  EXPECT_TRUE(reaches(reply["runId"], "Failed"));
  EXPECT_TRUE(has(reply["message"], "a link leads out")) << reply;
}

TEST_F(Api, CancelsWhatThePageStopsWaitingFor) {
  Cancellation page_gives_up;
  std::atomic<bool> was_cancelled = false;
  const ApiRoute slow = designer_route("slow", [&](const ApiCall& asked) {
    page_gives_up.request();
    was_cancelled = eventually([&] { return asked.settings.resources.cancellation->requested(); });
    return Json();
  });
  designer::Transfers transfers([&] { return scratch.root(); });
  const HttpServer other("127.0.0.1", 0, [&](const ServedRequest& request) {
    return slow.answer({runner, triggers, open_workspace(), "", {}, {}, {}, request, {}, transfers});
  });
  EXPECT_EQ(failure_of([&] { send_request({"GET", other.address()}, page_gives_up); }).code, "cancelled");
  EXPECT_TRUE(eventually([&] { return was_cancelled.load(); }));
}

TEST_F(Api, StartsPollsQueriesAndCancels) {
  const std::string slow = create_run({{"seconds", 3600}});
  const std::string failed = create_run({{"tag", "bad"}});
  ASSERT_TRUE(reaches(failed, "Failed"));
  EXPECT_EQ(reply["parameters"].dump(), R"({"tag":"bad","seconds":"0"})");
  EXPECT_EQ(query("/PipelineRuns/" + failed + "/queryActivityRuns", "ActivityType", "Fail")[0]["error"]["errorCode"],
            "E1");
  EXPECT_EQ(query("/pipelines/p/pipelineruns/" + failed + "/queryActivityruns", "Status", "Failed").size(), 2);
  ASSERT_TRUE(reaches(slow, "InProgress"));
  EXPECT_EQ(call("POST", "/pipelineruns/" + slow + "/cancel"), 200);
  EXPECT_TRUE(reaches(slow, "Cancelled"));

  const std::string again =
      create_run({{"tag", "good"}}, "?isRecovery=true&startFromFailure=true&referencePipelineRunId=" + failed);
  ASSERT_TRUE(reaches(again, "Succeeded"));
  EXPECT_EQ(query("/pipelineruns/" + again + "/queryActivityruns", "ActivityName", "Pause")[0]["isReused"], true);
  EXPECT_EQ(query("/queryPipelineRuns", "RunGroupId", failed).size(), 2);
  EXPECT_EQ(query("/queryPipelineRuns", "LatestOnly", "true").size(), 2);
  const std::string chosen =
      create_run(Json::object(), "?isRecovery=true&startActivityName=Pause&referencePipelineRunId=" + again);
  ASSERT_TRUE(reaches(chosen, "Succeeded"));
  EXPECT_EQ(query("/pipelineruns/" + chosen + "/queryActivityruns", "ActivityName", "Pause")[0]["isReused"], false);
}

TEST_F(Api, PagesAndOrders) {
  for (int run = 0; run < 101; ++run) create_run({{"tag", run}});
  const Json newest_first{{"orderBy", Json::array({{{"orderBy", "PipelineName"}, {"order", "DESC"}}})}};
  call("POST", "/queryPipelineRuns", newest_first);
  EXPECT_EQ(reply["value"].size(), 100);
  call("POST", "/queryPipelineRuns", with(newest_first, {{"continuationToken", reply["continuationToken"]}}));
  EXPECT_EQ(reply["value"].size(), 1);
  EXPECT_FALSE(reply.contains("continuationToken"));
  call("POST", "/queryPipelineRuns", {{"lastUpdatedAfter", "2024-05-02T00:00:00Z"}});
  EXPECT_EQ(reply["value"], Json::array());
}

TEST_F(Api, SaysWhatIsWrongWithACall) {
  EXPECT_EQ(call("POST", "/pipelines/absent/createRun"), 404);
  EXPECT_EQ(call("GET", "/pipelineruns/absent"), 404);
  EXPECT_EQ(call("GET", "/queryPipelineRuns"), 405);
  EXPECT_EQ(call("POST", "/pipelines/p/createRun", {{"seconds", "many"}}), 400);
  EXPECT_TRUE(has(reply["error"]["message"], "needs a value of type int"));
  EXPECT_TRUE(query("/queryPipelineRuns", "1; DROP TABLE runs", "x").is_null());
  EXPECT_EQ(send("POST", "/pipelines/p/createRun", {{"Authorization", "Bearer " + api.token()}}, "{"), 400);
  EXPECT_EQ(call("PUT", "/pipelines/..%5Cp", {{"properties", Json::object()}}), 400);
}

TEST_F(Api, KeepsDefinitionsInTheirFilesAndShowsNoSecret) {
  const Json service{{"type", "AzureBlobStorage"},
                     {"typeProperties", {{"connectionString", "AccountName=a;AccountKey=s3cr3t"}}}};
  EXPECT_EQ(call("PUT", "/linkedservices/lake", {{"properties", service}}), 200);
  EXPECT_FALSE(has(reply.dump(), "s3cr3t"));
  EXPECT_EQ(call("PUT", "/linkedservices/lake", reply), 400);
  EXPECT_TRUE(has(scratch.read("linkedService/lake.json"), "s3cr3t"));
  call("GET", "/linkedservices");
  EXPECT_EQ(reply["value"][0]["properties"]["typeProperties"]["connectionString"],
            "AccountName=a;AccountKey=**********");
  EXPECT_EQ(call("DELETE", "/linkedservices/LAKE"), 200);
  EXPECT_EQ(call("GET", "/linkedservices/lake"), 404);
}

TEST_F(Api, RunsRerunsAndCancelsWindows) {
  start_trigger("TumblingWindowTrigger",
                {{"frequency", "Hour"}, {"startTime", "2024-05-01T09:00:00Z"}, {"maxConcurrency", 2}},
                {{"seconds", "@if(contains(trigger().outputs.windowEndTime, 'T12'), 3600, 0)"}});
  EXPECT_GE(reply["windowsDue"], 2);
  ASSERT_TRUE(comes_to("/queryTriggerRuns", "Succeeded", 2));
  EXPECT_EQ(call("POST", "/triggers/t/triggerRuns/" + reply["value"][0]["triggerRunId"].get<std::string>() + "/rerun"),
            200);
  ASSERT_TRUE(comes_to("/queryTriggerRuns", "Succeeded", 3));
  ASSERT_TRUE(comes_to("/queryPipelineRuns", "InProgress", 1));
  const std::string last = query("/queryTriggerRuns", "Status", "Running")[0]["triggerRunId"];
  EXPECT_EQ(call("POST", "/triggers/t/triggerRuns/" + last + "/cancel"), 200);
  EXPECT_TRUE(eventually([&] { return command("runs", {"--windows", "t"})["windows"][2]["status"] == "Cancelled"; }));
  EXPECT_EQ(call("DELETE", "/triggers/t"), 409);
  call("POST", "/triggers/t/stop");
  EXPECT_EQ(call("DELETE", "/triggers/t"), 200);
}

TEST_F(Api, ACustomEventFiresTheTriggersThatMatch) {
  start_trigger("CustomEventsTrigger", {{"events", {"Loaded"}}, {"subjectBeginsWith", "shops/"}},
                {{"tag", "@triggerBody().event.data.shop"}});
  const Json event{{"id", "1"}, {"eventType", "Loaded"}, {"subject", "shops/a"}, {"data", {{"shop", "@a"}}}};
  call("POST", "/events",
       Json::array({event, event, with(event, {{"subject", "x"}}), with(event, {{"eventType", "x"}})}));
  ASSERT_EQ(query("/queryPipelineRuns", "PipelineName", "p").size(), 1);
  EXPECT_EQ(reply["value"][0]["parameters"]["tag"], "@a");
}

TEST(Callback, TakesJsonAtItsOwnAddressOnly) {
  Json received;
  const CallbackListener listener = listen_for_callback([&](Json body) { received = std::move(body); });
  const auto post = [](const std::string& url, const std::string& body) {
    return send_request({"POST", url, {}, body}, Cancellation()).status;
  };
  EXPECT_EQ(post(listener.address + "0", "1"), 404);
  EXPECT_EQ(post(listener.address, "{"), 400);
  EXPECT_TRUE(received.is_null());
  EXPECT_EQ(post(listener.address, "[1]"), 200);
  EXPECT_EQ(received.dump(), "[1]");
}

TEST_F(Api, NeverRemovesAFileThatHoldsOtherDefinitions) {
  const std::string dataset = scratch.write("dataset/table.json", R"({"name": "table", "properties": {
    "sqlPool": {"referenceName": "pool", "type": "SqlPoolReference"}}})");
  EXPECT_EQ(call("DELETE", "/linkedservices/pool"), 204);
  EXPECT_TRUE(std::filesystem::exists(dataset));

  for (const char* folder : {"dataset", "linkedService", "pipeline"}) std::filesystem::remove_all(scratch.path(folder));
  const std::string text = R"({"resources": [{"name": "p", "type": "pipelines", "properties": {}}]})";
  scratch.write("template.json", text);
  EXPECT_EQ(call("GET", "/pipelines/p"), 200);
  EXPECT_EQ(call("DELETE", "/pipelines/p"), 409);
  EXPECT_EQ(call("PUT", "/pipelines/p", {{"properties", Json::object()}}), 409);
  EXPECT_EQ(scratch.read("template.json"), text);
}

}  // namespace
}  // namespace millrace
