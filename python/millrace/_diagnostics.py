from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Diagnostic:
    """What went wrong, where, and what to do. A line or column of 0 is unknown."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    file: str = ""
    line: int = 0
    column: int = 0
    notes: tuple[str, ...] = ()
    hint: str = ""

    @classmethod
    def from_json(cls, json: Mapping[str, Any]) -> Self:
        known = {field.name: json[field.name] for field in fields(cls) if field.name in json}
        known["notes"] = tuple(json.get("notes", ()))
        return cls(**known)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        first = f"{place}{': ' if place else ''}{self.severity}[{self.code}]: {self.message}"
        hints = [f"  hint: {self.hint}"] if self.hint else []
        return "\n".join([first, *(f"  note: {note}" for note in self.notes), *hints])


class Error(Exception):
    """A failed run or a wrong call. Its text is what the program would print."""

    def __init__(self, text: str, diagnostic: Diagnostic, details: Mapping[str, Any] | None = None) -> None:
        super().__init__(text, diagnostic, details)
        self.diagnostic = diagnostic
        #: What `--json` would print of a pipeline that failed, such as its `runId`.
        self.details = details or {}

    def __str__(self) -> str:
        return str(self.args[0])


class DataWarning(UserWarning):
    """A run succeeded, but warned of something, left out a file or turned values into null."""
