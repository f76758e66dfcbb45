"""Ten times as much of one thing, beside ten runs on a tenth of it. Work that grows as the square gets 0.1x."""

import json
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.race import MILLRACE, Contender, Job, Race, process

# Writes the input of that size into a folder, and gives what runs it. A run writes `ANSWER`, whose `id` starts with 1.
Maker = Callable[[Path, int], Callable[[], int]]
ANSWER = "data/lake/files/output/out.csv"
SINK = "sink(partitionFileNames: ['out.csv'], partitionBy('hash', 1)) ~> output"


def converting(folder: Path, files: dict[str, str]) -> Callable[[], int]:
    (folder / "in").mkdir(parents=True)
    (folder / ANSWER).parent.mkdir(parents=True)
    for name, text in files.items():
        (folder / "in" / name).write_text(text)
    return process(MILLRACE, "convert", folder / "in/*", "-o", folder / ANSWER)


def wide_csv(count: int) -> str:
    return ",".join(["id", *(f"c{number}" for number in range(count))]) + "\n" + ("1" + ",text" * count + "\n") * 100


def rows(folder: Path, count: int) -> Callable[[], int]:
    return converting(folder, {"a.csv": "id,name\n" + "1,some text\n" * count})


def csv_columns(folder: Path, count: int) -> Callable[[], int]:
    return converting(folder, {"a.csv": wide_csv(count)})


def xml_columns(folder: Path, count: int) -> Callable[[], int]:
    record = "<r><id>1</id>" + "".join(f"<c{number}>text</c{number}>" for number in range(count)) + "</r>"
    return converting(folder, {"a.xml": f"<all>{record * 100}</all>"})


def json_columns(folder: Path, count: int) -> Callable[[], int]:
    record = json.dumps({"id": 1} | {f"c{number}": "text" for number in range(count)})
    return converting(folder, {"a.jsonl": f"{record}\n" * 100})


def files(folder: Path, count: int) -> Callable[[], int]:
    return converting(
        folder, {f"{number}.xml": "<all><r><id>1</id></r><r><id>1</id></r></all>" for number in range(count)}
    )


def nesting(folder: Path, count: int) -> Callable[[], int]:
    record = "<r><id>1</id>" + "<a>" * count + "x" + "</a>" * count + "</r>"
    return converting(folder, {"a.xml": f"<all>{record * 20_000}</all>"})


def one_value(folder: Path, count: int) -> Callable[[], int]:
    return converting(folder, {"a.xml": f"<all><r><id>1</id><v>{'a &amp; b ' * count}</v></r><r><id>1</id></r></all>"})


def flow_over(folder: Path, text: str, script: str) -> Callable[[], int]:
    factory = Factory(folder)
    for name in ["input", "output"]:
        factory.define_dataset(name, "DelimitedText", firstRowAsHeader=True)
    factory.inputs.mkdir(parents=True)
    (factory.inputs / "a.csv").write_text(text)
    return factory.define_flow(f"{script}\nresult {SINK}")


def flow_columns(folder: Path, count: int) -> Callable[[], int]:
    script = """source(allowSchemaDrift: true) ~> input
        input derive(each(match(true()), $$ = upper($$))) ~> changed
        changed select(mapColumn(each(match(true())))) ~> result"""
    return flow_over(folder, wide_csv(count), script)


def steps(folder: Path, count: int) -> Callable[[], int]:
    names = ["input", *(f"step{number}" for number in range(count)), "result"]
    lines = [f"{before} derive(name = reverse(name)) ~> {name}" for before, name in pairwise(names)]
    source = "source(output(id as string, name as string)) ~> input"
    return flow_over(folder, "id,name\n" + "1,some text\n" * 100_000, "\n".join([source, *lines]))


def activities(folder: Path, count: int) -> Callable[[], int]:
    """A chain, and then a flow."""
    flow_over(folder, "id\n1\n", "source(output(id as string)) ~> input\ninput select() ~> result")
    kinds: list[dict[str, object]] = [{"type": "Wait", "typeProperties": {"waitTimeInSeconds": 0}}] * count
    kinds.append({"type": "ExecuteDataFlow", "typeProperties": {"dataflow": {"referenceName": "flow"}}})
    chain = [{"name": f"a{number}", **kind} for number, kind in enumerate(kinds)]
    for before, activity in pairwise(chain):
        activity["dependsOn"] = [{"activity": before["name"], "dependencyConditions": ["Succeeded"]}]
    Factory(folder).define("pipeline", "chain", {"activities": chain})
    return process(MILLRACE, "run", folder, "chain")


def race(make: Maker, count: int, folder: Path, _size: int, _copies: int) -> Race:
    tenth = make(folder / "tenth", count // 10)
    answer = folder / "whole" / ANSWER
    ours = Contender(
        "millrace", make(folder / "whole", count), answer, lambda: pl.scan_csv(answer).select("id").head(1)
    )
    peer = Contender("ten runs on a tenth", lambda: max(tenth() for _ in range(10)))
    return Race(ours, [peer], partial(pl.LazyFrame, {"id": [1]}), 0)


COUNTS: dict[Maker, int] = {
    rows: 20_000_000,
    csv_columns: 50_000,
    xml_columns: 50_000,
    json_columns: 50_000,
    flow_columns: 20_000,
    files: 50_000,
    nesting: 250,
    one_value: 20_000_000,
    steps: 990,
    activities: 10_000,
}
JOBS = [
    Job(f"growth/{make.__name__.replace('_', '-')}", 0.7, partial(race, make, count), False, None)
    for make, count in COUNTS.items()
]
