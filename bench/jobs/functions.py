"""One function at a time, on rows that every contender already holds in memory."""

import hashlib
import inspect
import re
import subprocess
from functools import cache, partial
from pathlib import Path
from typing import Literal

import duckdb
import polars as pl
import pyarrow as pa

from bench.function_cases import CASES, Case, columns
from bench.inputs import CACHE
from bench.race import MILLRACE, Contender, Job, Race, RaceError
from bench.values import Values

# The default size of 300 MB gives 10 million rows.
BYTES_PER_ROW = 30
# About what a source hands to one thread at a time.
BATCH_ROWS = 32_768
# The types that millrace works in: 32-bit offsets, not views.
NARROWED = {
    pa.large_string(): pa.string(),
    pa.large_binary(): pa.binary(),
    pa.large_list(pa.large_string()): pa.list_(pa.string()),
}


@cache
def table_file(rows: int) -> Path:
    file = CACHE / f"functions-{rows}-{hashlib.sha256(inspect.getsource(columns).encode()).hexdigest()[:12]}.arrow"
    if not file.exists():
        table = columns(Values(0, rows)).to_arrow()
        schema = pa.schema(field.with_type(NARROWED.get(field.type, field.type)) for field in table.schema)
        with pa.ipc.new_file(file.with_suffix(".part"), schema) as writer:
            writer.write_table(table.cast(schema), BATCH_ROWS)
        file.with_suffix(".part").rename(file)
    return file


class Timer:
    """bench/expression_timer.cpp, which ends when this is dropped and its input closes."""

    def __init__(self, table: Path) -> None:
        program = MILLRACE.with_name("expression_timer")
        self.process = subprocess.Popen([program, table], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

    def ask(self, request: str) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{request}\n".encode())
        if not self.process.stdout.read(64):
            raise RaceError(f"expression_timer failed on: {request}")


def by_millrace(case: Case, table: Path) -> Contender:
    timer = Timer(table)

    def answer() -> pl.LazyFrame:
        timer.ask(f"save {table.with_name('result.arrow')}")
        return comparable(pl.read_ipc(table.with_name("result.arrow"), memory_map=False))

    return Contender("millrace", partial(timer.ask, f"run {case.flow}"), answer=answer, tidy=partial(timer.ask, "drop"))


def by_duckdb(case: Case, table: pa.Table) -> Contender:
    connection = duckdb.connect()
    connection.from_arrow(table).create("rows")
    query = f"SELECT {case.duckdb} AS result FROM rows"

    def run() -> None:
        # This computes every value and keeps none, which spares DuckDB the cost of storing them.
        connection.execute(f"EXPLAIN ANALYZE {query}")

    return Contender("DuckDB", run, answer=lambda: comparable(connection.sql(query).pl()))


def by_polars(expression: pl.Expr, table: pl.DataFrame, engine: Literal["in-memory", "streaming"]) -> Contender:
    results: list[pl.DataFrame] = []

    def run() -> None:
        results.append(table.lazy().select(result=expression).collect(engine=engine))

    return Contender(f"Polars, {engine}", run, answer=lambda: comparable(results[-1]), tidy=results.clear)


def comparable(result: pl.DataFrame) -> pl.LazyFrame:
    return (result.cast(pl.Int64) if result.dtypes[0].is_integer() else result).lazy()


def race(case: Case, folder: Path, size: int, _copies: int) -> Race:
    table = pa.ipc.open_file(pa.memory_map(str(table_file(size // BYTES_PER_ROW)))).read_all()
    table = table.select([name for name in table.column_names if re.search(rf"\b{name}\b", case.flow)])
    with pa.ipc.new_file(folder / "table.arrow", table.schema) as writer:
        writer.write_table(table)
    peers = [by_duckdb(case, table)]
    if case.polars is not None:
        frame = pl.DataFrame(table).rechunk()
        peers += [by_polars(case.polars, frame, "in-memory"), by_polars(case.polars, frame, "streaming")]
    ours = by_millrace(case, folder / "table.arrow")
    assert ours.answer
    return Race(ours, peers, ours.answer, table.nbytes)


JOBS = [Job(f"function/{case.function}", 1, partial(race, case), checks_memory_growth=False) for case in CASES]
