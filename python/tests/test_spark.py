import contextlib
import os
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import polars as pl
import pytest
from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

import millrace
from millrace.spark.context import start_context


@pytest.fixture(scope="module")
def spark():
    with SparkSession(start_context("local[2]", {})) as session:
        yield session


def test_convert_on_a_session_writes_what_one_machine_does(spark, orders, tmp_path):
    millrace.convert(orders, tmp_path / "one.csv", sort="amount desc")
    millrace.convert(orders, tmp_path / "many.csv", sort="amount desc", spark=spark)
    assert (tmp_path / "many.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()
    assert spark.range(3).count() == 3


def test_a_frame_can_be_a_source_and_take_a_sink(spark, flow):
    script = """
        source(output(n as long)) ~> numbers
        numbers aggregate(groupBy(odd = n % 2), total = sum(n)) ~> sums
        sums sink() ~> out
    """
    sources = {"numbers": pl.DataFrame({"n": range(10)})}
    report = millrace.run(flow(script), "flow", sources=sources, sinks="out", spark=spark)
    assert pl.DataFrame(report.tables["out"]).rows() == [(0, 20), (1, 25)]


def test_a_fault_in_the_data_is_our_diagnostic(spark, tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n" + "1,2\n" * 50 + "1,2,3\n")
    with pytest.raises(millrace.Error) as caught:
        millrace.convert(tmp_path / "in.csv", tmp_path / "out.csv", spark=spark)
    assert caught.value.diagnostic.line == 52


def test_ctrl_c_cancels_the_job_and_leaves_nothing(spark, tmp_path):
    (tmp_path / "in.csv").write_text("a\n1\n")
    context = spark.sparkContext

    def take_every_slot():
        # Spark's own handler cancels this job too.
        with contextlib.suppress(Py4JJavaError):
            context.range(2, numSlices=2).foreach(lambda _: threading.Event().wait(60))

    busy = threading.Thread(target=take_every_slot)
    busy.start()
    while not context.statusTracker().getActiveJobsIds():
        pass
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        millrace.convert(tmp_path / "in.csv", tmp_path / "out.csv", spark=spark)
    busy.join()
    assert [file.name for file in tmp_path.iterdir()] == ["in.csv"]


def test_the_program_finds_spark_with_nothing_on_the_path(example):
    factory = example("split-rows")
    command = [shutil.which("millrace"), "run", factory, "colors", "--spark", "local[1]"]
    ended = subprocess.run(command, env={"PATH": "/nowhere"}, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 0, ended.stderr
    assert (factory / "data/lake/files/vertical/vertical.csv").read_text() == (
        factory / "expected/vertical.csv"
    ).read_text()


def test_with_no_spark_the_program_names_the_command(example, tmp_path):
    (tmp_path / "build/bin").mkdir(parents=True)
    (tmp_path / "build/build.ninja").touch()
    program = Path(shutil.copy(shutil.which("millrace"), tmp_path / "build/bin"))
    command = [program, "run", example("split-rows"), "colors", "--spark", "local"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stderr.splitlines()[-1]) == (1, f"  hint: run `{tmp_path}/dev spark`")
