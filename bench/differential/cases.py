"""Pairs of expressions that should agree."""

from dataclasses import dataclass
from itertools import product


@dataclass(frozen=True)
class Case:
    flow: str
    spark: str
    # The relative error allowed between two mathematics libraries.
    tolerance: float = 0


def same(*expressions: str) -> list[Case]:
    return [Case(each, each) for each in expressions]


def casts() -> list[Case]:
    types = {"toByte": "byte", "toShort": "short", "toInteger": "int", "toLong": "long", "toFloat": "float"}
    types |= {"toDouble": "double", "toBoolean": "boolean", "toString": "string"}
    sources = ["number_text", "tiny", "i", "big", "x", "f", "money", "wide", "whole"]
    cases = [
        Case(f"{to}({value})", f"cast({value} as {kind})") for (to, kind), value in product(types.items(), sources)
    ]
    for (precision, scale), value in product([(10, 2), (38, 10), (4, 0)], sources):
        cases.append(
            Case(f"toDecimal({value}, {precision}, {scale})", f"cast({value} as decimal({precision}, {scale}))")
        )
    for pattern, value in product(
        ["#,##0.00", "0.###", "000", "#.#%", "0.00E0", "##0.##E0", "$#;(#)", ".00"], ["x", "i", "money"]
    ):
        cases.append(Case(f"toString({value}, '{pattern}')", f"format_number({value}, '{pattern}')"))
    return cases


def arithmetic() -> list[Case]:
    pairs = "i j,tiny tiny,i big,x y,i f,money rate,money i,money 3,wide wide,wide money,money x"
    operands = [pair.split() for pair in pairs.split(",")]
    cases = same(
        *(f"{a} {operator} {b}" for (a, b), operator in product(operands, ["+", "-", "*", "/", "%", "<", "==", ">="]))
    )
    cases += same(*(f"{name}({a}, {b})" for (a, b), name in product(operands, ["pmod", "greatest"])))
    cases += same(*(f"{name}({value})" for name, value in product(["abs", "ceil", "floor", "-"], ["i", "x", "money"])))
    # Spark fails on the remainder of these two.
    cases += same(*(f"whole {operator} wide" for operator in "+-*/<"))
    cases += same("i & big", "i | j", "tiny ^ i", "factorial(n)", "sqrt(x)", "degrees(x)", "radians(x)", "isNan(x)")
    for call in ["log(x)", "log10(x)", "cbrt(x)", "sin(x)", "atan2(x, y)", "power(x, n)", "tanh(x)", "acos(x)"]:
        cases.append(Case(call, call, tolerance=1e-14))
    for places, value in product([0, 2, -1], ["x", "rate"]):
        cases.append(Case(f"round({value}, {places})", f"double(round({value}, {places}))"))
        cases.append(Case(f"round({value}, {places}, 7)", f"double(bround({value}, {places}))"))
    return cases


def dates() -> list[Case]:
    cases = same("year(t)", "month(day)", "dayOfMonth(t)", "dayOfWeek(day)", "dayOfYear(day)", "weekOfYear(day)")
    cases += same("hour(t)", "minute(t)", "second(t)", "t > day")
    cases += [
        Case("toDate(time_text)", "cast(time_text as date)"),
        Case("toTimestamp(time_text)", "date_trunc('millisecond', cast(time_text as timestamp))"),
        Case("toString(t)", "string(t)"),
        Case("toString(day)", "string(day)"),
        Case("toDate(t)", "date(t)"),
        Case("toLong(t)", "bigint(t)"),
        Case("addDays(day, n)", "date_add(day, n)"),
        Case("day - toDate(t)", "datediff(day, date(t))"),
        Case("addMonths(day, n)", "add_months(day, n)"),
        Case("lastDayOfMonth(day)", "last_day(day)"),
        Case("monthsBetween(t, u)", "months_between(t, u)"),
        Case("monthsBetween(day, t, false)", "months_between(day, t, false)"),
    ]
    for zone in ["PST", "Asia/Tokyo", "EST", "GMT+05:30", "Australia/Lord_Howe"]:
        cases.append(Case(f"fromUTC(t, '{zone}')", f"from_utc_timestamp(t, '{zone}')"))
        cases.append(Case(f"toUTC(t, '{zone}')", f"to_utc_timestamp(t, '{zone}')"))
    for pattern in [
        "yyyy-MM-dd HH:mm:ss.SSS",
        "d/M/yy h:m:s a",
        "EEE EEEE MMM MMMM G",
        "YYYY w W F u D",
        "k K S Z XXX z",
        "yyyy年M月d日",
    ]:
        cases.append(Case(f"toString(t, '{pattern}')", f"date_format(t, '{pattern}')"))
    for pattern in [
        "dd/MM/yyyy",
        "d/M/yy HH:mm",
        "yyyyMMdd",
        "d MMM yyyy h:mm a",
        "EEE, dd MMM yyyy HH:mm:ss Z",
        "yyyy年M月d日",
    ]:
        cases.append(Case(f"toTimestamp(patterned, '{pattern}')", f"to_timestamp(patterned, '{pattern}')"))
    return cases


def texts() -> list[Case]:
    cases = same("length(s)", "upper(s)", "lower(s)", "reverse(s)", "ascii(s)", "char(i)", "soundex(s)", "s < other")
    cases += same(
        "left(s, n)", "right(s, n)", "substring(s, n)", "substring(s, n, m)", "instr(s, part)", "instr(s, '河')"
    )
    cases += same("lpad(s, n, other)", "rpad(s, n, other)", "replace(s, part, other)", "translate(s, other, part)")
    cases += same("concat(s, part, other)", "startsWith(s, part)", "endsWith(s, part)", "levenshtein(s, other)")
    cases += same("like(s, '%a_%')", "like(s, '_%童')", "coalesce(s, part)", "locate(part, s, n)", "initCap(s)")
    cases += same("trim(s)", "ltrim(s)", "rtrim(s)")
    cases += [
        Case("trim(s, other)", "btrim(s, other)"),
        Case("concatWS(part, s, other)", "concat_ws(part, s, other)"),
        Case("substringIndex(s, part, n)", "substring_index(s, part, n)"),
        Case("split(s, '、')", "split(s, '、')"),
        Case("split(s, '  ')", "split(s, '  ')"),
        Case("toBase64(other)", "base64(other)"),
        Case("hex(encode(s, 'UTF-16'))", "lower(hex(encode(s, 'UTF-16')))"),
        Case("unhex(number_text)", "unhex(number_text)"),
        Case("md5(s)", "md5(coalesce(s, ''))"),
        Case("sha2(384, s)", "sha2(coalesce(s, ''), 384)"),
        Case("crc32(s)", "crc32(coalesce(s, ''))"),
    ]
    for regex in [
        r"(\w+)",
        r"(\s|,)*",
        r"(\p{IsKatakana}+)",
        r"([^\p{Alnum}&&[^河]])",
        r"(?i)(a.)$",
        r"(?<=\d)(\p{L})",
        r"(\u3000|\p{Punct})",
    ]:
        cases.append(Case(f"regexMatch(s, `{regex}`)", f"rlike(s, r'{regex}')"))
        cases.append(Case(f"regexExtract(s, `{regex}`)", f"regexp_extract(s, r'{regex}')"))
        cases.append(Case(f"regexReplace(s, `{regex}`, '<$1>')", f"regexp_replace(s, r'{regex}', '<$1>')"))
        cases.append(Case(f"regexSplit(s, `{regex}`)", f"split(s, r'{regex}')"))
    return cases


CASES = casts() + arithmetic() + dates() + texts()

# For each expression, Spark SQL that is true on the rows where it may differ. docs/expressions.md gives the reasons.
KNOWN_DIFFERENCES = {
    **{f"to{kind}(number_text)": "number_text = '.'" for kind in ["Byte", "Short", "Integer", "Long"]},
    "toString(f)": "abs(f) >= 1e7",
    "toString(x, '#.#%')": "abs(x) >= 1e15",
    "toString(x, '##0.##E0')": "x % 5 = 0",
    "toString(x, '0.00E0')": "x % 5 = 0",
    "toString(wide)": "abs(double(wide)) < 1e-6",
    "addMonths(day, n)": "day = last_day(day)",
    "isNan(x)": "isnull(x)",
    "locate(part, s, n)": "isnull(n)",
    "initCap(s)": "s rlike '[\t\u3000İß]'",
    **{f"{name}(s)": "contains(s, '\t')" for name in ["trim", "ltrim", "rtrim"]},
    r"regexReplace(s, `(\s|,)*`, '<$1>')": "contains(s, '😀')",
    r"regexSplit(s, `(\s|,)*`)": "contains(s, '😀')",
}
