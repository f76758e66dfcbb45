"""Tables in the shapes that real files have, and how each is saved."""

import gzip
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from bench.jobs.formats import orders
from bench.values import Values

KANA = dict(zip("abcdefghijklmnopqrstuvwxz ", "あ美市田えふ語本い時京りまのお品急らすとうば話社ず、", strict=True))


def wide(seed: int, count: int) -> pl.DataFrame:
    values = Values(seed, count)
    kinds = [lambda: values.integers(0, 99_999), lambda: values.words(1, 1), lambda: values.integers(0, 9)]
    return pl.DataFrame({f"column_{number}": kinds[number % 3]() for number in range(1000)})


def sparse(seed: int, count: int) -> pl.DataFrame:
    """One cell in twenty has a value."""
    values = Values(seed, count)
    kinds = [lambda: values.integers(0, 99_999), lambda: values.words(1, 1)]
    columns = {
        f"column_{number}": kinds[number % 2]().set(pl.Series(values.random.random(count) > 0.05), None)
        for number in range(100)
    }
    return pl.DataFrame({"id": values.serials(), **columns})


def long_text(seed: int, count: int) -> pl.DataFrame:
    values = Values(seed, count)
    text = values.words(100, 400) + ', "' + values.words(3, 9) + '"\n' + values.words(100, 400)
    return pl.DataFrame({"id": values.serials(), "title": values.words(2, 6), "text": text})


def japanese(seed: int, count: int) -> pl.DataFrame:
    return orders(seed, count).with_columns(pl.col(pl.String).str.replace_many(KANA))


def nested(seed: int, count: int) -> pl.DataFrame:
    return orders(seed, count).select(
        "id",
        buyer=pl.struct("customer", address=pl.struct("city", "note")),
        sale=pl.struct("status", "day", "quantity", "price", "weight"),
    )


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    while structs := table.select(pl.selectors.struct()).columns:
        table = table.unnest(structs, separator=".")
    return table


@dataclass(frozen=True)
class Shape:
    rows: Callable[[int, int], pl.DataFrame] = orders
    is_all_quoted: bool = False
    is_compressed: bool = False
    files: int = 1

    def table(self, size: int) -> pl.DataFrame:
        """About `size` bytes as CSV."""
        sample = flattened(self.rows(0, 200))
        return self.rows(0, size * sample.height // len(sample.write_csv().encode()))

    def save(self, table: pl.DataFrame, extension: str, folder: Path) -> str:
        """Gives the pattern that names the files."""
        folder.mkdir()
        ends = np.linspace(0, table.height, self.files + 1).astype(int)
        for number in range(self.files):
            self.save_file(table[ends[number] : ends[number + 1]], folder / f"{number:05}.{extension}")
        return f"{folder}/*.{extension}{'.gz' if self.is_compressed else ''}"

    def save_file(self, table: pl.DataFrame, file: Path) -> None:
        if file.suffix == ".csv":
            table.write_csv(file, quote_style="always" if self.is_all_quoted else "necessary")
        elif file.suffix == ".jsonl":
            table.write_ndjson(file)
        else:
            table.write_parquet(file, compression="snappy")
        if self.is_compressed:
            with file.open("rb") as plain, gzip.open(f"{file}.gz", "wb", compresslevel=1) as packed:
                shutil.copyfileobj(plain, packed)
            file.unlink()


SHAPES = {
    "plain": Shape(),
    "wide": Shape(wide),
    "sparse": Shape(sparse),
    "long-text": Shape(long_text),
    "japanese": Shape(japanese),
    "quoted": Shape(is_all_quoted=True),
    "gzip": Shape(is_compressed=True),
    "tiny-files": Shape(files=5000),
    "structs": Shape(nested),
}
