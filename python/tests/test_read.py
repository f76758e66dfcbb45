import json
import logging
import ssl
import subprocess
import threading
from datetime import date
from decimal import Decimal
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import millrace


@pytest.fixture
def people(tmp_path):
    path = tmp_path / "people.xml"
    path.write_text(
        '<people><person id="007"><born>1990-01-31</born><owes>1.50</owes><tag>a</tag><tag>b</tag></person>'
        '<person id="008"><born>-</born><owes>20.00</owes></person></people>'
    )
    return path


@pytest.fixture
def broken_late(tmp_path, orders):
    """With a pinned schema there is no survey, so the fault is met only while rows flow."""
    millrace.convert(orders, tmp_path / "orders.parquet", save_schema=tmp_path / "schema.json")
    (tmp_path / "broken.xml").write_text(orders.read_text().replace("<amount>199999.50<", "<amount>many<"))
    return millrace.read(tmp_path / "broken.xml", schema=tmp_path / "schema.json")


def test_gives_typed_columns(people):
    assert pa.table(millrace.read(people, null="-")).to_pylist() == [
        {"@id": "007", "born": date(1990, 1, 31), "owes": Decimal("1.50"), "tag": ["a", "b"]},
        {"@id": "008", "born": None, "owes": Decimal("20.00"), "tag": None},
    ]


def test_gives_what_convert_writes(tmp_path, orders):
    report = millrace.convert([orders], tmp_path / "orders.parquet")
    assert (report.rows_in, report.rows_out) == (200_000, 200_000)
    assert pa.table(millrace.read(orders)).equals(pq.read_table(tmp_path / "orders.parquet"))


def test_each_library_takes_all_of_one_stream(orders):
    stream = millrace.read(orders)
    assert stream.columns == ["@id", "note", "amount"]
    assert duckdb.sql("SELECT * FROM stream LIMIT 1").fetchall()[0][0] == 0
    assert pl.DataFrame(stream)["@id"].to_list() == list(range(200_000))
    assert len(pd.DataFrame.from_arrow(stream)) == 200_000
    assert duckdb.sql('SELECT count(*) FROM stream a JOIN stream b USING ("@id")').fetchall() == [(200_000,)]


def test_two_readers_at_once_each_get_all_rows(orders):
    stream = millrace.read(orders)
    readers = [pa.RecordBatchReader.from_stream(stream) for _ in range(2)]
    assert [reader.read_all().num_rows for reader in readers] == [200_000, 200_000]


def test_batches_come_in_order_and_end_with_a_report(orders):
    stream = millrace.read(orders, threads=4)
    assert stream.report() is None
    frames = [pl.DataFrame(batch) for batch in stream.batches()]
    assert len(frames) > 10
    assert pl.concat(frames)["@id"].to_list() == list(range(200_000))
    assert stream.report().rows_out == 200_000


def test_a_stream_that_is_not_read_holds_the_job_back(orders):
    stream = millrace.read(orders, threads=2, memory="20MB")
    batches = stream.batches()
    next(batches)
    millrace.convert(orders, orders.with_suffix(".csv"))
    assert stream.report() is None


def test_options_take_values_that_look_like_flags(tmp_path):
    (tmp_path / "-in.csv").write_text("id;colors\n-999;red,blue\n2;--\n")
    stream = millrace.read(tmp_path / "-in.csv", null=["-999", "--"], split={"colors": ","}, type={"id": "long"})
    assert pl.DataFrame(stream).rows() == [(None, "red"), (None, "blue"), (2, None)]


def test_no_records_is_a_stream_with_columns(tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n")
    assert pl.DataFrame(millrace.read(tmp_path / "in.csv")).shape == (0, 2)


def test_a_fault_that_the_survey_finds_is_raised_by_read(tmp_path):
    (tmp_path / "in.xml").write_text("<a>\n<b></a>")
    with pytest.raises(millrace.Error, match=r"in\.xml:2.*error\[bad-xml\]") as raised:
        millrace.read(tmp_path / "in.xml")
    assert (raised.value.diagnostic.code, raised.value.diagnostic.line) == ("bad-xml", 2)


@pytest.mark.parametrize("take", [pa.table, pl.DataFrame, lambda rows: duckdb.from_arrow(rows).fetchall()])
def test_a_late_fault_never_passes_for_the_end(broken_late, take):
    with pytest.raises(Exception, match="`many` in column"):
        take(broken_late)


def test_batches_raise_a_late_fault_as_it_is(broken_late):
    with pytest.raises(millrace.Error) as raised:
        list(broken_late.batches())
    assert raised.value.diagnostic.code == "bad-value"


def test_a_second_pass_refuses_other_columns(tmp_path):
    path = tmp_path / "in.json"
    path.write_text(json.dumps([{"a": 1}, {"a": 2}]))
    stream = millrace.read(path)
    assert pa.table(stream).num_rows == 2
    path.write_text(json.dumps([{"a": "x"}, {"a": "y"}]))
    with pytest.raises(millrace.Error, match="columns have changed"):
        pa.table(stream)


def test_standard_input_is_read_once(python):
    code = """
        import millrace
        stream = millrace.read("-")
        print(sum(map(len, stream.batches())))
        try:
            next(stream.batches())
        except millrace.Error as error:
            print(error.diagnostic.code)
    """
    assert python(code, input="a,b\n1,2\n").split() == ["1", "cannot-read-again"]


def test_a_file_that_is_left_out_is_a_warning(tmp_path, people):
    (tmp_path / "bad.xml").write_text("<people><person>")
    with pytest.warns(millrace.DataWarning, match=r"bad\.xml") as caught:
        millrace.convert([people, tmp_path / "bad.xml"], tmp_path / "out.csv", skip_bad_files=True)
    assert caught[0].filename == __file__


def test_the_report_of_a_stream_names_a_file_that_was_left_out(tmp_path, people):
    (tmp_path / "bad.xml").write_text("<people><person>")
    stream = millrace.read([people, tmp_path / "bad.xml"], skip_bad_files=True)
    assert pa.table(stream).num_rows == 2
    with pytest.warns(millrace.DataWarning, match=r"bad\.xml"):
        stream.report()


def test_ssl_cert_file_names_the_authorities_of_a_download(tmp_path, people, monkeypatch):
    pem = tmp_path / "server.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"https://127.0.0.1:{server.server_port}/{people.name}"
        with pytest.raises(millrace.Error, match="certificate"):
            millrace.read(address)
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert pa.table(millrace.read(address)).num_rows == 2
        server.shutdown()


def test_notes_are_logged(people, caplog):
    with caplog.at_level(logging.INFO, "millrace"):
        millrace.read(people)
    assert "/people/person" in caplog.text
