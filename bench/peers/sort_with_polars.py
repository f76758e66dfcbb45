import sys

import polars as pl

people = pl.scan_csv(sys.argv[1], schema_overrides={"born": pl.Date})
people.sort("city", "born", "id", descending=[False, True, False]).sink_csv(sys.argv[2])
