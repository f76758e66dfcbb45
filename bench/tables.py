"""The rows that the sorting, grouping and joining jobs read, and how those jobs are raced."""

import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.inputs import Layout, place_one_file
from bench.jobs.split_rows import read_rows
from bench.race import MEGABYTE, Contender, Job, Race, process
from bench.values import Values

CUSTOMERS = 500_000
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
COLUMNS = (
    "id as long, city as string, day as date, customer as integer, month as string, qty as integer, note as string"
)
EVERY_PEER = ("Polars", "Polars in memory", "DuckDB")


def sale_columns(values: Values) -> dict[str, pl.Series]:
    return {
        "id": values.serials(),
        "city": values.words(1, 1),
        "day": values.times("%F"),
        "customer": values.integers(1, CUSTOMERS),
        "month": values.choices(MONTHS),
        "qty": values.integers(1, 100_000),
        "note": values.words(5, 12),
    }


HEAD = "id,city,day,customer,month,qty,note\n"
SALES = Layout("sales.csv", HEAD, "{id},{city},{day},{customer},{month},{qty},{note}\n", "", sale_columns)


def write_customers(file: Path, count: int = CUSTOMERS) -> None:
    file.parent.mkdir()
    values = Values(0, count)
    regions = [f"region {number}" for number in range(50)]
    columns = {"key": pl.int_range(1, count + 1, eager=True).shuffle(1), "name": values.words(2, 2)}
    pl.DataFrame({**columns, "region": values.choices(regions)}).write_csv(file)


@dataclass(frozen=True)
class TableJob:
    """`steps` read the streams `input` and `customers`, and end in `result`. The peers know `query` by name."""

    query: str
    steps: str
    layout: Layout = SALES
    peers: tuple[str, ...] = EVERY_PEER
    # Only a sort's peers are asked for an order.
    is_ordered: bool = False
    is_presorted: bool = False
    memory_megabytes: int | None = None
    peer_megabytes: int | None = None

    def script(self) -> str:
        return (
            f"source(output({COLUMNS})) ~> input\n"
            "source(output(key as integer, name as string, region as string)) ~> customers\n"
            f"{self.steps}\n"
            "result sink(partitionFileNames: ['result.csv'], partitionBy('hash', 1)) ~> output\n"
        )

    def answer(self, file: Path) -> pl.LazyFrame:
        return read_rows(file) if self.is_ordered else read_rows(file).sort(pl.all())

    def peer(self, name: str, factory: Factory) -> Contender:
        output = factory.folder / f"{name}.csv"
        files = (factory.inputs / self.layout.file_name, factory.inputs.parent / "customers/customers.csv", output)
        if name == "GNU sort":
            run = process("bash", "bench/peers/tables_with_gnu_sort.sh", *files)
        else:
            tool, _, engine = name.partition(" ")
            setting = str(self.peer_megabytes or engine.replace(" ", "-"))
            run = process(
                sys.executable, "-I", f"bench/peers/tables_with_{tool.lower()}.py", self.query, *files, setting
            )
        return Contender(name, run, output, partial(self.answer, output))

    def by_flow(self, factory: Factory) -> Contender:
        flags = ["--memory", f"{self.memory_megabytes}MB"] if self.memory_megabytes else []
        output = factory.outputs / "result.csv"
        for stream in ("input", "customers", "output"):
            factory.define_dataset(stream, "DelimitedText", quoteChar='"', escapeChar='"', firstRowAsHeader=True)
        return Contender("millrace", factory.define_flow(self.script(), flags), output, partial(self.answer, output))

    def set_up(self, folder: Path, size: int, copies: int) -> Race:
        factory = Factory(folder / "factory")
        input_bytes = place_one_file(self.layout, size, copies, factory.inputs)
        write_customers(factory.inputs.parent / "customers/customers.csv")
        peers = [self.peer(name, factory) for name in self.peers]
        if self.is_presorted:
            peers[0].run()
            (factory.folder / f"{self.peers[0]}.csv").replace(factory.inputs / self.layout.file_name)
        return Race(
            self.by_flow(factory), peers, partial(self.answer, factory.folder / f"{self.peers[0]}.csv"), input_bytes
        )

    def job(self, name: str, target: float | None, size_factor: float = 4 / 3) -> Job:
        limit = self.memory_megabytes and self.memory_megabytes * MEGABYTE * 3 // 2
        return Job(
            name, target, self.set_up, checks_memory_growth=False, peak_limit_bytes=limit, size_factor=size_factor
        )
