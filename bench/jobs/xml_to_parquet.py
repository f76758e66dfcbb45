"""XML to Parquet, by a flow and by `convert`, beside a program written for each layout and beside Spark."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from bench.factory import Factory
from bench.inputs import Layout, place_many_files, place_one_file
from bench.peers import pugixml, spark
from bench.race import MILLRACE, Contender, Job, Race, process
from bench.xml_shapes import SHAPES, Field, Shape, by_first_step

FORMATS = {"date": " 'yyyy-MM-dd'", "timestamp": r" 'yyyy-MM-dd\'T\'HH:mm:ss'"}

# From the shape, a factory that holds the input, and a folder to write in.
Entrant = Callable[[Shape, Factory, Path], Contender]


def script_name(name: str) -> str:
    return name if name.isalnum() else f"{{{name}}}"


def projection(fields: list[Field]) -> str:
    if not fields[0].path:
        return fields[0].type + FORMATS.get(fields[0].type, "")
    members = (f"{script_name(step)} as {projection(inner)}" for step, inner in by_first_step(fields).items())
    return f"({', '.join(members)})"


def flow_script(shape: Shape) -> str:
    records = f"{script_name(shape.root)}.{script_name(shape.record)}"
    mappings = ",\n          ".join(
        f"{field.column} = {records}.{'.'.join(map(script_name, field.path.split('/')))}" for field in shape.fields
    )
    return f"""\
source(output(
          {script_name(shape.root)} as ({script_name(shape.record)} as {projection(shape.fields)}[])
     ),
     allowSchemaDrift: true,
     validateSchema: false,
     validationMode: 'none',
     namespaces: true) ~> input
input foldDown(unroll({records}),
     mapColumn(
          {mappings}
     ),
     skipDuplicateMapInputs: false,
     skipDuplicateMapOutputs: false) ~> flat
flat sink(allowSchemaDrift: true,
     validateSchema: false,
     format: 'parquet',
     partitionFileNames:['table.parquet'],
     partitionBy('hash', 1)) ~> output
"""


def comparable(column: str, stored: pl.DataType, field: Field) -> pl.Expr:
    """Tools may choose a width, a time unit, or a decimal for a double. Text in place of a type is another answer."""
    value = pl.col(column).alias(field.column)
    if field.type == "double" and stored.is_decimal():
        return value.cast(pl.String).cast(pl.Float64)
    if field.type == "timestamp" and stored.is_temporal():
        return value.dt.replace_time_zone(None).dt.cast_time_unit("us")
    return value.cast(pl.Int64) if stored.is_integer() else value


def read_table(shape: Shape, output: Path, column_of: Callable[[Field], str]) -> pl.LazyFrame:
    table = pl.scan_parquet(sorted(output.glob("*.parquet")) if output.is_dir() else output)
    schema = table.collect_schema()
    return table.select(comparable(column_of(field), schema[column_of(field)], field) for field in shape.fields)


def mapped_name(field: Field) -> str:
    return field.column


def converted_name(field: Field) -> str:
    return re.sub(r"\w+:|/_value_", "", field.path).replace("/", ".")


def by_flow(shape: Shape, factory: Factory, _folder: Path) -> Contender:
    factory.define_dataset("input", "Xml")
    factory.define_dataset("output", "Parquet", compressionCodec="snappy")
    output = factory.outputs / "table.parquet"
    run = factory.define_flow(flow_script(shape))
    return Contender("millrace", run, output, partial(read_table, shape, output, mapped_name))


def by_convert(shape: Shape, factory: Factory, folder: Path) -> Contender:
    output = folder / "converted.parquet"
    run = process(MILLRACE, "convert", *sorted(factory.inputs.iterdir()), "-o", output)
    return Contender("millrace", run, output, partial(read_table, shape, output, converted_name))


def by_pugixml(shape: Shape, factory: Factory, folder: Path) -> Contender:
    output = folder / "pugixml.parquet"
    run = process(pugixml.program(), shape.name, output, *sorted(factory.inputs.iterdir()))
    return Contender("pugixml + Arrow", run, output, partial(read_table, shape, output, mapped_name))


def by_spark(shape: Shape, factory: Factory, folder: Path) -> Contender:
    output = folder / "spark"
    run = partial(spark.xml_to_parquet, shape, factory.inputs, output)
    return Contender("Spark", run, output, partial(read_table, shape, output, mapped_name))


def job(
    family: str,
    shape: Shape,
    target: float,
    ours: Entrant,
    theirs: Entrant,
    place: Callable[[Layout, int, int, Path], int] = place_one_file,
) -> Job:
    def set_up(folder: Path, size: int, copies: int) -> Race:
        factory = Factory(folder / "factory")
        input_bytes = place(shape.layout, size, copies, factory.inputs)
        peer = theirs(shape, factory, folder)
        assert peer.answer
        return Race(ours(shape, factory, folder), [peer], peer.answer, input_bytes)

    # Beside Spark we run the same flow as beside pugixml.
    return Job(f"{family}/{shape.name}", target, set_up, checks_memory_growth=theirs is not by_spark)


JOBS = [
    *(job("flow", shape, 3, by_flow, by_pugixml) for shape in SHAPES),
    *(job("convert", shape, 2, by_convert, by_pugixml) for shape in SHAPES),
    *(job("400-files", shape, 1.3, by_flow, by_pugixml, place_many_files) for shape in SHAPES),
    *(job("spark", shape, 10, by_flow, by_spark) for shape in SHAPES),
]
