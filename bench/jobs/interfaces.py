"""The `split` job through each interface, on a large file and on a small one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.factory import Factory
from bench.jobs.split_rows import large_file
from bench.race import MILLRACE, Job, Race, process
from bench.served import Served
from bench.warm_python import PYTHON

SMALL_BYTES = 100_000


def run_by(race: Race, run: Callable[[], int]) -> Race:
    return replace(race, ours=replace(race.ours, run=run))


def by_command(race: Race, _factory: Path) -> Race:
    return race


def by_pipeline(race: Race, factory: Path) -> Race:
    return run_by(race, process(MILLRACE, "run", factory, "outer"))


def by_python(race: Race, factory: Path) -> Race:
    return run_by(race, process(*PYTHON, "-c", "import sys, millrace; millrace.run(sys.argv[1], 'flow')", factory))


def by_api(race: Race, factory: Path) -> Race:
    server = Served(factory)

    def run() -> int:
        server.run("outer", pause_seconds=0.005)
        return server.peak_bytes()

    return replace(run_by(race, run), end=server.close)


def set_up(interface: Callable[[Race, Path], Race], is_small: bool, folder: Path, size: int, copies: int) -> Race:
    race = large_file(folder, SMALL_BYTES if is_small else size, copies)
    factory = Factory(folder / "factory")
    flow = {"dataflow": {"referenceName": "flow", "type": "DataFlowReference"}}
    activity = {"name": "Flow", "type": "ExecuteDataFlow", "typeProperties": flow}
    factory.define("pipeline", "outer", {"activities": [activity]})
    return interface(race, factory.folder)


INTERFACES = {"command": by_command, "pipeline": by_pipeline, "api": by_api, "python": by_python}
JOBS = [
    Job(f"{size}/by-{name}", 1, partial(set_up, interface, size == "small"), checks_memory_growth=False)
    for size in ("small", "large")
    for name, interface in INTERFACES.items()
]
