"""`serve` under fifty clients, with a trigger that fires each minute. A run lasts a minute, and ten for its memory."""

import json
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import polars as pl

from bench.factory import Factory
from bench.race import MILLRACE, Contender, Job, Race, RaceError

CLIENTS = 50
PAUSE_SECONDS = 1


def call(server: dict[str, str], path: str, body: dict[str, object] | None = None) -> Any:
    connection = HTTPConnection(server["url"].split("/")[2], timeout=30)
    headers = {"Authorization": f"Bearer {server['token']}"}
    connection.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body), headers)
    reply = connection.getresponse()
    if reply.status >= HTTPStatus.BAD_REQUEST:
        raise RaceError(f"{path} gave {reply.status}: {reply.read()!r}")
    return json.load(reply)


def act_as_client(server: dict[str, str], end: float) -> None:
    while time.monotonic() < end:
        run = call(server, "/pipelines/run_colors/createRun", {})["runId"]
        while (status := call(server, f"/pipelineruns/{run}")["status"]) in {"Queued", "InProgress"}:
            time.sleep(PAUSE_SECONDS)
        if status != "Succeeded":
            raise RaceError(f"a run ended as {status}")
        call(server, f"/pipelineruns/{run}/queryActivityruns", {})
        call(server, "/queryPipelineRuns", {})
        time.sleep(PAUSE_SECONDS)


def serve(factory: Factory, minutes: int, fired: list[str]) -> int:
    command: list[str | Path] = [MILLRACE, "serve", factory.folder, "--port", "0", "--triggers", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            server = json.loads(next(process.stdout or iter(["{}"])))
            with ThreadPoolExecutor(CLIENTS) as clients:
                list(clients.map(partial(act_as_client, server), [time.monotonic() + 60 * minutes] * CLIENTS))
            fired[:] = [run["status"] for run in call(server, "/queryTriggerRuns", {})["value"][:minutes]]
            return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) * 1024
        finally:
            process.terminate()


def race(folder: Path, _size: int, minutes: int) -> Race:
    factory = Factory(shutil.copytree("examples/split-rows", folder / "factory"))
    trigger: dict[str, object] = {
        "type": "ScheduleTrigger",
        "runtimeState": "Started",
        "pipelines": [{"pipelineReference": {"referenceName": "run_colors"}}],
        "typeProperties": {"recurrence": {"frequency": "Minute", "interval": 1, "startTime": "2021-01-01T00:00:00Z"}},
    }
    factory.define("trigger", "each_minute", trigger)
    fired: list[str] = []
    run = partial(serve, factory, minutes, fired)
    ours = Contender("millrace", run, factory.folder / "data/.millrace", lambda: pl.LazyFrame({"fired": fired}))
    return Race(ours, [], partial(pl.LazyFrame, {"fired": ["Succeeded"]}), 0, allowed_seconds=60)


JOBS = [Job("serve/50-clients", None, race)]
