import sys

import duckdb

duckdb.read_csv(sys.argv[1]).order("city, born DESC, id").write_csv(sys.argv[2])
