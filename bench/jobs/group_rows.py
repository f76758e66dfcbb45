"""Joins, groups and windows, from one CSV file to another."""

from bench.tables import TableJob

STEPS = {
    "join-group": "input, customers join(customer == key) ~> joined\n"
    "joined aggregate(groupBy(region, month), total = sum(qty), n = count()) ~> result",
    "many-groups": "input aggregate(groupBy(customer, day), total = sum(qty), n = count()) ~> result",
    "window": "input window(over(customer), asc(day, true), asc(id, true), place = rowNumber(), running = sum(qty))"
    " ~> result",
    "pivot": "input pivot(groupBy(customer), pivotBy(month), {} = sum(qty)) ~> result",
    "distinct": "input aggregate(groupBy(city, day, month)) ~> result",
    "self-join": "input select(mapColumn(other = id, text = note)) ~> notes\n"
    "input, notes join(customer + 1000000 == other) ~> result",
    "collect": "input aggregate(groupBy(customer), head = first(note), notes = size(collect(note))) ~> result",
}


def tenfold(query: str) -> TableJob:
    return TableJob(query, STEPS[query], peers=("Polars",), memory_megabytes=100)


JOBS = [
    TableJob("join-group", STEPS["join-group"]).job("table/join-group", 1.2),
    *(
        TableJob(query, STEPS[query]).job(f"table/{query}", 1)
        for query in ("many-groups", "window", "pivot", "distinct")
    ),
    *(
        tenfold(query).job(f"tenfold/{query}", None, 10 / 3)
        for query in ("self-join", "collect", "many-groups", "window")
    ),
]
