// Drives `millrace serve` with Microsoft's own client. Nothing but that local server is called.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { cpSync, mkdtempSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");
const { DataFactoryManagementClient } = require("@azure/arm-datafactory");

const factory = ["group", "factory"];
const recently = { lastUpdatedAfter: new Date(Date.now() - 3600e3), lastUpdatedBefore: new Date(Date.now() + 3600e3) };

function clientFor(address) {
  const token = address.searchParams.get("token");
  const credential = { getToken: async () => ({ token, expiresOnTimestamp: Infinity }) };
  const options = { $host: address.origin, endpoint: address.origin, allowInsecureConnection: true };
  const client = new DataFactoryManagementClient(credential, "subscription", options);
  // The client's own policy sends a token over HTTPS only.
  client.pipeline.removePolicy({ name: "bearerTokenAuthenticationPolicy" });
  client.pipeline.removePolicy({ name: "proxyPolicy" });
  client.pipeline.addPolicy({
    name: "localToken",
    sendRequest: (request, next) => {
      assert.equal(new URL(request.url).origin, address.origin);
      request.headers.set("Authorization", `Bearer ${token}`);
      return next(request);
    },
  });
  return client;
}

async function poll(ask, isDone) {
  for (let tries = 0; tries < 600; tries++) {
    const answer = await ask();
    if (isDone(answer)) return answer;
    await sleep(50);
  }
  assert.fail(`gave up waiting for ${isDone}`);
}

async function check(client) {
  const reaches = (runId, status) => poll(() => client.pipelineRuns.get(...factory, runId), (run) => run.status === status);
  const only = (operand, value) => ({ ...recently, filters: [{ operand, operator: "Equals", values: [value] }] });

  const parameters = { store: "store-a", windowStart: "2021-01-01T00:00:00Z" };
  const { runId } = await client.pipelines.createRun(...factory, "ingest_sales", { parameters });
  const run = await reaches(runId, "Succeeded");
  assert.deepEqual(run.parameters, parameters);
  assert.ok(run.runEnd >= run.runStart);
  const copies = await client.activityRuns.queryByPipelineRun(...factory, runId, only("ActivityType", "Copy"));
  assert.equal(copies.value[0].output.rowsCopied, 2);
  console.log("started, polled and queried a run");

  const activities = [{ name: "Pause", type: "Wait", waitTimeInSeconds: 3600 }];
  await client.pipelines.createOrUpdate(...factory, "slow", { activities });
  assert.equal((await client.pipelines.get(...factory, "slow")).activities[0].waitTimeInSeconds, 3600);
  const slow = await client.pipelines.createRun(...factory, "slow");
  await reaches(slow.runId, "InProgress");
  await client.pipelineRuns.cancel(...factory, slow.runId, { isRecursive: true });
  await reaches(slow.runId, "Cancelled");
  const cancelled = await client.pipelineRuns.queryByFactory(...factory, only("Status", "Cancelled"));
  assert.deepEqual(cancelled.value.map((each) => each.runId), [slow.runId]);
  await assert.rejects(client.pipelines.get(...factory, "absent"), { statusCode: 404 });
  console.log("defined a pipeline and cancelled its run");

  await client.triggers.beginStartAndWait(...factory, "store_a_daily");
  await poll(() => client.triggerRuns.queryByFactory(...factory, only("Status", "Succeeded")), (runs) => runs.value.length === 2);
  await client.triggers.beginStopAndWait(...factory, "store_a_daily");
  assert.equal((await client.triggers.get(...factory, "store_a_daily")).properties.runtimeState, "Stopped");
  console.log("started a trigger, queried its windows and stopped it");
}

async function main() {
  const folder = mkdtempSync(join(tmpdir(), "millrace-client-"));
  cpSync("examples/daily-sales", folder, { recursive: true, filter: (path) => !path.includes(".millrace") });
  const server = spawn("build/bin/millrace", ["serve", folder, "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  const exit = once(server, "exit");
  try {
    const failedToStart = exit.then(([status]) => assert.fail(`the server ended with status ${status}`));
    const [line] = await Promise.race([once(createInterface({ input: server.stdout }), "line"), failedToStart]);
    await check(clientFor(new URL(line)));
  } finally {
    server.kill();
    await exit;
    rmSync(folder, { recursive: true });
  }
}

main();
