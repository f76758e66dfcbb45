"""Files of one format to a flat table in another. Types come from a sample."""

import sys
from collections.abc import Iterator

import duckdb
from duckdb.sqltypes import DuckDBPyType


def leaves(path: list[str], kind: DuckDBPyType) -> Iterator[str]:
    if kind.id != "struct":
        yield '"{}" AS "{}"'.format('"."'.join(path), ".".join(path))
        return
    for name, inner in kind.children:
        if isinstance(inner, DuckDBPyType):
            yield from leaves([*path, name], inner)


source, target = sys.argv[1:]
# Otherwise an object with over 200 keys becomes one map.
reader = f"read_json('{source}', map_inference_threshold=-1)" if ".jsonl" in source else f"'{source}'"
rows = duckdb.sql(f"FROM {reader}")
rows = rows.select(
    ", ".join(leaf for name, kind in zip(rows.columns, rows.types, strict=True) for leaf in leaves([name], kind))
)
duckdb.sql(f"COPY rows TO '{target}'")
