"""Runs Data Factory pipelines and flows, and turns nested files into flat tables. Rows cross as Arrow streams."""

from millrace._commands import check, convert, preview, read, run
from millrace._diagnostics import DataWarning, Diagnostic, Error
from millrace._native import Table
from millrace._native import version as __version__
from millrace._results import CheckedResource, Findings, Preview, Report
from millrace._stream import Stream

__all__ = [
    "CheckedResource",
    "DataWarning",
    "Diagnostic",
    "Error",
    "Findings",
    "Preview",
    "Report",
    "Stream",
    "Table",
    "__version__",
    "check",
    "convert",
    "preview",
    "read",
    "run",
]
