import json

from standalone import QUICK_JAVA, Standalone, free_port, page, wait_until

import millrace

SECRET = "open/sesame"
# Small, so that there are many tasks and the join's right is shuffled.
MEMORY = "6MB"
SCRIPT = """
    source(output(id as long, other as long, note as string), store: 'blob', format: 'delimited', container: 'box',
        fileName: 'rows.csv', columnNamesAsHeader: true) ~> rows
    rows select(mapColumn(key = id, text = note)) ~> notes
    rows, notes join(other == key) ~> joined
    joined sort(desc(text, true)) ~> sorted
    sorted keyGenerate(output(place as long), startAt: 1L) ~> numbered
    numbered sink(store: 'blob', format: 'delimited', container: 'box', folderPath: 'out', columnNamesAsHeader: true,
        partitionFileNames: ['result.csv'], partitionBy('hash', 1)) ~> out
"""


def with_store(factory):
    (factory / "linkedService").mkdir()
    (factory / "linkedService/lake.json").write_text(json.dumps({"name": "lake", "properties": {"type": "AmazonS3"}}))
    flow = json.loads((factory / "dataflow/flow.json").read_text())
    for side, name in (("sources", "rows"), ("sinks", "out")):
        flow["properties"]["typeProperties"][side] = [{"name": name, "linkedService": {"referenceName": "lake"}}]
    (factory / "dataflow/flow.json").write_text(json.dumps(flow))
    return factory


def test_a_killed_worker_changes_nothing_and_no_secret_shows(flow, tmp_path):
    factory = with_store(flow(SCRIPT))
    local = factory / "data/lake/box"
    local.mkdir(parents=True)
    rows = (f"{id},{id * 7919 % 400_000},note {id * 31 % 1000} of a row that is long enough\n" for id in range(400_000))
    (local / "rows.csv").write_text("id,other,note\n" + "".join(rows))
    millrace.run(factory, "flow")

    with Standalone(tmp_path / "spark") as cluster:
        cluster.start_all(tmp_path / "store")
        options = f"?endpoint_override=http://127.0.0.1:{cluster.s3_port}&allow_bucket_creation=true"
        millrace.convert(local / "rows.csv", f"s3://tester:{SECRET}@box/rows.csv{options}")
        port = free_port()
        settings = {
            "spark.ui.port": port,
            "spark.eventLog.enabled": "true",
            "spark.eventLog.compress": "false",
            "spark.eventLog.dir": cluster.folder / "events",
            "spark.executor.extraJavaOptions": QUICK_JAVA,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.cores.max": 2,
        }
        flags = [f"--spark-conf={key}={value}" for key, value in settings.items()]
        flags += ["--spark", cluster.master, "--memory", MEMORY, "--connect", f"lake=s3://tester:{SECRET}@box{options}"]
        run = cluster.start("driver", "millrace", "run", factory, "flow", *flags)

        api = f"http://127.0.0.1:{port}/api/v1/applications"
        wait_until(lambda: page(api).count('"id"'), "Spark shows no application")
        api += "/" + json.loads(page(api))[0]["id"]

        def is_reading_a_shuffle():
            assert run.poll() is None, (cluster.folder / "driver.log").read_text()
            jobs = json.loads(page(f"{api}/jobs?status=running"))
            return any(job["description"].endswith("return the matches") and job["numActiveTasks"] for job in jobs)

        wait_until(is_reading_a_shuffle, "the join did not start")
        cluster.kill(cluster.workers[0])
        shown = "".join(
            page(f"{api}/{part}") for part in ("environment", "jobs", "stages?details=true", "allexecutors")
        )
        assert run.wait(300) == 0, (cluster.folder / "driver.log").read_text()

        fetched = tmp_path / "fetched.csv"
        report = millrace.convert(f"s3://tester:{SECRET}@box/out/result.csv{options}", fetched)
        assert report.rows_out == 400_000
        assert fetched.read_bytes() == (local / "out/result.csv").read_bytes()

    kept = b"".join(file.read_bytes() for file in cluster.folder.rglob("*") if file.is_file())
    assert b"SparkListenerExecutorRemoved" in kept
    assert b'"Stage Attempt ID":1' in kept or b"ExecutorLostFailure" in kept
    assert "sesame" not in shown
    assert b"sesame" not in kept
