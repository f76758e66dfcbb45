"""Answers the engine's requests on a socket, whose other end is src/cluster/spark_link.cpp.

A message is a count of frames, then each frame's size and bytes. A request's first frame is JSON that says what to do.
A reply's is `null`, or a failure's `message` and `hint`. Only `cancel` may be sent before a reply has come.
"""

import contextlib
import json
import re
import socket
import struct
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from io import BufferedIOBase
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyspark import SparkContext

SIZE = struct.Struct("=Q")
PATIENCE_SECONDS = 15


def read_message(stream: BufferedIOBase) -> list[bytes]:
    """Empty once the engine has hung up."""

    def read_size() -> int:
        size: int = SIZE.unpack(stream.read(SIZE.size))[0]
        return size

    try:
        return [stream.read(read_size()) for _ in range(read_size())]
    except (struct.error, ConnectionError):
        return []


def reply(link: socket.socket, failure: dict[str, str] | None, frames: Sequence[bytes] = ()) -> None:
    with contextlib.suppress(ConnectionError):
        link.sendall(SIZE.pack(1 + len(frames)))
        for frame in [json.dumps(failure).encode(), *frames]:
            link.sendall(SIZE.pack(len(frame)))
            link.sendall(frame)


def failure_of(error: Exception) -> dict[str, str]:
    """Spark wraps a cause in hundreds of lines of stack."""
    lines = [line for line in str(error).splitlines() if re.search(r"^(: )?\S*(Error|Exception)\b", line)]
    cause = "\n".join(
        dict.fromkeys(line.removeprefix(": ").removesuffix(": Traceback (most recent call last):") for line in lines)
    )
    hint = "install millrace on every machine of the cluster" if "No module named" in cause else "see Spark's logs"
    return {"message": f"Spark failed: {cause or error}", "hint": hint}


class Server:
    def __init__(self, link: socket.socket, context: "SparkContext") -> None:
        from millrace.spark.jobs import SparkJobs

        self.link = link
        self.context = context
        self.jobs = SparkJobs(context)
        self.group = f"millrace-{uuid.uuid4()}"

    def serve(self) -> None:
        with self.link, self.link.makefile("rb") as stream, ThreadPoolExecutor(1) as worker:
            while frames := read_message(stream):
                request = json.loads(frames[0])
                if request["do"] == "cancel":
                    self.context.cancelJobGroup(self.group)
                else:
                    worker.submit(self.answer, request, frames[1:])
            self.context.cancelJobGroup(self.group)
            worker.submit(self.jobs.release, self.jobs.held)

    def wait_for_tasks(self) -> None:
        """Those of a job that has failed may still write, and the engine cleans up as soon as it hears."""
        tracker = self.context.statusTracker()
        jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(self.group)))
        stages = [stage for job in jobs if job.status != "SUCCEEDED" for stage in job.stageIds]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.2)  # The tracker lags by half of this.
            if not any(stage.numActiveTasks for stage in filter(None, map(tracker.getStageInfo, stages))):
                return

    def answer(self, request: dict[str, Any], frames: list[bytes]) -> None:
        try:
            blocks = self.carry_out(request, frames)
        except Exception as error:
            with contextlib.suppress(Exception):  # Spark itself may have ended.
                self.wait_for_tasks()
            reply(self.link, failure_of(error))
        else:
            reply(self.link, None, blocks)

    def carry_out(self, request: dict[str, Any], frames: list[bytes]) -> list[bytes]:
        from millrace.spark.jobs import TaskSet

        self.jobs.release(request["released"])
        match request["do"]:
            case "slots":
                return [str(self.context.defaultParallelism).encode()]
            case "broadcast":
                self.jobs.broadcast(request["number"], frames)
            case "run":
                rest = iter(frames[1:])
                sets = [
                    TaskSet(next(rest), list(islice(rest, each["tasks"])), each["shuffles"], each["broadcasts"])
                    for each in request["sets"]
                ]
                self.context.setJobGroup(self.group, request["title"])
                return self.jobs.run(frames[0], sets, request["partitions"], request["number"])
        return []


@contextlib.contextmanager
def linked(context: "SparkContext") -> Iterator[int]:
    """Gives the descriptor of the engine's end."""
    ours, engines = socket.socketpair()
    serving = threading.Thread(target=Server(ours, context).serve, name="millrace on Spark")
    serving.start()
    try:
        yield engines.fileno()
    finally:
        engines.shutdown(socket.SHUT_RDWR)
        engines.close()
        serving.join()
