import sys

import duckdb

QUERY = """
SELECT * REPLACE (upper(trim(customer)) AS customer, replace(coalesce(note, 'none'), ' ', '_') AS note),
  split_part(email, '@', 2) AS domain,
  ordered::DATE AS day,
  year(ordered) AS year,
  strftime(ordered, '%Y-%m') AS period,
  price * quantity AS total,
  CASE WHEN quantity < 5 THEN 'small' WHEN quantity < 15 THEN 'medium' ELSE 'large' END AS size,
  left(status, 2) || '-' || lpad(id::VARCHAR, 10, '0') AS reference,
  status IN ('new', 'held') AND price > 500 AS urgent
FROM orders WHERE status <> 'cancelled' AND quantity > 0
"""

orders = duckdb.read_csv(sys.argv[1], dtype={"ordered": "TIMESTAMP", "quantity": "INTEGER", "price": "DECIMAL(10,2)"})
orders.query("orders", QUERY).write_csv(sys.argv[2])
