import json
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(tmp_path):
    """Copies an example, so that a run leaves the checkout as it is."""
    return lambda name: Path(shutil.copytree(EXAMPLES / name, tmp_path / name))


@pytest.fixture
def flow(tmp_path):
    """Makes a factory whose one data flow, `flow`, has this script and no datasets."""

    def define(script):
        folder = tmp_path / "factory/dataflow"
        folder.mkdir(parents=True, exist_ok=True)
        properties = {"type": "MappingDataFlow", "typeProperties": {"script": textwrap.dedent(script)}}
        (folder / "flow.json").write_text(json.dumps({"name": "flow", "properties": properties}))
        return folder.parent

    return define


@pytest.fixture(scope="session")
def orders(tmp_path_factory):
    """200,000 records, which are some twenty batches."""
    path = tmp_path_factory.mktemp("orders") / "orders.xml"
    record = '<order id="{0}"><note>the order that has the number {0}</note><amount>{0}.50</amount></order>\n'
    path.write_text(f"<orders>{''.join(map(record.format, range(200_000)))}</orders>")
    return path


@pytest.fixture
def python():
    """Runs code in an interpreter of its own, which must exit cleanly, and gives what it prints."""

    def run(code, *arguments, **options):
        command = [sys.executable, "-c", textwrap.dedent(code), *arguments]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
        assert (ended.returncode, ended.stderr) == (0, "")
        return ended.stdout.strip()

    return run
