"""Waits for the native jobs, and turns their ends into results, warnings and errors."""

import atexit
import json
import logging
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from millrace import _native
from millrace._diagnostics import DataWarning, Diagnostic, Error
from millrace._options import Path
from millrace._results import Report

LOG = logging.getLogger("millrace")
# Python runs a signal's handler only between two waits.
WAIT_SECONDS = 0.05

atexit.register(_native.stop_all_jobs)


def start(
    arguments: Sequence[bytes],
    *,
    factory: Path = "",
    flow: str = "",
    sources: Mapping[str, object] | None = None,
    sinks: Sequence[str] = (),
) -> _native.Job:
    for name, rows in (sources or {}).items():
        if not hasattr(rows, "__arrow_c_stream__"):
            kind = type(rows).__name__
            raise TypeError(f"the source {name!r} is a {kind}; pass a data frame or another Arrow stream")
    return _native.Job(arguments, os.fsencode(factory), flow, dict(sources or {}), list(sinks))


def log_messages(job: _native.Job) -> list[str]:
    lines = job.take_messages().decode(errors="replace").splitlines()
    for line in lines:
        LOG.info("%s", line)
    return lines


def wait(job: _native.Job, is_ready: Callable[[float], bool]) -> None:
    """After Ctrl-C, the job has cleaned up by the time that this raises."""
    try:
        while not is_ready(WAIT_SECONDS):
            log_messages(job)
    except BaseException:
        job.cancel()
        while not job.wait(WAIT_SECONDS):
            pass
        raise


def finish(job: _native.Job) -> dict[str, Any]:
    """Gives what `--json` would print."""
    wait(job, job.wait)
    last_lines = log_messages(job)
    outcome = json.loads(job.outcome())
    if errors := outcome["errors"]:
        raise Error(
            "".join(each["text"] for each in errors).rstrip(), Diagnostic.from_json(errors[0]), outcome["report"]
        )
    if outcome["report"] is None:
        complaint = Diagnostic("error", "bad-call", last_lines[0] if last_lines else "an option has a wrong value")
        raise Error(str(complaint), complaint)
    return dict(outcome["report"])


def report_of(job: _native.Job) -> Report:
    report = Report.from_json(finish(job), job.tables())
    for warning in report.warnings:
        warnings.warn(str(warning), DataWarning, skip_file_prefixes=(os.path.dirname(__file__),))  # noqa: PTH120
    return report
