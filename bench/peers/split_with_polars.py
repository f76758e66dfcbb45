import sys

import polars as pl

users = pl.scan_csv(sys.argv[1], infer_schema=False)
users.with_columns(pl.col("FavoriteColor").str.split(",")).explode("FavoriteColor").sink_csv(sys.argv[2])
