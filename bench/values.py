"""Columns of made-up values that look like real ones."""

from collections.abc import Sequence

import numpy as np
import polars as pl


class Values:
    """Each method gives `count` values. Each seed gives other values, and its own range of serial numbers."""

    SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo zu an er in on st th".split()  # noqa: SIM905
    _spelling = np.random.default_rng(0).choice(SYLLABLES, (20_000, 4))
    # Short words come first, and are drawn most.
    VOCABULARY = pl.Series(["".join(word[: len(str(rank))]) for rank, word in enumerate(_spelling)])

    def __init__(self, seed: int, count: int) -> None:
        self.random = np.random.default_rng(seed)
        self.first_serial = 1_000_000 + seed * count
        self.count = count

    def serials(self) -> pl.Series:
        return pl.int_range(self.first_serial, self.first_serial + self.count, eager=True)

    def integers(self, low: int, high: int) -> pl.Series:
        return pl.Series(self.random.integers(low, high, self.count, endpoint=True))

    def decimals(self, low: int, high: int, digits: int) -> pl.Series:
        fraction = self.integers(0, 10**digits - 1).cast(pl.String).str.zfill(digits)
        return self.integers(low, high).cast(pl.String) + "." + fraction

    def times(self, pattern: str) -> pl.Series:
        return (self.integers(1_700_000_000, 1_760_000_000) * 1000).cast(pl.Datetime("ms")).dt.strftime(pattern)

    def choices(self, options: Sequence[str]) -> pl.Series:
        return pl.Series(options).gather(self.integers(0, len(options) - 1))

    def joined(self, items: pl.Series, fewest: int, most: int, separator: str) -> pl.Series:
        """`items` holds `most` values for each row, of which some are used."""
        lists = pl.lit(items.reshape((self.count, most)).arr.to_list())
        return pl.select(lists.list.head(pl.lit(self.integers(fewest, most))).list.join(separator)).to_series()

    def lists(self, options: Sequence[str], most: int, separator: str) -> pl.Series:
        items = pl.Series(options).gather(self.random.integers(0, len(options), self.count * most))
        return self.joined(items, 1, most, separator)

    def words(self, fewest: int, most: int) -> pl.Series:
        """With the uneven frequencies of prose."""
        ranks = (len(self.VOCABULARY) ** self.random.random(self.count * most)).astype(int) - 1
        return self.joined(self.VOCABULARY.gather(ranks), fewest, most, " ")

    def sometimes(self, share: float, text: pl.Series) -> pl.Series:
        """`text` in that share of the rows, and nothing in the rest."""
        return text.set(pl.Series(self.random.random(self.count) >= share), "")
