import os
from collections.abc import Iterable, Mapping
from typing import Protocol, Unpack

from millrace import _jobs
from millrace._options import (
    CheckOptions,
    ConvertOptions,
    Path,
    PreviewOptions,
    ReadOptions,
    RunOptions,
    Texts,
    command_line,
)
from millrace._results import CheckedResource, Findings, Preview, Report
from millrace._stream import Stream
from millrace.spark import Spark, lent


class ArrowStream(Protocol):
    """A data frame of Polars or pandas, a relation of DuckDB, a table or reader of pyarrow, or one of our own."""

    def __arrow_c_stream__(self) -> object: ...


def paths_in(inputs: Path | Iterable[Path]) -> list[Path]:
    return [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)


def convert(
    inputs: Path | Iterable[Path], output: Path, *, spark: Spark | None = None, **options: Unpack[ConvertOptions]
) -> Report:
    """Turns nested or flat files into one table, in the format that the extension of `output` names."""
    with lent(spark) as flags:
        arguments = command_line(["convert", "--output", output, *flags], paths_in(inputs), options, ConvertOptions)
        return _jobs.report_of(_jobs.start(arguments))


def read(inputs: Path | Iterable[Path], **options: Unpack[ReadOptions]) -> Stream:
    """Gives the table that `convert` would write to Parquet, as an Arrow stream: `polars.DataFrame(read("a.xml"))`."""
    paths = paths_in(inputs)
    arguments = command_line(["convert", "--output", "-", "--to", "parquet"], paths, options, ReadOptions)
    return Stream(arguments, can_read_again="-" not in map(str, paths))


def run(
    factory: Path,
    name: str = "",
    *,
    sources: Mapping[str, ArrowStream] | None = None,
    sinks: Texts = (),
    spark: Spark | None = None,
    **options: Unpack[RunOptions],
) -> Report:
    """Runs a pipeline or a data flow.

    A flow reads `sources` in place of the sources of those names. The `sinks` that are named write nothing, and their
    rows are in the report's `tables`.
    """
    taken = [sinks] if isinstance(sinks, str) else sinks
    with lent(spark) as flags:
        arguments = command_line(["run", *flags], [factory, name] if name else [factory], options, RunOptions)
        return _jobs.report_of(_jobs.start(arguments, factory=factory, flow=name, sources=sources, sinks=taken))


def preview(
    factory: Path, flow: str, *, sources: Mapping[str, ArrowStream] | None = None, **options: Unpack[PreviewOptions]
) -> Preview:
    """Gives the first `rows` rows `at` one step of a flow, and writes nothing."""
    arguments = command_line(["preview"], [factory, flow], options, PreviewOptions)
    report = _jobs.report_of(_jobs.start(arguments, factory=factory, flow=flow, sources=sources))
    return Preview(report.tables.pop(""), report.details["has_more"], report)


def check(factory: Path, **options: Unpack[CheckOptions]) -> Findings:
    """Finds the errors in a factory's definitions, without data."""
    found = _jobs.finish(_jobs.start(command_line(["check"], [factory], options, CheckOptions)))
    return Findings([CheckedResource.from_json(each) for each in found["resources"]])
