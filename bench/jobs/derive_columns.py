"""A filter and ten derived columns, from one CSV file to another."""

from functools import partial
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.inputs import Layout, place_one_file
from bench.jobs.split_rows import by_flow, by_peer, read_rows
from bench.race import Job, Race
from bench.values import Values

SCRIPT = """\
source(output(
          id as long,
          customer as string,
          email as string,
          ordered as timestamp,
          quantity as integer,
          price as decimal(10,2),
          status as string,
          note as string
     ),
     allowSchemaDrift: true,
     wildcardPaths:['/input/*.csv']) ~> input
input filter(status != 'cancelled' && quantity > 0) ~> live
live derive(customer = upper(trim(customer)),
          domain = split(email, '@')[2],
          day = toDate(ordered),
          year = year(ordered),
          period = toString(ordered, 'yyyy-MM'),
          total = price * quantity,
          size = case(quantity < 5, 'small', quantity < 15, 'medium', 'large'),
          reference = concat(left(status, 2), '-', lpad(toString(id), 10, '0')),
          note = replace(iifNull(note, 'none'), ' ', '_'),
          urgent = in(['new', 'held'], status) && price > 500) ~> derived
derived sink(allowSchemaDrift: true,
     partitionFileNames:['derived.csv'],
     partitionBy('hash', 1)) ~> output
"""


def order_columns(values: Values) -> dict[str, pl.Series]:
    return {
        "id": values.serials(),
        "customer": values.words(2, 2) + values.choices(["", "", " "]),
        "email": values.words(1, 1) + "@" + values.words(1, 1) + ".example",
        "ordered": values.times("%F %T"),
        "quantity": values.integers(0, 20),
        "price": values.decimals(1, 999, 2),
        "status": values.choices(["new", "paid", "shipped", "held", "cancelled"]),
        "note": values.sometimes(0.6, values.words(1, 6)),
    }


HEADER = "id,customer,email,ordered,quantity,price,status,note\n"
RECORD = "{id},{customer},{email},{ordered},{quantity},{price},{status},{note}\n"
ORDERS = Layout("orders.csv", HEADER, RECORD, "", order_columns)


def derive(folder: Path, size: int, copies: int) -> Race:
    factory = Factory(folder / "factory")
    input_bytes = place_one_file(ORDERS, size, copies, factory.inputs)
    peers = [by_peer("derive", name, factory.inputs / ORDERS.file_name, folder) for name in ("Polars", "DuckDB")]
    return Race(by_flow(factory, SCRIPT, "derived.csv"), peers, partial(read_rows, folder / "Polars.csv"), input_bytes)


JOBS = [Job("derive", 2, derive)]
