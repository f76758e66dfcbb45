"""Flows that millrace runs on Spark, beside the same work in plain Spark. Both are warm, and have all cores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.inputs import Layout, place_one_file
from bench.jobs import xml_to_parquet
from bench.jobs.sort_rows import SORT, with_few_keys
from bench.peers import spark
from bench.race import MEGABYTE, Contender, Job, Race
from bench.tables import SALES, TableJob, sale_columns, write_customers
from bench.values import Values
from bench.warm_python import WarmPython
from bench.xml_shapes import SHAPES, Shape

# Some 110 MB of them, which neither tool broadcasts.
MANY_CUSTOMERS = 3_500_000
JOIN = TableJob("join", "input, customers join(customer == key) ~> result")
GROUP = TableJob("group", "input aggregate(groupBy(customer, month), total = sum(qty), n = count()) ~> result")
# A task may take 512 MB.
TASK_LIMIT_BYTES = 768 * MEGABYTE


def on_spark(contender: Contender, factory: Factory) -> Contender:
    return replace(contender, run=partial(WarmPython("warm_spark", factory.folder).ask, "run"))


def xml_job(shape: Shape) -> Job:
    def by_flow(shape: Shape, factory: Factory, folder: Path) -> Contender:
        return on_spark(xml_to_parquet.by_flow(shape, factory, folder), factory)

    job = xml_to_parquet.job("on-spark", shape, 5, by_flow, xml_to_parquet.by_spark)
    return replace(job, checks_memory_growth=True)


def with_many_customers(values: Values) -> dict[str, pl.Series]:
    return {**sale_columns(values), "customer": values.integers(1, MANY_CUSTOMERS)}


def with_one_busy_customer(values: Values) -> dict[str, pl.Series]:
    columns = with_many_customers(values)
    is_busy = pl.lit(values.integers(1, 100).cast(pl.Int64)) <= 90
    busy = pl.select(pl.when(is_busy).then(pl.lit("7")).otherwise(columns["customer"].cast(pl.String)))
    return {**columns, "customer": busy.to_series()}


def table_job(name: str, table: TableJob, target: float | None, layout: Layout = SALES) -> Job:
    def set_up(folder: Path, size: int, copies: int) -> Race:
        factory = Factory(folder / "factory")
        input_bytes = place_one_file(layout, size, copies, factory.inputs)
        customers = factory.inputs.parent / "customers/customers.csv"
        write_customers(customers, MANY_CUSTOMERS if table is JOIN else 1)
        parts = folder / "spark"
        run = partial(spark.run_table_query, table.query, factory.inputs, customers, parts)
        answer: Callable[[], pl.LazyFrame] = partial(table.answer, parts / "part-*.csv")
        ours = on_spark(table.by_flow(factory), factory)
        return Race(ours, [Contender("Spark", run, parts, answer)], answer, input_bytes)

    # Copies of the rows make no more groups.
    return Job(f"on-spark/{name}", target, set_up, table is not GROUP, TASK_LIMIT_BYTES, 4 / 3)


JOBS = [
    *map(xml_job, SHAPES),
    table_job("sort", SORT, 2),
    table_job("skewed-sort", SORT, 2, replace(SALES, columns=with_few_keys)),
    table_job("join", JOIN, 2, replace(SALES, columns=with_many_customers)),
    table_job("skewed-join", JOIN, None, replace(SALES, columns=with_one_busy_customer)),
    table_job("group", GROUP, None),
]
