"""`serve` under fifty clients, with a trigger that fires each minute. A run lasts a minute, and ten for its memory."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.race import Contender, Job, Race
from bench.served import Served

CLIENTS = 50
PAUSE_SECONDS = 1


def act_as_client(server: Served, end: float) -> None:
    while time.monotonic() < end:
        run = server.run("run_colors", PAUSE_SECONDS)
        server.call(f"/pipelineruns/{run}/queryActivityruns", {})
        server.call("/queryPipelineRuns", {})
        time.sleep(PAUSE_SECONDS)


def serve(factory: Factory, minutes: int, fired: list[str]) -> int:
    with closing(Served(factory.folder, "--triggers")) as server:
        with ThreadPoolExecutor(CLIENTS) as clients:
            list(clients.map(partial(act_as_client, server), [time.monotonic() + 60 * minutes] * CLIENTS))
        fired[:] = [run["status"] for run in server.call("/queryTriggerRuns", {})["value"][:minutes]]
        return server.peak_bytes()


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
