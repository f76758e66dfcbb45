"""A packed CSV column to a row for each part, in one CSV file. On a few rows, this shows the time to start."""

import sys
from functools import partial
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.inputs import Layout, place_one_file
from bench.race import Contender, Job, Race, process
from bench.values import Values

COLORS = ["red", "green", "blue", "white", "black", "yellow", "orange", "purple", "turquoise", "light grey"]

SCRIPT = """\
source(output(
          UserId as string,
          UserName as string,
          FavoriteColor as string
     ),
     allowSchemaDrift: true,
     validateSchema: false,
     wildcardPaths:['/input/*.csv']) ~> input
input derive(FavoriteColor = split(FavoriteColor, ",")) ~> listed
listed foldDown(unroll(FavoriteColor),
     mapColumn(
          UserId,
          UserName,
          FavoriteColor
     ),
     skipDuplicateMapInputs: false,
     skipDuplicateMapOutputs: false) ~> rows
rows sink(allowSchemaDrift: true,
     validateSchema: false,
     partitionFileNames:['vertical.csv'],
     partitionBy('hash', 1)) ~> output
"""


def user_columns(values: Values) -> dict[str, pl.Series]:
    return {"id": values.serials(), "name": values.words(2, 2), "colors": values.lists(COLORS, 6, ",")}


USERS = Layout("users.csv", "UserId,UserName,FavoriteColor\n", '{id},{name},"{colors}"\n', "", user_columns)


def read_rows(file: Path) -> pl.LazyFrame:
    return pl.scan_csv(file, infer_schema=False)


def by_flow(factory: Factory, script: str = SCRIPT, file_name: str = "vertical.csv") -> Contender:
    for stream in ("input", "output"):
        factory.define_dataset(stream, "DelimitedText", quoteChar='"', escapeChar='"', firstRowAsHeader=True)
    output = factory.outputs / file_name
    return Contender("millrace", factory.define_flow(script), output, partial(read_rows, output))


def by_peer(job: str, name: str, source: Path, folder: Path) -> Contender:
    output = folder / f"{name}.csv"
    run = process(sys.executable, "-I", f"bench/peers/{job}_with_{name.lower()}.py", source, output)
    return Contender(name, run, output, partial(read_rows, output))


def large_file(folder: Path, size: int, copies: int) -> Race:
    factory = Factory(folder / "factory")
    input_bytes = place_one_file(USERS, size, copies, factory.inputs)
    peers = [by_peer("split", name, factory.inputs / USERS.file_name, folder) for name in ("Polars", "DuckDB")]
    return Race(by_flow(factory), peers, partial(read_rows, folder / "Polars.csv"), input_bytes)


def few_rows(folder: Path, _size: int, _copies: int) -> Race:
    factory = Factory(folder / "factory")
    factory.inputs.mkdir(parents=True)
    files = {"1.csv": '1,ann,"red,blue"\n', "2.csv": "2,bob,white\n"}
    input_bytes = sum((factory.inputs / name).write_text(USERS.head + rows) for name, rows in files.items())
    expected = {"UserId": ["1", "1", "2"], "UserName": ["ann", "ann", "bob"], "FavoriteColor": ["red", "blue", "white"]}
    loading = Contender("Python, importing DuckDB", process(sys.executable, "-I", "-c", "import duckdb"))
    return Race(by_flow(factory), [loading], partial(pl.LazyFrame, expected), input_bytes)


JOBS = [Job("split", 2, large_file), Job("start", 1, few_rows, checks_memory_growth=False)]
