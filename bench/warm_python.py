"""A script of bench/peers that has the millrace package, and stays running so that no timed run waits for its start."""

import subprocess
import weakref
from pathlib import Path

from bench.race import RaceError

PYTHON = ["env", "PYTHONPATH=build/python", "build/python-environment/bin/python", "-sP"]


def command_for(script: str) -> list[str]:
    return [*PYTHON, f"bench/peers/{script}.py"]


class WarmPython:
    def __init__(self, script: str, *arguments: str | Path) -> None:
        command = [*command_for(script), *arguments]
        self.child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        weakref.finalize(self, self.child.communicate)

    def ask(self, request: str) -> int | None:
        """Returns the peak bytes, if the script answers with them."""
        assert self.child.stdin and self.child.stdout
        print(request, file=self.child.stdin, flush=True)
        if not (answer := self.child.stdout.readline()):
            raise RaceError(f"the Python process ended at `{request}`")
        return int(answer) if answer.strip().isdigit() else None
