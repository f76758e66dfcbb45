"""What the scheduler and the run history cost. Each job has a time that it is allowed, in place of a peer."""

import json
import shutil
import subprocess
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.race import MILLRACE, Contender, Job, Race, process

ITEMS = 10_000
DAYS = 365
RECORDS_A_DAY = 100


def history_of(factory: Factory) -> Path:
    return factory.folder / "data/.millrace"


def listed(factory: Factory, key: str, *arguments: str) -> list[dict[str, object]]:
    command: list[str | Path] = [MILLRACE, "runs", factory.folder, "--json", *arguments]
    rows: list[dict[str, object]] = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[key]
    return rows


def factory_with_a_loop(folder: Path, items: int) -> Factory:
    factory = Factory(folder / "factory")
    append = {"variableName": "seen", "value": "@mul(item(), 2)"}
    body = [{"name": "Note", "type": "AppendVariable", "typeProperties": append}]
    loop = {"name": "Loop", "type": "ForEach", "typeProperties": {"items": f"@range(0, {items})", "activities": body}}
    factory.define("pipeline", "loop", {"variables": {"seen": {"type": "Array"}}, "activities": [loop]})
    return factory


def recorded_values(factory: Factory) -> pl.LazyFrame:
    run_id = str(listed(factory, "runs")[0]["runId"])
    inputs = pl.Series([each["input"] for each in listed(factory, "activities", run_id)[1:]])
    return inputs.struct.field("value").sort().to_frame().lazy()


def doubled(items: int) -> pl.LazyFrame:
    return pl.LazyFrame({"value": range(0, 2 * items, 2)})


def long_loop(folder: Path, _size: int, _copies: int) -> Race:
    factory = factory_with_a_loop(folder, ITEMS)
    run = process(MILLRACE, "run", factory.folder, "loop")
    ours = Contender("millrace", run, history_of(factory), partial(recorded_values, factory))
    return Race(ours, [], partial(doubled, ITEMS), 0, allowed_seconds=ITEMS / 1000)


def year_of_windows(folder: Path, _size: int, _copies: int) -> Race:
    factory = Factory(folder / "factory")
    shutil.copytree("examples/daily-sales", factory.folder, ignore=shutil.ignore_patterns("data"))
    trigger = factory.folder / "trigger/store_a_daily.json"
    trigger.write_text(trigger.read_text().replace("2021-01-04", "2022-01-01"))
    input_bytes = 0
    for day in range(DAYS):
        file = factory.folder / f"data/blob/store-a/sales/{date(2021, 1, 1) + timedelta(day):%Y/%m/%d}/till-1.xml"
        file.parent.mkdir(parents=True)
        ids = range(day * RECORDS_A_DAY, (day + 1) * RECORDS_A_DAY)
        records = "".join(f'<record kind="amount"><id>{each}</id><quantity>1</quantity></record>' for each in ids)
        input_bytes += file.write_text(f"<dataset>{records}</dataset>")
    lake = factory.folder / "data/lake"
    ours = Contender(
        "millrace",
        process(MILLRACE, "backfill", factory.folder, "store_a_daily", "--until", "2022-01-01"),
        lake,
        lambda: pl.scan_parquet(lake / "**/*.parquet").select("id"),
        partial(shutil.rmtree, history_of(factory), ignore_errors=True),
    )
    expected = partial(pl.LazyFrame, {"id": range(DAYS * RECORDS_A_DAY)})
    return Race(ours, [], expected, input_bytes, allowed_seconds=5)


def large_history(folder: Path, _size: int, _copies: int) -> Race:
    """Lists the runs and shows one, from 10,000 runs that have a million activity records among them."""
    factory = factory_with_a_loop(folder, 99)
    call = {"pipeline": {"referenceName": "loop"}, "waitOnCompletion": True}
    body = [{"name": "Call", "type": "ExecutePipeline", "typeProperties": call}]
    settings = {"items": "@range(0, 10000)", "isSequential": True, "activities": body}
    loop = {"name": "Many", "type": "ForEach", "typeProperties": settings}
    factory.define("pipeline", "many", {"activities": [loop]})
    process(MILLRACE, "run", factory.folder, "many")()
    run_id = str(listed(factory, "runs")[0]["runId"])
    commands = [process(MILLRACE, "runs", factory.folder, *more) for more in ([], ["--status", "Failed"], [run_id])]
    ours = Contender("millrace", lambda: max(each() for each in commands), answer=partial(recorded_values, factory))
    size = (history_of(factory) / "history.sqlite").stat().st_size
    return Race(ours, [], partial(doubled, 99), size, allowed_seconds=0.1 * len(commands))


JOBS = [
    Job("pipeline/for-each", 1, long_loop, checks_memory_growth=False),
    Job("pipeline/windows", 1, year_of_windows, checks_memory_growth=False),
    Job("pipeline/runs", 1, large_history, checks_memory_growth=False),
]
