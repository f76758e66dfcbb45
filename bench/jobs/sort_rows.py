"""One CSV file to another, sorted on a text, a date and a number."""

from dataclasses import replace

import polars as pl

from bench.tables import EVERY_PEER, SALES, TableJob, sale_columns
from bench.values import Values

STEPS = "input sort(asc(city, true), desc(day, true), asc(id, true)) ~> result"
SORT = TableJob("sort", STEPS, peers=(*EVERY_PEER, "GNU sort"), is_ordered=True)


def with_few_keys(values: Values) -> dict[str, pl.Series]:
    cities = values.choices(["north", "south", "east", "west"])
    return {**sale_columns(values), "city": cities, "day": values.choices(["2024-01-01", "2024-01-02"])}


def with_long_prefixes(values: Values) -> dict[str, pl.Series]:
    return {**sale_columns(values), "city": "/warehouse/sales/region/europe/country/store/" + values.words(1, 1)}


JOBS = [
    SORT.job("sort/random", 2),
    replace(SORT, is_presorted=True).job("sort/presorted", 2),
    replace(SORT, layout=replace(SALES, columns=with_few_keys)).job("sort/few-keys", 2),
    replace(SORT, layout=replace(SALES, columns=with_long_prefixes)).job("sort/long-prefixes", 2),
    replace(SORT, peers=("DuckDB",), memory_megabytes=200, peer_megabytes=200).job("sort/200MB", 2),
    replace(SORT, peers=("DuckDB",), memory_megabytes=100).job("tenfold/sort", None, 10 / 3),
]
