"""Input past a limit, which must be refused by name within a second, under `--memory 300MB`."""

import json
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from bench.race import MEGABYTE, MILLRACE, Contender, Job, Race, RaceError, run_process

Arguments = list[str | Path]


def converting(name: str, text: Callable[[], str], output: str = "out.csv") -> Callable[[Path], Arguments]:
    def prepare(folder: Path) -> Arguments:
        (folder / name).write_text(text())
        return ["convert", folder / name, "-o", folder / output, "--memory", "300MB"]

    return prepare


def evaluating(*arguments: str) -> Callable[[Path], Arguments]:
    return lambda _folder: ["eval", *arguments]


def entities() -> str:
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    return f'<!DOCTYPE a [<!ENTITY e0 "text">{levels}]><a>&e9;</a>'


def huge() -> str:
    return "x" * 300 * MEGABYTE


# How each starts millrace, and a word of its message.
CASES: dict[str, tuple[Callable[[Path], Arguments], str]] = {
    "xml-nesting": (converting("a.xml", lambda: "<a>" * 10_000_000), "256"),
    "json-nesting": (converting("a.json", lambda: "[" * 10_000_000 + "]" * 10_000_000), "256"),
    "entities": (converting("a.xml", entities), "entit"),
    "xml-paths": (converting("a.xml", lambda: f"<a>{''.join(f'<b{n}/>' for n in range(2_000_000))}</a>"), "paths"),
    "json-paths": (converting("a.json", lambda: json.dumps({f"k{n}": 1 for n in range(2_000_000)})), "paths"),
    "xml-value": (converting("a.xml", lambda: f"<a><b>{huge()}</b></a>"), "MB"),
    "json-value": (converting("a.json", lambda: f'[{{"b": "{huge()}"}}]'), "MB"),
    "csv-value": (converting("a.csv", lambda: f'b\n"{huge()}"\n'), "MB"),
    "workbook-rows": (converting("a.csv", lambda: "b\n" + "1\n" * 2_000_000, "out.xlsx"), "rows"),
    "expression-nesting": (evaluating("(" * 50_000 + "1" + ")" * 50_000), "256"),
    "expression-chain": (evaluating("1" + "+1" * 50_000), "000"),
    "pipeline-nesting": (evaluating("--pipeline", "@" + "not(" * 20_000 + "true" + ")" * 20_000), "nest"),
    "backtracking": (evaluating(f"regexMatch('{'a' * 60}!', `^(a|aa)+$`)"), "steps"),
    "array-items": (evaluating("size(mapLoop(2000000000, #index))"), "items"),
    "edit-distance": (evaluating("levenshtein(lpad('', 200000, 'a'), lpad('', 200000, 'b'))"), "long"),
}


def race(name: str, folder: Path, _size: int, _copies: int) -> Race:
    prepare, word = CASES[name]
    command: Arguments = [MILLRACE, *prepare(folder)]

    def answer() -> pl.LazyFrame:
        message = subprocess.run(command, capture_output=True, text=True, check=False).stderr
        if word not in message:
            raise RaceError(f"the message does not name the limit: {message[:500]}")
        return pl.LazyFrame({"word": [word]})

    ours = Contender("millrace", partial(run_process, command, status=1), None, answer)
    return Race(ours, [], partial(pl.LazyFrame, {"word": [word]}), 0, allowed_seconds=1)


JOBS = [Job(f"refuse/{name}", 1, partial(race, name), False, 450 * MEGABYTE) for name in CASES]
