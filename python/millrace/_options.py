"""Keyword options are the program's flags, which the program itself reads. Here they only get types and a spelling."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Literal, TypedDict

type Path = str | os.PathLike[str]
type Texts = str | Sequence[str]


class SharedOptions(TypedDict, total=False):
    threads: int
    memory: int | str
    skip_bad_files: bool


class ReadOptions(SharedOptions, total=False):
    record: str
    unroll: Texts
    split: Mapping[str, str]
    cross: bool
    drop: Texts
    type: Mapping[str, str]
    sort: str
    distinct: bool
    file_column: str
    save_schema: Path
    schema: Path
    from_: str
    encoding: str
    null: Texts
    delimiter: str
    skip_lines: int
    skip_footer: int
    no_header: bool
    sheet: str | int
    range: str
    as_of: str | int | date
    query: str


class ConvertOptions(ReadOptions, total=False):
    tables: bool
    save_flow: Path
    table: str
    mode: Literal["append", "replace", "upsert"]
    key: Texts
    to: str
    compression: str
    merge_schema: bool
    output_encoding: str
    bom: bool
    partition_by: Texts


class FactoryOptions(SharedOptions, total=False):
    data: Path
    connect: Mapping[str, Path]
    profile: str
    globals: Mapping[str, object]


class FlowOptions(FactoryOptions, total=False):
    parameters: Mapping[str, object]
    mocks: Path


class PreviewOptions(FlowOptions, total=False):
    at: str
    rows: int


class RunOptions(FlowOptions, total=False):
    factory_name: str
    now: str | date
    skip_waits: bool
    params: Path
    resume: str
    as_trigger: str
    event: str
    fresh: bool


class CheckOptions(FactoryOptions, total=False):
    execute: bool
    connections: bool


class CaseOptions(SharedOptions, total=False):
    only: str
    update: bool
    data: Path
    globals: Mapping[str, object]
    mocks: Path


RENAMED = {"from_": "from", "globals": "global", "parameters": "parameter"}


def flag_of(name: str) -> str:
    return "--" + RENAMED.get(name, name).replace("_", "-")


def text_of(value: object) -> str:
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=text_of)
    return str(value)


def words_of(flag: str, value: object) -> Iterator[str]:
    if value is True:
        yield flag
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if item is not None:
                yield from (flag, f"{key}={text_of(item)}")
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        for item in value:
            yield from (flag, text_of(item))
    elif value is not None and value is not False:
        yield from (flag, text_of(value))


def command_line(
    command: Sequence[Path], operands: Iterable[Path], options: Mapping[str, object], known: type
) -> list[bytes]:
    if unknown := options.keys() - known.__annotations__:
        raise TypeError(f"unexpected option {min(unknown)!r}; the options are {', '.join(known.__annotations__)}")
    flags = [word for name, value in options.items() for word in words_of(flag_of(name), value)]
    words = [os.fsencode(word) for word in [*command, *flags, "--", *operands]]
    if any(b"\0" in word for word in words):
        raise ValueError("embedded null byte")
    return words
