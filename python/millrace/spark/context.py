"""Starts Spark for a caller that has none."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark import SparkContext

DEFAULTS = {"spark.app.name": "millrace", "spark.ui.showConsoleProgress": "false"}
# On one machine nothing should listen to the network, and blocks are quicker to copy than to compress.
LOCAL_DEFAULTS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.shuffle.compress": "false",
}


class NotInstalledError(Exception):
    pass


def use_own_programs(is_local: bool) -> None:
    """Spark's scripts take Python and Java from the environment, where others may come first."""
    prefix = Path(sys.prefix)
    os.environ["PATH"] = os.pathsep.join([str(prefix / "bin"), os.environ.get("PATH", ""), os.defpath])
    if (prefix / "lib/jvm/bin/java").exists():
        os.environ["JAVA_HOME"] = str(prefix / "lib/jvm")
    if is_local:
        os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if "SPARK_HOME" not in os.environ:
        os.environ.setdefault("SPARK_CONF_DIR", str(Path(__file__).parent))  # It holds log4j2.properties.


def start_context(master: str, settings: Mapping[str, str]) -> "SparkContext":
    is_local = master.startswith("local")
    use_own_programs(is_local)
    try:
        from pyspark import SparkConf, SparkContext
    except ImportError as error:
        raise NotInstalledError("Spark is not installed") from error
    if not (shutil.which("java") or "JAVA_HOME" in os.environ):
        raise NotInstalledError("Java, which Spark needs, is not installed")
    chosen = {**DEFAULTS, **(LOCAL_DEFAULTS if is_local else {}), **settings, "spark.master": master}
    return SparkContext.getOrCreate(SparkConf().setAll(list(chosen.items())))
