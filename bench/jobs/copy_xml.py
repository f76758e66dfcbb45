"""XML to Parquet by a Copy, beside the flow that does the same."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.factory import Factory
from bench.jobs.xml_to_parquet import by_flow, job, mapped_name, read_table
from bench.race import MILLRACE, Contender, process
from bench.xml_shapes import SHAPES, Shape

INTERIM_TYPES = {
    "boolean": "Boolean",
    "date": "Date",
    "double": "Double",
    "integer": "Int32",
    "long": "Int64",
    "string": "String",
    "timestamp": "DateTime",
}


def path_text(steps: list[str]) -> str:
    return "".join(f"['{step}']" for step in steps)


def by_copy(shape: Shape, factory: Factory, _folder: Path) -> Contender:
    factory.define_dataset("copied", "Parquet", compressionCodec="snappy")
    mappings = [
        {
            "source": {"path": path_text(field.path.split("/"))},
            "sink": {"name": field.column, "type": INTERIM_TYPES[field.type]},
        }
        for field in shape.fields
    ]
    translator = {"collectionReference": "$" + path_text([shape.root, shape.record]), "mappings": mappings}
    activity = {
        "name": "copy",
        "type": "Copy",
        "inputs": [{"referenceName": "input"}],
        "outputs": [{"referenceName": "copied"}],
        "typeProperties": {"source": {"type": "XmlSource"}, "sink": {"type": "ParquetSink"}, "translator": translator},
    }
    factory.define("pipeline", "copy", {"activities": [activity]})
    output = factory.outputs.with_name("copied")
    run = process(MILLRACE, "run", factory.folder, "copy")
    return Contender("millrace", run, output, partial(read_table, shape, output, mapped_name))


def by_equivalent_flow(shape: Shape, factory: Factory, folder: Path) -> Contender:
    return replace(by_flow(shape, factory, folder), name="the equivalent flow")


# Equal times differ by a few percent from run to run.
JOBS = [job("copy", shape, 0.95, by_copy, by_equivalent_flow) for shape in SHAPES]
