"""Seeded rows, in which values at the edges of each type meet random ones."""

# ruff: noqa: SIM905
# As lists, these values would take a line each.

import datetime
import math
import random
from collections.abc import Callable, Sequence
from decimal import Decimal

import pyarrow as pa

NUMBER_TEXTS = (
    "|0|-0|+7| 12 |\t5\n|007|28.379|.5|5.|.|-|1e3|1E-2|1e|1,000|12a|1d|2F|0x1F|NaN|-Infinity|inf|127|128|-129|32768|"
    "2147483647|2147483648|-2147483648|9223372036854775807|9223372036854775808|99999999.995|0.005|-0.005|1e400|１２|"
    "1 2|--1|true|YES|n|t|0.1234567890123456789|123456789012345678901234567890123456789"
).split("|")
TIME_TEXTS = (
    "|2021|2021-3|2021-3-4|2021-03-04T|2021-03-04 x|2021-02-29|2020-02-29|2021-13-01|2021-00-10|2021/03/04|20210304|"
    " 2021-03-04 |2021-03-04T05:06:07Z|2021-03-04 05:06:07+09:00|2021-03-04 5:6:7.8|2021-03-04 05|2021-03-04 05:06|"
    "2021-03-04 24:00:00|2021-03-04 05:06:60|2021-03-04 05:06:07.123456789|2021-03-04 05:06:07 Asia/Tokyo|21-03-04|"
    "2021-03-04 05:06:07-0330|2021-03-04 05:06:07 UTC|0001-01-01|9999-12-31 23:59:59.999|2021-03-044|2021年3月4日"
).split("|")
PATTERNED_TEXTS = (
    "|4/3/2021|04/03/21|31/04/2021|29/02/2020 23:59|04/03/2021 x|4/ 3/2021|20210304|2021034|20211304|2021年3月4日|"
    "4 Mar 2021 5:06 pm|4 MARCH 2021 12:00 AM|4 Mar 2021 13:06 PM|"
    "Thu, 04 Mar 2021 05:06:07 +0900|Fri, 04 Mar 2021 05:06:07 GMT"
).split("|")
PIECES = [
    *"aAbBzZ019 ,.-_%\t",
    "  ",
    "ab",
    "é",
    "ß",
    "İ",
    "Σ",
    "カワウソ",
    "河童",
    "、",
    "\u3000",
    "ｱ",
    "Ａ",
    "😀",
    "が",
]
DOUBLES = [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, 2.675, 1.005, 0.001, 0.00099, 1e7, 9999999.0, 1e21, 2.0**31, -(2.0**63)]
DOUBLES += [1e-300, 1.7976931348623157e308, math.inf, -math.inf, math.nan]
DAYS = [
    datetime.date(*day)
    for day in [
        (1970, 1, 1),
        (1969, 12, 31),
        (2020, 2, 29),
        (2021, 1, 3),
        (2024, 12, 30),
        (2021, 4, 30),
        (9990, 12, 31),
    ]
]
CLOCK_CHANGES = [datetime.datetime(*time) for time in [(2021, 3, 14, 2, 30), (2021, 11, 7, 1, 30), (2021, 11, 7, 9, 0)]]


class Rows:
    def __init__(self, seed: int, count: int) -> None:
        self.random = random.Random(seed)
        self.count = count

    def column(self, kind: pa.DataType, edges: Sequence[object], draw: Callable[[], object]) -> pa.Array:
        values = [
            self.random.choice([None, *edges]) if self.random.random() < 0.4 else draw() for _ in range(self.count)
        ]
        return pa.array(values, kind)

    def integer(self, limit: int) -> int:
        """Of any number of digits."""
        return self.random.randrange(-limit + 1, limit) >> self.random.randrange(limit.bit_length())

    def integers(self, kind: pa.DataType) -> pa.Array:
        limit = 2 ** (kind.bit_width - 1)
        return self.column(kind, [0, 1, -1, limit - 1, -limit], lambda: self.integer(limit))

    def double(self) -> float:
        return self.integer(10**12) / self.random.choice([1, 8, 100, 1000, 7, 1e9])

    def decimals(self, precision: int, scale: int) -> pa.Array:
        limit = 10**precision
        edges = [Decimal(f"{digits}e-{scale}") for digits in (0, 1, -5, limit - 1, 1 - limit)]
        return self.column(
            pa.decimal128(precision, scale), edges, lambda: Decimal(f"{self.integer(limit - 1)}e-{scale}")
        )

    def time(self) -> datetime.datetime:
        return datetime.datetime(1950, 1, 1) + datetime.timedelta(milliseconds=self.random.randrange(3 * 10**12))

    def texts(self, most_pieces: int) -> pa.Array:
        return self.column(
            pa.string(),
            ["", " ", "a"],
            lambda: "".join(self.random.choices(PIECES, k=self.random.randint(1, most_pieces))),
        )

    def table(self) -> pa.Table:
        patterns = ["%d/%m/%Y", "%d/%m/%Y %H:%M", "%Y%m%d", "%d %b %Y %I:%M %p", "%a, %d %b %Y %H:%M:%S -0800"]
        times = [self.column(pa.timestamp("us", "UTC"), CLOCK_CHANGES, self.time) for _ in range(2)]
        return pa.table(
            {
                "tiny": self.integers(pa.int8()),
                "i": self.integers(pa.int32()),
                "j": self.integers(pa.int32()),
                "big": self.integers(pa.int64()),
                "n": self.column(pa.int32(), [0], lambda: self.random.randint(-6, 12)),
                "m": self.column(pa.int32(), [0], lambda: self.random.randint(-6, 12)),
                "x": self.column(pa.float64(), DOUBLES, self.double),
                "y": self.column(pa.float64(), DOUBLES, self.double),
                "f": self.column(pa.float32(), DOUBLES, self.double),
                "money": self.decimals(10, 2),
                "rate": self.decimals(7, 5),
                "wide": self.decimals(38, 18),
                "whole": self.decimals(38, 0),
                "day": self.column(pa.date32(), DAYS, lambda: self.time().date()),
                "t": times[0],
                "u": times[1],
                "s": self.texts(14),
                "part": self.texts(1),
                "other": self.texts(3),
                "number_text": self.column(pa.string(), NUMBER_TEXTS, lambda: str(self.double())),
                "time_text": self.column(pa.string(), TIME_TEXTS, lambda: self.time().isoformat(" ", "milliseconds")),
                "patterned": self.column(
                    pa.string(), PATTERNED_TEXTS, lambda: self.time().strftime(self.random.choice(patterns))
                ),
            }
        )
