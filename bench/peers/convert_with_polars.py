"""Files of one format to a flat table in another. Types come from the first thousand rows."""

import sys

import polars as pl

source, target = sys.argv[1:]
if ".csv" in source:
    rows = pl.scan_csv(source, infer_schema_length=1000, try_parse_dates=True)
elif ".jsonl" in source:
    rows = pl.scan_ndjson(source, infer_schema_length=1000)
else:
    rows = pl.scan_parquet(source)
while structs := [name for name, kind in rows.collect_schema().items() if kind == pl.Struct]:
    rows = rows.unnest(structs, separator=".")
if target.endswith(".csv"):
    rows.sink_csv(target)
elif target.endswith(".jsonl"):
    rows.sink_ndjson(target)
else:
    rows.sink_parquet(target, compression="snappy")
