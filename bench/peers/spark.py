"""Spark on all cores. It starts once, during the run whose answer is checked, so no timed run waits for it."""

import os
import sys
from functools import cache
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, functions

from bench.xml_shapes import Field, Shape, by_first_step


@cache
def session() -> SparkSession:
    os.environ.update(JAVA_HOME=f"{sys.prefix}/lib/jvm", SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.log.level": "ERROR",
        "spark.shuffle.compress": "false",  # As millrace has it on one machine.
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "spark.sql.session.timeZone": "UTC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()


def type_of(fields: list[Field]) -> str:
    return f"struct<{schema(fields)}>" if fields[0].path else fields[0].type


def schema(fields: list[Field]) -> str:
    return ", ".join(f"`{step}` {type_of(inner)}" for step, inner in by_first_step(fields).items())


def xml_to_parquet(shape: Shape, inputs: Path, output: Path) -> None:
    reader = session().read.options(rowTag=shape.record, attributePrefix="@", valueTag="_value_", mode="FAILFAST")
    columns = [functions.col(f"`{field.path.replace('/', '`.`')}`").alias(field.column) for field in shape.fields]
    reader.schema(schema(shape.fields)).xml(str(inputs)).select(columns).write.parquet(str(output))


def run_table_query(query: str, sales_files: Path, customers_file: Path, output: Path) -> None:
    def read(path: Path, columns: str) -> DataFrame:
        return session().read.csv(str(path), schema=columns, header=True)

    sales = read(sales_files, "id long, city string, day date, customer int, month string, qty int, note string")
    match query:
        case "sort":
            result = sales.orderBy("city", functions.desc("day"), "id")
        case "join":
            customers = read(customers_file, "key int, name string, region string")
            result = sales.join(customers, sales.customer == customers.key)
        case "group":
            totals = functions.sum("qty").alias("total"), functions.count("*").alias("n")
            result = sales.groupBy("customer", "month").agg(*totals)
    result.write.csv(str(output), header=True)
