"""What a benchmark is made of, and how it is measured."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

MILLRACE = Path("build/bin/millrace").absolute()
MEGABYTE = 1_000_000
LARGE_INPUT_COPIES = 10


class RaceError(Exception):
    """A contender failed, or gave another answer."""


@dataclass(frozen=True)
class Contender:
    name: str
    # Does the work once. Returns the peak resident bytes, if it is a process of its own.
    run: Callable[[], int | None]
    # A file or a folder, removed before each run.
    output: Path | None = None
    # Reads the output back.
    answer: Callable[[], pl.LazyFrame] | None = None
    # Frees what the last run left in memory, before the next is timed.
    tidy: Callable[[], object] | None = None


@dataclass(frozen=True)
class Race:
    ours: Contender
    peers: list[Contender]
    expected: Callable[[], pl.LazyFrame]
    input_bytes: int
    # For a job with no peer.
    allowed_seconds: float = 0
    # Stops what the set-up has left running.
    end: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Job:
    name: str
    # The least that the fastest peer's time, divided by ours, should be. None for a job that is about memory.
    target: float | None
    # Takes an empty folder, the input's size in bytes, and how many copies of that input to make.
    set_up: Callable[[Path, int, int], Race]
    checks_memory_growth: bool = True
    # None for a job that may keep its input in memory.
    peak_limit_bytes: int | None = 300 * MEGABYTE
    # Its input, as a multiple of the usual size.
    size_factor: float = 1


@dataclass(frozen=True)
class Result:
    input_bytes: int
    seconds: float
    peer: str
    peer_seconds: float
    peak_bytes: int
    large_input_peak_bytes: int | None


def run_process(arguments: list[str | Path], status: int = 0) -> int:
    # A child of this process would report our own peak as its starting point; a child of `time` does not.
    with tempfile.NamedTemporaryFile("r") as peak:
        measured: list[str | Path] = [Path(sys.prefix, "bin/time"), "--format=%M", "--output", peak.name, *arguments]
        run = subprocess.run(measured, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if run.returncode != status:
            raise RaceError(f"{' '.join(map(str, arguments))} ended with status {run.returncode}\n{run.stderr}")
        return int(peak.read().split()[-1]) * 1024


def process(*arguments: str | Path) -> Callable[[], int]:
    return partial(run_process, list(arguments))


def timed(contender: Contender) -> tuple[float, int]:
    if contender.output and contender.output.is_dir():
        shutil.rmtree(contender.output)
    elif contender.output:
        contender.output.unlink(missing_ok=True)
    if contender.tidy:
        contender.tidy()
    start = time.perf_counter()
    peak_bytes = contender.run()
    return time.perf_counter() - start, peak_bytes or 0


def check_answers(race: Race) -> int:
    """Also warms the caches. Returns the number of rows."""
    contenders = [race.ours, *race.peers]
    for contender in contenders:
        timed(contender)
    expected = race.expected().collect()
    if expected.is_empty():
        raise RaceError("the expected answer has no rows")
    for contender in contenders:
        if contender.answer and not (answer := contender.answer().collect()).equals(expected):
            raise RaceError(f"{contender.name} gave\n{answer}\ninstead of\n{expected}")
    return int(expected.height)


def peak_on_large_input(job: Job, folder: Path, input_bytes: int, rows: int) -> int:
    ours = job.set_up(folder, input_bytes, LARGE_INPUT_COPIES).ours
    _, peak_bytes = timed(ours)
    if ours.answer and (found := ours.answer().select(pl.len()).collect().item()) != rows * LARGE_INPUT_COPIES:
        raise RaceError(f"{LARGE_INPUT_COPIES} copies of {rows} rows gave {found} rows")
    return peak_bytes


def measure(job: Job, work: Path, input_bytes: int, runs: int) -> Result:
    with tempfile.TemporaryDirectory(dir=work) as folder, ExitStack() as ending:
        race = job.set_up(Path(folder), input_bytes, 1)
        ending.callback(race.end)
        rows = check_answers(race)
        os.sync()
        contenders = [race.ours, *race.peers]
        # Taking turns spreads the machine's slow moments over everyone.
        rounds = [{contender.name: timed(contender) for contender in contenders} for _ in range(runs)]
    seconds = {each.name: statistics.median(turns[each.name][0] for turns in rounds) for each in contenders}
    rivals = {each.name: seconds[each.name] for each in race.peers} or {"the time allowed": race.allowed_seconds}
    peer = min(rivals, key=rivals.__getitem__)
    large_input_peak = None
    if job.checks_memory_growth:
        with tempfile.TemporaryDirectory(dir=work) as folder:
            large_input_peak = peak_on_large_input(job, Path(folder), input_bytes, rows)
    peak = max(turns[race.ours.name][1] for turns in rounds)
    return Result(race.input_bytes, seconds[race.ours.name], peer, rivals[peer], peak, large_input_peak)
