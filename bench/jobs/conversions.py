"""One table format to another, by `convert` with no flags, in many shapes."""

import sys
from functools import partial
from pathlib import Path

import polars as pl

from bench.race import MILLRACE, Contender, Job, Race, process
from bench.table_shapes import SHAPES, Shape, flattened

EVERY_FORMAT = ["plain", "wide", "sparse", "long-text", "japanese", "tiny-files"]
PAIRS = {
    ("csv", "parquet"): [*EVERY_FORMAT, "quoted", "gzip"],
    ("parquet", "csv"): [*EVERY_FORMAT, "structs"],
    ("jsonl", "csv"): [*EVERY_FORMAT, "structs", "gzip"],
    ("csv", "csv"): ["plain"],
    ("csv", "jsonl"): ["plain"],
    ("jsonl", "parquet"): ["plain"],
    ("parquet", "jsonl"): ["plain"],
    ("parquet", "parquet"): ["plain"],
}


def read_as(schema: pl.Schema, file: Path) -> pl.LazyFrame:
    """Tools differ in the types that they find, so each answer is brought to those of the table."""
    if file.suffix == ".csv":
        return pl.scan_csv(file, schema_overrides=schema).select(schema.names())
    rows = pl.scan_ndjson(file) if file.suffix == ".jsonl" else pl.scan_parquet(file)
    # Through text, a decimal becomes the nearest double.
    return rows.with_columns(pl.selectors.decimal().cast(pl.String)).cast(dict(schema))


def conversion(source: str, target: str, shape: Shape, folder: Path, size: int, _copies: int) -> Race:
    table = shape.table(size)
    files = shape.save(table, source, folder / "in")
    flat = flattened(table)

    def contender(name: str, *command: str | Path) -> Contender:
        output = folder / f"{name}.{target}"
        return Contender(name, process(*command, output), output, partial(read_as, flat.schema, output))

    peers = [
        contender(name, sys.executable, "-I", f"bench/peers/convert_with_{name.lower()}.py", files)
        for name in ("DuckDB", "Polars")
    ]
    input_bytes = sum(file.stat().st_size for file in (folder / "in").iterdir())
    return Race(contender("millrace", MILLRACE, "convert", files, "-o"), peers, flat.lazy, input_bytes)


JOBS = [
    Job(
        f"{source}-{target}/{shape}",
        1,
        partial(conversion, source, target, SHAPES[shape]),
        checks_memory_growth=False,
        size_factor=0.1 if shape in {"tiny-files", "sparse"} else 0.5,
    )
    for (source, target), shapes in PAIRS.items()
    for shape in shapes
]
