"""Spark's master and workers, and S3, on 127.0.0.1."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pyspark

SPARK_CLASS = Path(pyspark.__file__).parent / "bin/spark-class"
SEAWEEDFS = Path(__file__).parents[2] / "tests/servers/seaweedfs.sh"
# One compiler tier starts a third sooner, and these processes are short-lived.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(holds, what, seconds=180):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if holds():
                return
        time.sleep(0.05)
    raise TimeoutError(what)


def page(address):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=30) as reply:
        return reply.read().decode()


class Standalone(contextlib.ExitStack):
    """Everything that Spark writes goes below `folder`."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        (folder / "conf").mkdir(parents=True)
        (folder / "events").mkdir()
        self.environment = os.environ | {
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
            "SPARK_CONF_DIR": str(folder / "conf"),
            "SPARK_LOCAL_DIRS": str(folder / "local"),
            "SPARK_DAEMON_JAVA_OPTS": QUICK_JAVA,
            "SPARK_SUBMIT_OPTS": QUICK_JAVA,
        }
        self.s3_port, port, self.page_port = free_port(), free_port(), free_port()
        self.master = f"spark://127.0.0.1:{port}"

    def start(self, name, *command):
        log = self.enter_context((self.folder / f"{name}.log").open("w"))
        process = subprocess.Popen(map(str, command), env=self.environment, stdout=log, stderr=log, process_group=0)
        self.callback(self.kill, process)
        return process

    @staticmethod
    def kill(process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def start_all(self, store_folder):
        store_folder.mkdir()
        self.start("s3", SEAWEEDFS, store_folder, self.s3_port)
        (self.folder / "conf/spark-defaults.conf").write_text("spark.master.rest.enabled false\n")
        here = ["--host", "127.0.0.1", "--webui-port"]
        port = self.master.rpartition(":")[2]
        self.start(
            "master", SPARK_CLASS, "org.apache.spark.deploy.master.Master", *here, self.page_port, "--port", port
        )
        wait_until(self.state, "the master did not start")
        worker = [SPARK_CLASS, "org.apache.spark.deploy.worker.Worker", *here, 0, "--cores", 1, "--memory", "1g"]
        self.workers = [
            self.start(f"worker-{number}", *worker, "--work-dir", self.folder / f"worker-{number}", self.master)
            for number in range(2)
        ]
        wait_until(lambda: self.state()["aliveworkers"] == 2, "the workers did not start")
        wait_until(lambda: socket.create_connection(("127.0.0.1", self.s3_port)).close() is None, "S3 did not start")

    def state(self):
        return json.loads(page(f"http://127.0.0.1:{self.page_port}/json/"))
