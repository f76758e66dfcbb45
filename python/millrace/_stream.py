from collections.abc import Iterator, Sequence

from millrace import _jobs, _native
from millrace._diagnostics import Diagnostic, Error
from millrace._results import Report


def start_reading(arguments: Sequence[bytes]) -> tuple[_native.Reading, _native.Table]:
    """Also gives the columns, as a table with no rows."""
    reading = _native.Reading.start(arguments)
    _jobs.wait(reading.job, reading.wait_for_schema)
    heading = reading.heading()
    if heading is None:
        _jobs.finish(reading.job)
    assert heading is not None
    _jobs.log_messages(reading.job)
    return reading, heading


class Stream:
    """Rows that are read as they are asked for. Each reader gets all of them, by a pass of its own over the input."""

    def __init__(self, arguments: Sequence[bytes], *, can_read_again: bool) -> None:
        self._arguments = arguments
        self._can_read_again = can_read_again
        self._reading, self._heading = start_reading(arguments)

    @property
    def columns(self) -> list[str]:
        return self._heading.columns

    def batches(self) -> Iterator[_native.Table]:
        """Gives the rows in order, about a megabyte of input at a time."""
        reading = self._claim()
        try:
            while True:
                _jobs.wait(reading.job, reading.wait_for_batch)
                if (batch := reading.take_batch()) is None:
                    break
                yield batch
            _jobs.report_of(reading.job)
        finally:
            reading.job.cancel()

    def report(self) -> Report | None:
        """Of the latest pass, once its last row has been taken. Raises the error that ended it, if one did."""
        return _jobs.report_of(self._reading.job) if self._reading.job.wait(0.0) else None

    def __arrow_c_schema__(self) -> object:
        return self._heading.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._claim().stream()

    def __repr__(self) -> str:
        return f"<millrace.Stream: {self.columns}>"

    def _claim(self) -> _native.Reading:
        while not (reading := self._reading).claim():
            if not self._can_read_again:
                raise self._refusal("standard input can be read only once")
            reading, _ = start_reading(self._arguments)
            if not reading.has_schema(self._heading):
                raise self._refusal("the input's columns have changed since `read` was called")
            self._reading = reading
        return reading

    @staticmethod
    def _refusal(message: str) -> Error:
        diagnostic = Diagnostic("error", "cannot-read-again", message, hint="keep the rows of the first pass")
        return Error(str(diagnostic), diagnostic)
