"""Lends Spark to the engine, which plans every job. Spark schedules, shuffles and retries, and sees only bytes."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from millrace._diagnostics import Diagnostic, Error

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

type Spark = SparkSession | SparkContext | str


@contextlib.contextmanager
def lent(spark: Spark | None) -> Iterator[list[str]]:
    """Gives the flags that make a job run there. A text names a master, for a program that has no Spark yet."""
    if spark is None:
        yield []
        return
    from millrace.spark.context import NotInstalledError, start_context
    from millrace.spark.link import linked

    try:
        context = start_context(spark, {}) if isinstance(spark, str) else getattr(spark, "sparkContext", spark)
    except NotInstalledError as error:
        missing = Diagnostic(
            "error", "spark", f"{error}; run `micromamba install -c conda-forge pyspark=4.1 openjdk=17`"
        )
        raise Error(str(missing), missing) from error
    with linked(context) as descriptor:
        yield ["--spark-socket", str(descriptor)]
