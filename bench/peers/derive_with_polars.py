import sys

import polars as pl
from polars import col, lit

types = {"id": pl.Int64(), "ordered": pl.Datetime("us"), "quantity": pl.Int32(), "price": pl.Decimal(10, 2)}
orders = pl.scan_csv(sys.argv[1], schema_overrides=types)
quantity, status = col("quantity"), col("status")
orders.filter((status != "cancelled") & (quantity > 0)).with_columns(
    customer=col("customer").str.strip_chars().str.to_uppercase(),
    domain=col("email").str.split("@").list.get(1, null_on_oob=True),
    day=col("ordered").dt.date(),
    year=col("ordered").dt.year(),
    period=col("ordered").dt.strftime("%Y-%m"),
    total=col("price") * quantity,
    size=pl.when(quantity < 5).then(lit("small")).when(quantity < 15).then(lit("medium")).otherwise(lit("large")),
    reference=pl.concat_str(status.str.head(2), lit("-"), col("id").cast(pl.String).str.pad_start(10, "0")),
    note=col("note").fill_null("none").str.replace_all(" ", "_", literal=True),
    urgent=status.is_in(["new", "held"]) & (col("price") > 500),
).sink_csv(sys.argv[2], datetime_format="%F %T")
