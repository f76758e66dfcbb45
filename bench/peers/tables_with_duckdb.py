import sys

import duckdb

query, sales_file, customers_file, output, megabytes = sys.argv[1:]
QUERIES = {
    "sort": "FROM sales ORDER BY city, day DESC, id",
    "join-group": "SELECT region, month, sum(qty) total, count(*) n FROM sales JOIN customers ON customer = key"
    " GROUP BY ALL",
    "many-groups": "SELECT customer, day, sum(qty) total, count(*) n FROM sales GROUP BY ALL",
    "window": "SELECT *, row_number() OVER w place, sum(qty) OVER w running FROM sales"
    " WINDOW w AS (PARTITION BY customer ORDER BY day, id ROWS UNBOUNDED PRECEDING)",
    "pivot": "PIVOT sales ON month USING sum(qty) GROUP BY customer",
    "distinct": "SELECT DISTINCT city, day, month FROM sales",
}

if megabytes:
    duckdb.execute("SET memory_limit = ?", [f"{megabytes}MB"])
    duckdb.execute("SET temp_directory = ?", [f"{output}.spill"])
sales = duckdb.read_csv(sales_file)
if "customers" in QUERIES[query]:
    customers = duckdb.read_csv(customers_file)
duckdb.sql(QUERIES[query]).write_csv(output)
