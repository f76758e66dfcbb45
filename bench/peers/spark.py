"""Spark on all cores. It starts once, during the run whose answer is checked, so no timed run waits for it."""

import os
import sys
from functools import cache
from pathlib import Path

from pyspark.sql import SparkSession, functions

from bench.xml_shapes import Field, Shape, by_first_step


@cache
def session() -> SparkSession:
    os.environ.update(JAVA_HOME=f"{sys.prefix}/lib/jvm", SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.log.level": "ERROR",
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
