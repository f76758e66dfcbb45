"""Data frames as the sources and sinks of flows."""

import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import millrace

COPY = "source(allowSchemaDrift: true) ~> given\ngiven sink(allowSchemaDrift: true) ~> taken"
SELF_JOIN = """
    source(output(id as long, parent as long)) ~> nodes
    nodes select(mapColumn(parentId = id, grandparent = parent)) ~> parents
    nodes, parents join(parent == parentId, joinType: 'inner') ~> joined
    joined aggregate(pairs = count(), total = sum(grandparent)) ~> counted
    counted sink() ~> taken
"""
LONG_TEXT = "text that is too long to lie inside a view, 大阪"
NOON = datetime(2024, 5, 1, 12, 0, 0, 123456, UTC)

TEXTS = ["a", None, LONG_TEXT, ""]
LISTS = [["a", None], None, [LONG_TEXT, "b"], ["c", "d"]]
DECIMALS = [Decimal("1.50"), None, Decimal("-2.25"), Decimal(0)]
COLUMNS = [
    *((kind, TEXTS) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, [b"\xff", None, b"\0" * 20, b""]) for kind in (pa.large_binary(), pa.binary_view())),
    (pa.dictionary(pa.int8(), pa.string()), TEXTS),
    (pa.dictionary(pa.int32(), pa.large_string()), TEXTS),
    *((kind(pa.string_view()), LISTS) for kind in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)),
    (pa.list_(pa.large_string(), 2), LISTS),
    (pa.map_(pa.large_string(), pa.large_string()), [[("k", "v")], None, [], [("a", None), ("b", LONG_TEXT)]]),
    (
        pa.struct({"in": pa.struct({"t": pa.string_view()})}),
        [{"in": {"t": "a"}}, None, {"in": None}, {"in": {"t": None}}],
    ),
    *((kind(9, 2), DECIMALS) for kind in (pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256)),
    (pa.uint64(), [2**64 - 1, None, 0, 1]),
    (pa.float16(), [1.5, None, 0.0, -2.0]),
    (pa.bool_(), [True, None, False, True]),
    (pa.date64(), [date(9999, 12, 31), None, date(1, 1, 1), date(2024, 2, 29)]),
    (pa.time64("ns"), [time(1, 2, 3), None, time(0), time(23)]),
    (pa.timestamp("us", "Asia/Tokyo"), [NOON, None, NOON, NOON + timedelta(1)]),
    (pa.null(), [None] * 4),
]


def through(factory, rows, **options):
    return millrace.run(factory, "flow", sources={"given": rows}, sinks="taken", **options).tables["taken"]


@pytest.mark.parametrize("memory", ["1GB", 1], ids=["held", "spilled"])
@pytest.mark.parametrize(("kind", "values"), COLUMNS, ids=[str(kind) for kind, _ in COLUMNS])
def test_every_value_survives(flow, kind, values, memory):
    given = pa.table({"value": pa.array(values * 5000, kind)}).slice(3)
    taken = pa.table(through(flow(COPY), given, memory=memory))
    taken.validate(full=True)
    assert taken["value"].to_pylist() == (values * 5000)[3:]


def test_numbers_and_text_cross_with_no_copy(flow):
    given = pa.table({"id": [1, 2, 3], "name": ["a", "b", "c"], "large": pa.array(["d", "e", "f"], pa.large_string())})
    taken = pa.table(through(flow(COPY), given))
    for name in given.column_names:
        assert taken[name].chunk(0).buffers()[-1].address == given[name].chunk(0).buffers()[-1].address


def test_polars_gets_its_values_back(flow):
    given = pl.DataFrame(
        {
            "text": TEXTS,
            "category": pl.Series(TEXTS, dtype=pl.Categorical),
            "choice": pl.Series(["b", None, "a", "b"], dtype=pl.Enum(["a", "b"])),
            "lists": LISTS,
            "nested": [{"items": items} for items in LISTS],
            "nanoseconds": pl.Series([1, None, 2**62, -1]).cast(pl.Datetime("ns", "Europe/Oslo")),
            "nothing": [None] * 4,
        }
    )
    assert pl.DataFrame(through(flow(COPY), given)).equals(given.cast({"category": pl.String, "choice": pl.String}))


def test_pandas_gives_and_takes(example):
    given = pd.DataFrame({"UserId": [1, 2], "FavoriteColor": pd.Categorical(["red,blue", "green"])})
    factory = example("split-rows")
    report = millrace.run(factory, "colors", sources={"users": given}, sinks=["out"])
    assert pd.DataFrame.from_arrow(report.tables["out"]).to_numpy().tolist() == [
        ["1", "red"],
        ["1", "blue"],
        ["2", "green"],
    ]
    assert not list(factory.glob("data/**/vertical.csv"))


def test_a_sink_that_is_not_taken_writes(example):
    factory = example("split-rows")
    millrace.run(factory, "colors", sources={"users": pl.DataFrame({"UserId": "9", "FavoriteColor": "teal"})})
    assert pl.read_csv(factory / "data/lake/files/vertical/vertical.csv").rows() == [(9, "teal")]


def test_two_relations_of_one_duckdb_connection_are_both_whole(flow):
    factory = flow("source() ~> left\nsource() ~> right\nleft, right union(byName: true) ~> both\nboth sink() ~> taken")
    with duckdb.connect() as database:
        sources = {name: database.sql("SELECT range AS id FROM range(1500000)") for name in ("left", "right")}
        taken = millrace.run(factory, "flow", sources=sources, sinks="taken").tables["taken"]
        assert database.from_arrow(taken).count("*").fetchall() == [(3_000_000,)]


def test_a_stream_is_read_once_however_often_the_flow_needs_it(flow):
    batches = (pa.record_batch({"id": [number], "parent": [number - 1]}) for number in range(100))
    once = pa.RecordBatchReader.from_batches(pa.schema({"id": pa.int64(), "parent": pa.int64()}), batches)
    taken = millrace.run(flow(SELF_JOIN), "flow", sources={"nodes": once}, sinks="taken").tables["taken"]
    assert pl.DataFrame(taken).rows() == [(99, sum(range(-1, 98)))]


def test_our_own_stream_is_a_source(flow, orders):
    assert len(through(flow(COPY), millrace.read(orders))) == 200_000


def test_expressions_see_a_zoned_time_as_its_instant(flow):
    factory = flow(
        "source(output(at as timestamp)) ~> given\ngiven derive(at = hour(at)) ~> hours\nhours sink() ~> taken"
    )
    assert (
        pl.DataFrame(through(factory, pa.table({"at": pa.array([NOON], pa.timestamp("us", "Asia/Tokyo"))}))).item()
        == 12
    )


def test_types_beyond_the_engine_become_exact_text_or_bytes(flow):
    wide, key = Decimal("1" * 50), uuid.uuid4()
    given = pa.table({"wide": pa.array([wide], pa.decimal256(50, 0)), "key": pa.array([key.bytes], pa.uuid())})
    assert pa.table(through(flow(COPY), given)).to_pylist() == [{"wide": str(wide), "key": key.bytes}]


def test_no_rows_keep_their_columns(flow):
    taken = through(flow(COPY), pl.DataFrame(schema={"name": pl.String}))
    assert (len(taken), taken.columns) == (0, ["name"])


def test_values_that_become_null_are_a_warning(flow):
    factory = flow("source(output(id as integer)) ~> given\ngiven sink() ~> taken")
    with pytest.warns(millrace.DataWarning, match="given.id.*the first is `x`"):
        assert pl.DataFrame(through(factory, pl.DataFrame({"id": ["1", "x"]}))).rows() == [(1,), (None,)]


def test_a_stream_that_fails_fails_the_run(flow):
    def batches():
        yield pa.record_batch({"id": [1]})
        raise ConnectionError("the feed broke")

    with pytest.raises(millrace.Error, match="the feed broke"):
        through(flow(COPY), pa.RecordBatchReader.from_batches(pa.schema({"id": pa.int64()}), batches()))


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        (pa.table({"wait": [timedelta(1)]}), "the column `wait` is a duration"),
        (pa.table([[1], [2]], names=["id", "id"]), "two columns have the same name"),
        (pl.Series([1]), "struct"),
    ],
)
def test_rows_that_no_flow_can_hold_are_refused(flow, rows, complaint):
    with pytest.raises(millrace.Error, match=complaint):
        through(flow(COPY), rows)


def test_a_cache_sink_is_refused(flow):
    with pytest.raises(millrace.Error, match="`taken` is a cache sink"):
        through(flow("source() ~> given\ngiven sink(store: 'cache') ~> taken"), pl.DataFrame({"id": [1]}))


def test_what_is_no_stream_is_refused(flow):
    with pytest.raises(TypeError, match="'given' is a LazyFrame"):
        through(flow(COPY), pl.LazyFrame({"id": [1]}))


@pytest.mark.parametrize(
    ("name", "ends", "complaint"),
    [
        ("colors", {"sinks": "outt"}, "did you mean `out`"),
        ("colors", {"sources": {"user": pl.DataFrame()}}, "did you mean `users`"),
        ("run_colors", {"sinks": "out"}, "`run_colors` is a pipeline"),
    ],
)
def test_a_wrong_name_is_refused_before_anything_is_written(example, name, ends, complaint):
    factory = example("split-rows")
    with pytest.raises(millrace.Error, match=complaint):
        millrace.run(factory, name, **ends)
    assert not list(factory.glob("data/**/vertical.csv"))
