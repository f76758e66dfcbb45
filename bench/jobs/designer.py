"""The designer in Chromium: from a key to the new preview, and sixty frames of moving about."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from itertools import pairwise
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.inputs import Layout, place_one_file
from bench.jobs.split_rows import USERS, user_columns
from bench.race import Contender, Job, Race, RaceError
from bench.served import Served
from bench.xml_shapes import ATTRIBUTES

CHROMIUM = os.environ.get("MILLRACE_CHROMIUM") or shutil.which("chromium")
GIGABYTE_FACTOR = 1000 / 300
FIRST_ID = "1000000"
# The page changes the number.
LAST_STEP = "rows derive(id = id + '#0') ~> last"
USERS_JSON = Layout(
    "users.json", '{"users": [\n', '{"id": "{id}", "name": "{name}"},\n', '{"id": ""}]}\n', user_columns
)


class Designer:
    """A server, and a browser that shows its flow."""

    def __init__(self, factory: Factory) -> None:
        self.processes = ExitStack()
        server = self.processes.enter_context(closing(Served(factory.folder)))
        command = ["node", "--no-warnings", "web/bench/gestures.ts", server.url, str(CHROMIUM)]
        pipe = subprocess.PIPE
        self.browser = self.processes.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))

    def ask(self, gesture: str) -> str:
        print(gesture, file=self.browser.stdin, flush=True)
        if not (self.browser.stdout and (line := self.browser.stdout.readline())):
            raise RaceError(f"the browser ended at `{gesture}`")
        return line.strip()

    def do(self, gesture: str) -> None:
        self.ask(gesture)

    def first_cell(self) -> pl.LazyFrame:
        return pl.LazyFrame({"id": [self.ask("first cell")]})


def csv_source(factory: Factory, size: int) -> tuple[str, int]:
    factory.define_dataset("input", "DelimitedText", firstRowAsHeader=True)
    script = """source(output(UserId as string, UserName as string, FavoriteColor as string)) ~> input
        input select(mapColumn(id = UserId, UserName, FavoriteColor)) ~> rows"""
    return script, place_one_file(USERS, size, 1, factory.inputs)


def xml_source(factory: Factory, size: int) -> tuple[str, int]:
    """With no projection."""
    factory.define_dataset("input", "Xml")
    script = """source(allowSchemaDrift: true) ~> input
        input derive(item = unfold(byPath('readings.reading'))) ~> items
        items select(mapColumn(id = item.{@id}, city = item.{@city}, time = item.{@time})) ~> rows"""
    return script, place_one_file(ATTRIBUTES.layout, size, 1, factory.inputs)


def json_source(factory: Factory, size: int) -> tuple[str, int]:
    factory.define_dataset("input", "Json")
    script = """source(output(users as (id as string, name as string)[])) ~> input
        input foldDown(unroll(users), mapColumn(id = users.id, name = users.name)) ~> rows"""
    return script, place_one_file(USERS_JSON, size, 1, factory.inputs)


def many_steps(factory: Factory, size: int) -> tuple[str, int]:
    script, input_bytes = csv_source(factory, size)
    names = [f"step{number}" for number in range(97)] + ["rows"]
    steps = [f"{before} derive(UserName = reverse(UserName)) ~> {name}" for before, name in pairwise(names)]
    return "\n".join([script.replace("~> rows", "~> step0"), *steps]), input_bytes


def many_columns(factory: Factory, _size: int) -> tuple[str, int]:
    factory.define_dataset("input", "DelimitedText", firstRowAsHeader=True)
    names = ["id"] + [f"column{number}" for number in range(999)]
    ids = pl.int_range(int(FIRST_ID), int(FIRST_ID) + 5000)
    factory.inputs.mkdir(parents=True)
    pl.select((ids + number).alias(name) for number, name in enumerate(names)).write_csv(factory.inputs / "wide.csv")
    script = f"source(output({', '.join(f'{name} as string' for name in names)})) ~> input\ninput select() ~> rows"
    return script, (factory.inputs / "wide.csv").stat().st_size


def many_leaves(factory: Factory, _size: int) -> tuple[str, int]:
    factory.define_dataset("input", "Json")
    leaves = {f"leaf{number}": "text" for number in range(27)}
    groups = {f"group{number}": leaves for number in range(37)}
    factory.inputs.mkdir(parents=True)
    input_bytes = (factory.inputs / "deep.json").write_text(json.dumps({"id": FIRST_ID} | groups))
    struct = ", ".join(f"{leaf} as string" for leaf in leaves)
    columns = ", ".join(f"{group} as ({struct})" for group in groups)
    return f"source(output(id as string, {columns})) ~> input\ninput select() ~> rows", input_bytes


FlowMaker = Callable[[Factory, int], tuple[str, int]]


def race(make_flow: FlowMaker, gesture: str, folder: Path, size: int, _copies: int) -> Race:
    factory = Factory(folder / "factory")
    script, input_bytes = make_flow(factory, size)
    factory.define_flow(f"{script}\n{LAST_STEP}")
    designer = Designer(factory)
    is_edit = gesture == "edit"
    # The tree is that of the step before the last.
    preparation, ending = ("map all leaves", "") if gesture == "browse" else ("prepare", "#1" if is_edit else "#0")
    ours = Contender(
        "millrace", partial(designer.do, gesture), None, designer.first_cell, partial(designer.do, preparation)
    )
    expected = partial(pl.LazyFrame, {"id": [FIRST_ID + ending]})
    return Race(ours, [], expected, input_bytes, allowed_seconds=0.2 if is_edit else 2, end=designer.processes.close)


def job(name: str, make_flow: FlowMaker, gesture: str = "edit") -> Job:
    set_up = partial(race, make_flow, gesture)
    return Job(f"designer/{name}", 1, set_up, checks_memory_growth=False, size_factor=GIGABYTE_FACTOR)


JOBS = [
    job("csv", csv_source),
    job("xml", xml_source),
    job("json", json_source),
    job("100-steps", many_steps),
    job("1000-columns", many_columns),
    job("pan-100-steps", many_steps, "pan"),
    job("scroll-1000-columns", many_columns, "scroll"),
    job("scroll-1000-leaves", many_leaves, "browse"),
]
if not CHROMIUM:
    JOBS = []
