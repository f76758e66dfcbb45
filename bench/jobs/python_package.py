"""XML into Polars by `millrace.read`, beside the command line and beside `pandas.read_xml`."""

import dataclasses
from functools import partial
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.inputs import place_one_file
from bench.jobs.xml_to_parquet import Entrant, by_convert, converted_name, job, read_table
from bench.race import Contender, Job, Race, process
from bench.warm_python import WarmPython, command_for
from bench.xml_shapes import ATTRIBUTES, SHAPES, TEXT, Field, Shape


def pandas_name(field: Field) -> str:
    return field.path.removeprefix("@")


def by_frame(library: str, shape: Shape, factory: Factory, folder: Path) -> Contender:
    output = folder / f"{library}.parquet"
    dates = [pandas_name(field) for field in shape.fields if field.type in ("date", "timestamp")]
    reader = WarmPython("frame_reader", library, next(factory.inputs.iterdir()), output, *dates)

    def answer() -> pl.LazyFrame:
        reader.ask("save")
        table = read_table(shape, output, converted_name if library == "polars" else pandas_name)
        return table.cast({field.column: pl.Date for field in shape.fields if field.type == "date"}).collect().lazy()

    name = "millrace.read" if library == "polars" else "pandas.read_xml"
    return Contender(name, partial(reader.ask, "read"), answer=answer, tidy=partial(reader.ask, "drop"))


def frame_job(family: str, shape: Shape, target: float, theirs: Entrant, size_factor: float) -> Job:
    timed = job(family, shape, target, partial(by_frame, "polars"), theirs)
    return dataclasses.replace(timed, checks_memory_growth=False, peak_limit_bytes=None, size_factor=size_factor)


def set_up_batches(folder: Path, size: int, copies: int) -> Race:
    factory = Factory(folder / "factory")
    input_bytes = place_one_file(ATTRIBUTES.layout, size, copies, factory.inputs)
    output = folder / "ids.csv"
    run = process(*command_for("frame_reader"), "batches", next(factory.inputs.iterdir()), output)
    ours = Contender("millrace.read", run, output, lambda: pl.scan_csv(output, has_header=False, new_columns=["id"]))
    peer = by_convert(ATTRIBUTES, factory, folder)
    whole = peer.answer
    assert whole
    return Race(ours, [dataclasses.replace(peer, answer=None)], lambda: whole().select("id"), input_bytes)


JOBS = [
    *(frame_job("polars", shape, 1, by_convert, 1) for shape in SHAPES),
    # pandas reads only flat records, and needs many times their size in memory.
    *(frame_job("pandas", shape, 20, partial(by_frame, "pandas"), 1 / 3) for shape in (ATTRIBUTES, TEXT)),
    Job("polars/batches", None, set_up_batches),
]
