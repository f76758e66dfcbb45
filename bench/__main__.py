"""Times millrace beside other tools on generated input, and prints a Markdown table."""

import argparse
import dataclasses
import sys

from bench import report
from bench.inputs import CACHE
from bench.jobs import all_jobs
from bench.race import MEGABYTE, Job, RaceError, measure


def is_named(job: Job, names: list[str]) -> bool:
    return not {job.name, *job.name.split("/")}.isdisjoint(names)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    jobs = all_jobs()
    listing = "jobs: " + ", ".join(job.name for job in jobs)
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, epilog=listing)
    parser.add_argument("names", nargs="*", help="jobs to run, by whole name or either part; by default all")
    parser.add_argument("--skip", action="append", default=[], metavar="NAME", help="jobs to leave out, such as spark")
    parser.add_argument("--megabytes", type=positive, default=300, metavar="N", help="size of each input (300)")
    parser.add_argument("--runs", type=positive, default=5, metavar="N", help="timed runs of each contender (5)")
    parser.add_argument("--no-growth", action="store_true", help="leave out the run on ten times the input")
    arguments = parser.parse_args()
    for name in arguments.names + arguments.skip:
        if not any(is_named(job, [name]) for job in jobs):
            parser.error(f"no job is named {name}; {listing}")

    CACHE.mkdir(parents=True, exist_ok=True)
    print(report.machine(arguments.runs), report.HEADER, sep="\n", flush=True)
    status = 0
    for job in jobs:
        if is_named(job, arguments.skip) or (arguments.names and not is_named(job, arguments.names)):
            continue
        if arguments.no_growth:
            job = dataclasses.replace(job, checks_memory_growth=False)
        try:
            input_bytes = round(arguments.megabytes * job.size_factor) * MEGABYTE
            print(report.row(job, measure(job, CACHE, input_bytes, arguments.runs)), flush=True)
        except RaceError as error:
            print(f"{job.name} failed: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
