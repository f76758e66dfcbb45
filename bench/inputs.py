"""Seeded input files, generated once and kept outside the repository."""

import hashlib
import inspect
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from bench.values import Values

CACHE = Path(os.environ["MILLRACE_CACHE"]) / "bench-files"
PARTS = 400


@dataclass(frozen=True)
class Layout:
    """A text file of `head`, many records and `tail`. `columns` fills each `{name}` of `record`."""

    file_name: str
    head: str
    record: str
    tail: str
    columns: Callable[[Values], dict[str, pl.Series]]

    def records(self, seed: int, count: int) -> bytes:
        pieces = re.split(r"\{(\w+)\}", self.record)
        parts = [pl.col(piece) if index % 2 else pl.lit(piece) for index, piece in enumerate(pieces)]
        table = pl.DataFrame(self.columns(Values(seed, count)))
        return str(table.select(pl.concat_str(parts).str.join("")).item()).encode()


def generate(layout: Layout, size: int, folder: Path) -> None:
    sample = 2000
    count = int(size / PARTS / (len(layout.records(0, sample)) / sample)) + 1
    for part in range(PARTS):
        content = layout.head.encode() + layout.records(part, count) + layout.tail.encode()
        (folder / f"{part:03}-{layout.file_name}").write_bytes(content)


def cached_parts(layout: Layout, size: int) -> list[Path]:
    recipe = [layout.head, layout.record, layout.tail, inspect.getsource(layout.columns), inspect.getsource(Values)]
    folder = CACHE / f"{layout.file_name}-{size}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=CACHE) as unfinished:
            generate(layout, size, Path(unfinished))
            shutil.move(unfinished, folder)
    return sorted(folder.iterdir())


def place_many_files(layout: Layout, size: int, copies: int, folder: Path) -> int:
    """Puts 400 files in `folder` for each copy, and returns their size."""
    folder.mkdir(parents=True)
    parts = cached_parts(layout, size)
    for copy in range(copies):
        for part in parts:
            (folder / f"{copy}-{part.name}").hardlink_to(part)
    return copies * sum(part.stat().st_size for part in parts)


def place_one_file(layout: Layout, size: int, copies: int, folder: Path) -> int:
    """Puts the records of those files in one file in `folder`, and returns its size."""
    folder.mkdir(parents=True)
    head, tail = layout.head.encode(), layout.tail.encode()
    with (folder / layout.file_name).open("wb") as file:
        file.write(head)
        for part in cached_parts(layout, size) * copies:
            file.write(part.read_bytes().removeprefix(head).removesuffix(tail))
        file.write(tail)
        return file.tell()
