"""Writes a factory of one flow, which reads the files in one folder and writes one file."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.race import MILLRACE, process


@dataclass(frozen=True)
class Factory:
    """Each source has the name of its dataset, and the sink is `output`."""

    folder: Path

    @property
    def inputs(self) -> Path:
        return self.folder / "data/lake/files/input"

    @property
    def outputs(self) -> Path:
        return self.folder / "data/lake/files/output"

    def define(self, kind: str, name: str, properties: dict[str, object]) -> None:
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        (self.folder / kind / f"{name}.json").write_text(json.dumps({"name": name, "properties": properties}, indent=2))

    def define_dataset(self, stream: str, file_type: str, **options: object) -> None:
        location = {"type": "AzureBlobFSLocation", "fileSystem": "files", "folderPath": stream}
        properties: dict[str, object] = {
            "type": file_type,
            "linkedServiceName": {"referenceName": "lake", "type": "LinkedServiceReference"},
            "typeProperties": {"location": location, **options},
        }
        self.define("dataset", stream, properties)

    def define_flow(self, script: str, flags: Sequence[str] = ()) -> Callable[[], int]:
        """Returns what runs it."""
        store = {"url": "https://lake.example.invalid"}
        self.define("linkedService", "lake", {"type": "AzureBlobFS", "typeProperties": store})
        streams = [
            {"name": file.stem, "dataset": {"referenceName": file.stem, "type": "DatasetReference"}}
            for file in sorted(self.folder.glob("dataset/*.json"))
        ]
        flow = {
            "sources": [stream for stream in streams if stream["name"] != "output"],
            "sinks": [stream for stream in streams if stream["name"] == "output"],
            "scriptLines": script.splitlines(),
        }
        self.define("dataflow", "flow", {"type": "MappingDataFlow", "typeProperties": flow})
        return process(MILLRACE, "run", self.folder, "flow", *flags)
