"""Computes the same expressions on seeded rows with millrace and with Spark, and lists where they differ."""

import argparse
import math
import re
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bench.differential.cases import CASES, KNOWN_DIFFERENCES, Case
from bench.differential.rows import Rows
from bench.factory import Factory
from bench.peers.spark import session

SPARK_SETTINGS = {
    "spark.sql.ansi.enabled": "false",
    # Data Factory's date patterns are SimpleDateFormat's.
    "spark.sql.legacy.timeParserPolicy": "LEGACY",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
}


def by_millrace(rows: pa.Table, factory: Factory) -> pa.Table:
    factory.inputs.mkdir(parents=True)
    pq.write_table(rows, factory.inputs / "rows.parquet")
    for stream in ("input", "output"):
        factory.define_dataset(stream, "Parquet")
    names = {"int8": "byte", "int32": "integer", "int64": "long", "date32[day]": "date"}
    types = [names.get(str(kind), str(kind).replace("128", "").partition("[")[0]) for kind in rows.schema.types]
    projection = ", ".join(f"{name} as {kind}" for name, kind in zip(rows.column_names, types, strict=True))
    derived = ",\n".join(f"case{index} = {case.flow}" for index, case in enumerate(CASES))
    factory.define_flow(
        f"source(output({projection})) ~> input\n"
        f"input derive({derived}) ~> derived\n"
        "derived sink(partitionFileNames:['values.parquet'], partitionBy('hash', 1)) ~> output"
    )()
    return pq.read_table(factory.outputs / "values.parquet")


def by_spark(folder: Path) -> pa.Table:
    for key, value in SPARK_SETTINGS.items():
        session().conf.set(key, value)
    values = [f"{case.spark} AS case{index}" for index, case in enumerate(CASES)]
    known = [f"{KNOWN_DIFFERENCES.get(case.flow, 'false')} AS known{index}" for index, case in enumerate(CASES)]
    return session().read.parquet(str(folder)).selectExpr(*values, *known).toArrow()


def kind_of(column: pa.ChunkedArray) -> str:
    return re.sub(r", tz=\w+|\w+: | not null", "", str(column.type))


def values_of(column: pa.ChunkedArray) -> list[object]:
    return list((column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column).to_pylist())


def agree(case: Case, ours: object, theirs: object) -> bool:
    if repr(ours) == repr(theirs):
        return True
    return (
        case.tolerance > 0
        and isinstance(ours, float)
        and isinstance(theirs, float)
        and math.isclose(ours, theirs, rel_tol=case.tolerance)
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev differential", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="(1)")
    parser.add_argument("--rows", type=int, default=2000, metavar="N", help="(2000)")
    arguments = parser.parse_args()
    rows = Rows(arguments.seed, arguments.rows).table()
    with tempfile.TemporaryDirectory() as folder:
        factory = Factory(Path(folder))
        our_table, their_table = by_millrace(rows, factory), by_spark(factory.inputs)

    known_count = failed_cases = 0
    for index, case in enumerate(CASES):
        our_column, their_column = our_table[f"case{index}"], their_table[f"case{index}"]
        ours, theirs, known = values_of(our_column), values_of(their_column), their_table[f"known{index}"].to_pylist()
        differing = [row for row in range(len(rows)) if not agree(case, ours[row], theirs[row])]
        unexplained = [row for row in differing if not known[row]]
        known_count += len(differing) - len(unexplained)
        if not unexplained and kind_of(our_column) == kind_of(their_column):
            continue
        failed_cases += 1
        print(f"{case.flow}: {len(unexplained)} rows; {kind_of(our_column)} here, {kind_of(their_column)} in Spark")
        used = rows.select([name for name in rows.column_names if re.search(rf"\b{name}\b", case.flow)])
        for row in unexplained[:3]:
            print(f"  {used.slice(row, 1).to_pylist()[0]}: {ours[row]!r} here, {theirs[row]!r} in Spark")
    print(
        f"{len(CASES)} expressions on {len(rows)} rows: {failed_cases} differ; {known_count} values differ on purpose"
    )
    return 1 if failed_cases else 0


if __name__ == "__main__":
    sys.exit(main())
