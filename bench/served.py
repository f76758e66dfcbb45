"""`millrace serve`, and calls of its REST API."""

import json
import re
import subprocess
import time
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from bench.race import MILLRACE, RaceError


class Served:
    def __init__(self, factory: Path, *flags: str) -> None:
        command: list[str | Path] = [MILLRACE, "serve", factory, "--port", "0", "--json", *flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        if not (self.process.stdout and (line := self.process.stdout.readline())):
            raise RaceError("serve did not start")
        self.url, self.token = (json.loads(line)[key] for key in ("url", "token"))

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def call(self, path: str, body: dict[str, object] | None = None) -> Any:
        connection = HTTPConnection(self.url.split("/")[2], timeout=30)
        headers = {"Authorization": f"Bearer {self.token}"}
        connection.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body), headers)
        reply = connection.getresponse()
        if reply.status >= HTTPStatus.BAD_REQUEST:
            raise RaceError(f"{path} gave {reply.status}: {reply.read()!r}")
        return json.load(reply)

    def run(self, pipeline: str, pause_seconds: float) -> str:
        """Asks after the run until it has succeeded, and gives its id."""
        run = str(self.call(f"/pipelines/{pipeline}/createRun", {})["runId"])
        while (status := self.call(f"/pipelineruns/{run}")["status"]) in {"Queued", "InProgress"}:
            time.sleep(pause_seconds)
        if status != "Succeeded":
            raise RaceError(f"a run ended as {status}")
        return run

    def peak_bytes(self) -> int:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) * 1024
