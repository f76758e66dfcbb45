"""Runs a factory's `flow` on one local Spark for each line of standard input, and answers with its tasks' peak."""

import re
import sys
from pathlib import Path

import millrace
from millrace.spark.context import start_context


def descendants(process: str) -> list[str]:
    children = [child for file in Path("/proc", process).glob("task/*/children") for child in file.read_text().split()]
    return children + [below for child in children for below in descendants(child)]


def peak_bytes(process: str) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", Path("/proc", process, "status").read_text())
    return int(found[1]) * 1024 if found else 0


def main(factory: str) -> None:
    context = start_context("local[*]", {})
    for run, _ in enumerate(sys.stdin):
        millrace.run(factory, "flow", spark=context)
        # Java's heap is fixed, at Spark's default of 1 GB.
        workers = [
            each for each in descendants("self") if b"pyspark.daemon" in Path("/proc", each, "cmdline").read_bytes()
        ]
        print(max(map(peak_bytes, workers)), flush=True)
        if run == 0 and (shuffled := context._jsc.sc().statusStore().executorList(True).head().totalShuffleWrite()):
            print(f"millrace shuffled {shuffled / 1e6:.0f} MB", file=sys.stderr)
    context.stop()


main(sys.argv[1])
