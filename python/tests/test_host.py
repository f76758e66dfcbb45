"""The package as a guest in someone else's process."""

import json
import subprocess

import pytest

from millrace import _native

OTHERS = "import duckdb, lxml.etree, polars, pyarrow.fs"


@pytest.fixture
def waiting(tmp_path):
    """A factory whose pipeline `wait` takes as many seconds as it is told."""
    seconds = {"type": "Expression", "value": "@pipeline().parameters.seconds"}
    activity = {"name": "Wait", "type": "Wait", "typeProperties": {"waitTimeInSeconds": seconds}}
    properties = {"activities": [activity], "parameters": {"seconds": {"type": "Int"}}}
    (tmp_path / "pipeline").mkdir()
    (tmp_path / "pipeline/wait.json").write_text(json.dumps({"name": "wait", "properties": properties}))
    return tmp_path


def test_it_needs_no_other_package_and_leaves_the_process_as_it_was(python, orders, tmp_path):
    code = """
        import os, subprocess, sys
        def state():
            signals = [line for line in open("/proc/self/status") if line.startswith("SigIgn")]
            return signals, subprocess.check_output("env"), os.getcwd()
        before = state()
        import millrace
        millrace.convert(sys.argv[1], sys.argv[2], memory="100MB")
        print(state() == before, {"pyarrow", "pyspark", "numpy", "pytest"} & sys.modules.keys())
    """
    assert python(code, orders, tmp_path / "out.csv") == "True set()"


@pytest.mark.parametrize("imports", [f"import millrace; {OTHERS}", f"{OTHERS}; import millrace"])
def test_it_lives_beside_other_copies_of_its_libraries(python, tmp_path, imports):
    (tmp_path / "in.xml").write_text('<!DOCTYPE a [<!ENTITY e "7">]><a><b>&e;</b><b>8</b></a>')
    code = f"""
        {imports}
        ours = duckdb.sql("SELECT 1")
        millrace.convert("in.xml", "store.duckdb", table="numbers")
        rows = millrace.read("store.duckdb", query="SELECT * FROM numbers")
        print(polars.DataFrame(rows).rows(), duckdb.from_arrow(rows).fetchall(), ours.fetchall())
        print(lxml.etree.parse("in.xml").findtext("b"), pyarrow.table(rows).num_rows)
    """
    assert python(code, cwd=tmp_path) == "[(7,), (8,)] [(7,), (8,)] [(1,)]\n7 2"


def test_the_module_exports_only_its_entry():
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", "-j", _native.__file__], text=True)
    assert symbols.split() == ["PyInit__native"]


def test_ctrl_c_from_another_thread_cancels_the_run(python, waiting):
    """That thread could not send it if the run held the GIL."""
    code = """
        import os, signal, sys, threading, time, millrace
        def interrupt():
            while "InProgress" not in os.popen(f"millrace runs {sys.argv[1]}").read():
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)
        millrace.run(sys.argv[1], "wait", parameters={"seconds": 0})
        threading.Thread(target=interrupt).start()
        try:
            millrace.run(sys.argv[1], "wait", parameters={"seconds": 600})
        except KeyboardInterrupt:
            print(millrace.run(sys.argv[1], "wait", parameters={"seconds": 0}).details["status"])
    """
    assert python(code, waiting) == "ok"
    assert "Cancelled" in subprocess.check_output(["millrace", "runs", waiting], text=True)


def test_ctrl_c_stops_a_library_that_reads_a_stream(python, orders):
    code = """
        import ctypes, functools, operator, signal, sys, time, millrace, pyarrow
        reader = pyarrow.RecordBatchReader.from_stream(millrace.read(sys.argv[1]))
        send = functools.partial(ctypes.CDLL(None)["raise"], int(signal.SIGINT))
        time.sleep(0.05)
        try:
            try:
                # No Python code runs between the two, so the stream is the first to see the signal.
                list(map(operator.call, [send, reader.read_all]))
            finally:
                time.sleep(0)
        except KeyboardInterrupt:
            try:
                reader.read_all()
            except Exception as error:
                print(error)
    """
    assert "the run was cancelled" in python(code, orders)


def test_the_interpreter_exits_while_jobs_are_at_work(python, orders, waiting):
    code = """
        import sys, threading, time, millrace, pyarrow
        unread, begun = millrace.read(sys.argv[1]), pyarrow.RecordBatchReader.from_stream(millrace.read(sys.argv[1]))
        begun.read_next_batch()
        def run():
            try:
                millrace.run(sys.argv[2], "wait", parameters={"seconds": 600})
            except millrace.Error:
                pass
        threading.Thread(target=run, daemon=True).start()
        time.sleep(0.2)
        print("end")
    """
    assert python(code, orders, waiting) == "end"
