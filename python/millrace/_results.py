from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from millrace._diagnostics import Diagnostic
from millrace._native import Table


@dataclass(frozen=True)
class Report:
    """What a run or a conversion did."""

    rows_in: int
    rows_out: int
    became_null: int
    seconds: float
    warnings: list[Diagnostic]
    #: The rows of the sinks that were asked for, by name.
    tables: dict[str, Table]
    #: All that `--json` would print: rows by source and sink, and a pipeline's `run` with its activities.
    details: Mapping[str, Any] = field(repr=False)

    @classmethod
    def from_json(cls, json: Mapping[str, Any], tables: dict[str, Table]) -> Self:
        warnings = [Diagnostic.from_json(each) for each in json["diagnostics"] + json["skipped_files"]]
        for loss in json["null_columns"]:
            message = (
                f"{loss['values']} of the values of `{loss['column']}` became null; the first is `{loss['first']}`"
            )
            warnings.append(Diagnostic("warning", "became-null", message, loss["file"]))
        return cls(json["rows_in"], json["rows_out"], json["became_null"], json["seconds"], warnings, tables, json)


@dataclass(frozen=True)
class Preview:
    """The first rows at a step. Any library that knows Arrow takes it as it is."""

    table: Table
    has_more: bool
    report: Report = field(repr=False)

    def __arrow_c_schema__(self) -> object:
        return self.table.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)


@dataclass(frozen=True)
class CheckedResource:
    #: Its folder in the factory: `dataflow`, `pipeline` and so on.
    kind: str
    name: str
    status: Literal["ok", "needs", "error"]
    file: str
    #: What it uses that millrace cannot run.
    needs: list[str]
    diagnostics: list[Diagnostic]

    @classmethod
    def from_json(cls, json: Mapping[str, Any]) -> Self:
        diagnostics = [Diagnostic.from_json(each) for each in json["diagnostics"]]
        return cls(json["kind"], json["name"], json["status"], json["file"], json["needs"], diagnostics)


@dataclass(frozen=True)
class Findings:
    """What `check` found. It is true if there is no error, so it can be asserted."""

    resources: list[CheckedResource]

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for resource in self.resources for each in resource.diagnostics if each.severity == "error"]

    def __bool__(self) -> bool:
        return not self.errors

    def __repr__(self) -> str:
        return "\n".join([f"<{len(self.errors)} errors in {len(self.resources)} definitions>", *map(str, self.errors)])
