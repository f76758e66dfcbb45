"""Reads XML into a data frame, in the Python package's environment.

With `polars` or `pandas`, it reads at each line `read` of its input, so that its start is no part of the time.
"""

import sys
from pathlib import Path

import polars as pl

import millrace


def serve(library: str, xml: Path, output: Path, dates: list[str]) -> None:
    import pandas as pd

    frame = None
    for line in sys.stdin:
        if line == "read\n":
            frame = pl.DataFrame(millrace.read(xml)) if library == "polars" else pd.read_xml(xml, parse_dates=dates)
        elif line == "save\n":
            pl.DataFrame(frame).write_parquet(output)
        else:
            frame = None
        print("done", flush=True)


def copy_first_column(xml: Path, output: Path) -> None:
    with output.open("wb") as file:
        for batch in millrace.read(xml).batches():
            pl.DataFrame(batch).select(pl.first()).write_csv(file, include_header=False)


if __name__ == "__main__":
    mode, xml_name, output_name, *date_columns = sys.argv[1:]
    if mode == "batches":
        copy_first_column(Path(xml_name), Path(output_name))
    else:
        serve(mode, Path(xml_name), Path(output_name), date_columns)
