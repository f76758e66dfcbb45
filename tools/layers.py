"""Checks that a folder under src/ includes only those above it in the table of docs/architecture.md."""

import re
from pathlib import Path

TABLE = Path("docs/architecture.md")
TABLE_ROW = re.compile(r"^\| `(\w+)` \|", re.MULTILINE)
FOLDER_INCLUDE = re.compile(r'\s*#\s*include\s+"([^"/]+)/')


def faults_in(source: Path, layers: list[str]) -> list[str]:
    folder = source.parts[1]
    if folder not in layers:
        return [f"{source}: error: {TABLE} does not list the folder `{folder}`"]
    allowed = layers[: layers.index(folder) + 1]
    return [
        f"{source}:{number}: error: `{include[1]}` is not above `{folder}` in {TABLE}"
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (include := FOLDER_INCLUDE.match(line)) and include[1] not in allowed
    ]


def passes(files: list[Path]) -> bool:
    layers = TABLE_ROW.findall(TABLE.read_text())
    faults = [fault for file in files if file.is_relative_to("src") for fault in faults_in(file, layers)]
    for fault in faults:
        print(fault)
    return not faults
