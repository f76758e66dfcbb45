import sys

import polars as pl

query, sales_file, customers_file, output, engine = sys.argv[1:]
sales = pl.scan_csv(sales_file, schema_overrides={"day": pl.Date})
qty, note = pl.col("qty"), pl.col("note")
totals = {"total": qty.sum(), "n": pl.len()}

if query == "sort":
    result = sales.sort("city", "day", "id", descending=[False, True, False])
elif query == "join-group":
    joined = sales.join(pl.scan_csv(customers_file), left_on="customer", right_on="key")
    result = joined.group_by("region", "month").agg(**totals)
elif query == "many-groups":
    result = sales.group_by("customer", "day").agg(**totals)
elif query == "window":
    result = sales.with_columns(
        place=pl.col("id").cum_count().over("customer", order_by=["day", "id"]),
        running=qty.cum_sum().over("customer", order_by=["day", "id"]),
    )
elif query == "pivot":
    cells = sales.group_by("customer", "month").agg(qty.sum()).collect(engine="in-memory" if engine else "streaming")
    result = cells.pivot("month", index="customer", sort_columns=True).lazy()
elif query == "distinct":
    result = sales.select("city", "day", "month").unique()
elif query == "self-join":
    notes = sales.select(other="id", text="note")
    result = sales.join(notes, left_on=pl.col("customer") + 1_000_000, right_on="other", coalesce=False)
else:
    result = sales.group_by("customer").agg(head=note.first(), notes=note.len())

if engine:
    result.collect(engine="in-memory").write_csv(output)
else:
    result.sink_csv(output)
