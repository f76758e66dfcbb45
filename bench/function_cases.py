"""The row-wise functions that published flows call most, each as millrace, DuckDB and Polars write it."""

from dataclasses import dataclass

import polars as pl
from polars import col, lit, when

from bench.values import Values

COLORS = ["red", "green", "blue", "white", "black", "yellow", "orange", "purple", "turquoise", "light grey"]


@dataclass(frozen=True)
class Case:
    flow: str
    duckdb: str
    # None where Polars has no such function.
    polars: pl.Expr | None

    @property
    def function(self) -> str:
        return self.flow.partition("(")[0]


def columns(values: Values) -> pl.DataFrame:
    """One value in twenty is null."""
    name = values.words(1, 3).str.to_titlecase()
    price = values.decimals(0, 999, 3)
    table = {
        "name": name,
        "padded": values.choices(["", " ", "  "]) + name + values.choices(["", " "]),
        "color": values.choices(COLORS),
        "colors": values.lists(COLORS, 4, ","),
        "tags": values.lists(COLORS, 4, ",").str.split(","),
        "code": "ORD-" + values.integers(1, 999_999).cast(pl.String) + "-" + values.choices(["EU", "US", "JP"]),
        "quantity": values.integers(0, 99_999).cast(pl.Int32),
        "stock": values.integers(0, 99_999).cast(pl.Int32),
        "price": price.cast(pl.Float64),
        "paid": values.integers(0, 1) == 1,
        "day": values.times("%F").str.to_date(),
        "bytes": name.cast(pl.Binary),
        "quantity_text": values.integers(0, 99_999).cast(pl.String),
        "serial_text": values.integers(0, 10**12).cast(pl.String),
        "price_text": price,
        "paid_text": values.choices(["true", "false"]),
        "day_text": values.times("%d/%m/%Y"),
        "time_text": values.times("%F %T"),
        "hex_text": name.str.encode("hex"),
    }
    return pl.select(when(values.integers(0, 19) > 0).then(column).alias(key) for key, column in table.items())


name, color, tags, quantity, stock = col("name"), col("color"), col("tags"), col("quantity"), col("stock")

CASES = [
    Case("isNull(name)", "name IS NULL", name.is_null()),
    Case("toString(quantity)", "quantity::VARCHAR", quantity.cast(pl.String)),
    Case(
        "toInteger(quantity_text)",
        "try_cast(quantity_text AS INTEGER)",
        col("quantity_text").cast(pl.Int32, strict=False),
    ),
    Case(
        "iif(quantity > 50000, quantity, stock)",
        "if(quantity > 50000, quantity, stock)",
        when(quantity > 50000).then(quantity).otherwise(stock),
    ),
    Case("concat(name, '-', color)", "name || '-' || color", pl.concat_str(name, lit("-"), color)),
    Case("replace(name, ' ', '_')", "replace(name, ' ', '_')", name.str.replace_all(" ", "_", literal=True)),
    Case("not(paid)", "NOT paid", ~col("paid")),
    Case(
        "toDate(day_text, 'dd/MM/yyyy')",
        "try_strptime(day_text, '%d/%m/%Y')::DATE",
        col("day_text").str.to_date("%d/%m/%Y", strict=False),
    ),
    Case(
        "toTimestamp(time_text)",
        "try_cast(time_text AS TIMESTAMP)",
        col("time_text").str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False, cache=False),
    ),
    Case(
        "case(quantity < 20000, 'low', quantity < 70000, 'middle', 'high')",
        "CASE WHEN quantity < 20000 THEN 'low' WHEN quantity < 70000 THEN 'middle' ELSE 'high' END",
        when(quantity < 20000).then(lit("low")).when(quantity < 70000).then(lit("middle")).otherwise(lit("high")),
    ),
    Case("lower(name)", "lower(name)", name.str.to_lowercase()),
    Case("array(name, color)", "[name, color]", pl.concat_list(name, color)),
    Case("toFloat(price_text)", "try_cast(price_text AS FLOAT)", col("price_text").cast(pl.Float32, strict=False)),
    Case("startsWith(color, 'bl')", "starts_with(color, 'bl')", color.str.starts_with("bl")),
    Case(
        "concatWS('|', name, color, code)",
        "concat_ws('|', name, color, code)",
        pl.concat_str(name, color, col("code"), separator="|", ignore_nulls=True),
    ),
    Case(
        "in(['red', 'blue', 'orange'], color)",
        "color IN ('red', 'blue', 'orange')",
        color.is_in(["red", "blue", "orange"]),
    ),
    Case("split(colors, ',')", "string_split(colors, ',')", col("colors").str.split(",")),
    Case("toLong(serial_text)", "try_cast(serial_text AS BIGINT)", col("serial_text").cast(pl.Int64, strict=False)),
    Case("substring(name, 3, 5)", "substring(name, 3, 5)", name.str.slice(2, 5)),
    Case("upper(name)", "upper(name)", name.str.to_uppercase()),
    Case("sha2(256, name)", "sha256(coalesce(name, ''))", None),
    Case("regexExtract(code, `-(\\d+)-`)", "regexp_extract(code, '-(\\d+)-', 1)", col("code").str.extract(r"-(\d+)-")),
    Case("encode(name)", "encode(name)", name.cast(pl.Binary)),
    Case("hex(bytes)", "lower(hex(bytes))", col("bytes").bin.encode("hex")),
    Case("decode(bytes)", "decode(bytes)", col("bytes").cast(pl.String)),
    Case("unhex(hex_text)", "unhex(hex_text)", col("hex_text").str.decode("hex", strict=False)),
    Case(
        "toDecimal(price_text, 10, 3)",
        "try_cast(price_text AS DECIMAL(10, 3))",
        col("price_text").cast(pl.Decimal(10, 3), strict=False),
    ),
    Case("toBoolean(paid_text)", "try_cast(paid_text AS BOOLEAN)", None),
    Case("round(price)", "round(price)", col("price").round(mode="half_away_from_zero")),
    Case("toDouble(price_text)", "try_cast(price_text AS DOUBLE)", col("price_text").cast(pl.Float64, strict=False)),
    Case("keyValues(['name', 'color'], [name, color])", "map(['name', 'color'], [name, color])", None),
    Case("iifNull(name, 'unknown')", "coalesce(name, 'unknown')", name.fill_null("unknown")),
    Case("equals(color, 'green')", "color = 'green'", color == "green"),
    Case("left(name, 3)", "left(name, 3)", name.str.head(3)),
    Case("year(day)", "year(day)", col("day").dt.year()),
    Case(
        "isFloat(price_text)",
        "try_cast(price_text AS FLOAT) IS NOT NULL",
        col("price_text").cast(pl.Float32, strict=False).is_not_null(),
    ),
    Case("trim(padded)", "trim(padded)", col("padded").str.strip_chars()),
    Case("contains(tags, #item == 'red')", "list_contains(tags, 'red')", tags.list.contains("red")),
    Case("flatten([tags, tags])", "if(tags IS NULL, NULL, flatten([tags, tags]))", pl.concat_list(tags, tags)),
    Case("toBinary(name)", "encode(name)", name.cast(pl.Binary)),
    Case("ceil(price)", "ceil(price)::BIGINT", col("price").ceil().cast(pl.Int64)),
    Case(
        "instr(name, 'a')",
        "instr(name, 'a')",
        when(name.is_not_null()).then((name.str.find("a", literal=True) + 1).fill_null(0)),
    ),
    Case("length(name)", "length(name)", name.str.len_chars()),
    Case("month(day)", "month(day)", col("day").dt.month()),
    Case("right(name, 3)", "right(name, 3)", name.str.tail(3)),
    Case("lpad(quantity_text, 8, '0')", "lpad(quantity_text, 8, '0')", col("quantity_text").str.pad_start(8, "0")),
]
