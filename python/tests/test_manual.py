"""Runs the commands that the manual shows, page by page, and compares what it says they print."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest

import millrace

ROOT = Path(__file__).parents[2]
# These build or install, reach a server, or are one. The tests of those parts run their like.
NOT_RUN = re.compile(r"^(\./dev|sudo|micromamba|pip|cmake|/opt/)|://|millrace serve")
# What the manual supposes that its reader has.
READERS_FILES = {
    "statement.xml": "<statement><entry>1</entry><entry>2</entry></statement>",
    "statements/a.xml": "<statement><entry>1</entry><entry>2</entry></statement>",
    "in/a.xml": "<report><sales><sale id='1'/></sales></report>",
    "orders.json": '[{"id": 1, "lines": [{"item": "tea"}]}]',
    "people.csv": "id,country\n1,JP\n",
    "changes.csv": "id,country,age\n1,JP,30\n",
    "tables.sql": "CREATE TABLE dbo.orders (id int)",
}
LOAD_ORDERS = """parameters{day as string ('2024-01-01')}
source(output(UserId as string)) ~> input
input derive(day = $day) ~> flat
flat sink() ~> output"""


def commands_of(page):
    """Each command, with what it prints if the page shows that."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        joined = block.replace("\\\n", "")
        if kind == "console":
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", joined, re.MULTILINE)
        else:
            yield from ((command, None) for command in ([joined] if "<<" in joined else joined.splitlines()))


def runnable(page):
    return [(command, shown) for command, shown in commands_of(page) if not NOT_RUN.search(command)]


def steady(text):
    """Without times, run ids, and the padding of tables."""
    return re.sub(r"\d+\.\d+ s\b|[0-9a-f-]{36}|-{3,}| +", "", text)


def matches(shown, printed):
    pattern = "".join("(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in steady(shown).splitlines())
    return re.fullmatch(pattern, steady(printed))


def make_readers_files(folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name, text in READERS_FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    (folder / "cells.csv").write_text("a,b\n,\n,total\n,5\n")
    millrace.convert(folder / "cells.csv", folder / "report.xlsx", sheet="Sales")
    duckdb.connect(folder / "shop.duckdb").execute("CREATE TABLE orders AS SELECT 1 AS id").close()


def make_readers_factory(folder):
    shutil.copytree(ROOT / "examples/split-rows", folder)
    shutil.copy(ROOT / "examples/sorter/linkedService/warehouse.json", folder / "linkedService")
    settings = json.loads((folder / "dataflow/colors.json").read_text())["properties"]["typeProperties"]
    settings["sources"][0]["name"], settings["sinks"][0]["name"] = "input", "output"
    settings |= {"transformations": [], "scriptLines": LOAD_ORDERS.splitlines()}
    flow = {"name": "load_orders", "properties": {"type": "MappingDataFlow", "typeProperties": settings}}
    (folder / "dataflow/load_orders.json").write_text(json.dumps(flow))


def shell(command, folder):
    """What it prints, its status, and the folder that it ends in."""
    script = f"{{ {command}\n}} 2>&1; status=$?; pwd >&2; exit $status"
    ended = subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, text=True, timeout=60)
    return ended.stdout, ended.returncode, ended.stderr.strip()


@pytest.mark.parametrize(
    "page",
    [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if runnable(page)],
    ids=lambda p: p.name,
)
def test_the_commands_do_as_shown(page, tmp_path):
    folder = tmp_path / "clone"
    make_readers_files(folder)
    if "millrace init" not in page.read_text():
        make_readers_factory(folder / "my-factory")
    for command, shown in runnable(page):
        printed, status, folder = shell(command, folder)
        assert status == (1 if shown and shown.startswith("FAILED") else 0), f"{command}\n{printed}"
        assert shown is None or matches(shown, printed), f"{command}\n{printed}"
