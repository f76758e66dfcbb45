"""One CSV file to another, sorted on a text, a date and a number."""

from functools import partial
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.inputs import Layout, place_one_file
from bench.jobs.split_rows import by_flow, by_peer, read_rows
from bench.race import Job, Race
from bench.values import Values

SCRIPT = """\
source(output(id as long, city as string, born as date, name as string, score as integer, note as string),
     allowSchemaDrift: true,
     wildcardPaths:['/input/*.csv']) ~> input
input sort(asc(city, true), desc(born, true), asc(id, true)) ~> sorted
sorted sink(allowSchemaDrift: true,
     partitionFileNames:['sorted.csv'],
     partitionBy('hash', 1)) ~> output
"""


def person_columns(values: Values) -> dict[str, pl.Series]:
    return {
        "id": values.serials(),
        "city": values.words(1, 1),
        "born": values.times("%F"),
        "name": values.words(2, 2),
        "score": values.integers(0, 100_000),
        "note": values.words(4, 10),
    }


RECORD = "{id},{city},{born},{name},{score},{note}\n"
PEOPLE = Layout("people.csv", "id,city,born,name,score,note\n", RECORD, "", person_columns)


def sort(folder: Path, size: int, copies: int) -> Race:
    factory = Factory(folder / "factory")
    input_bytes = place_one_file(PEOPLE, size, copies, factory.inputs)
    peers = [by_peer("sort", name, factory.inputs / PEOPLE.file_name, folder) for name in ("Polars", "DuckDB")]
    return Race(by_flow(factory, SCRIPT, "sorted.csv"), peers, partial(read_rows, folder / "Polars.csv"), input_bytes)


JOBS = [Job("sort", 2, sort, checks_memory_growth=False, has_peak_limit=False)]
