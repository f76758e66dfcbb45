import json
import pickle
import re
import subprocess
from datetime import date

import polars as pl
import pytest

import millrace
from millrace import _options

# They choose the form of what the program prints, or are parameters of their own in Python.
NOT_KEYWORDS = {"--help", "--json", "--output", "--sarif", "--junit", "--coverage", "--spark", "--spark-conf"}


def define_pipeline(factory, activities, **more):
    (factory / "pipeline").mkdir(exist_ok=True)
    (factory / "pipeline/job.json").write_text(
        json.dumps({"name": "job", "properties": {"activities": activities, **more}})
    )
    return factory


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("convert", _options.ConvertOptions),
        ("run", _options.RunOptions),
        ("preview", _options.PreviewOptions),
        ("check", _options.CheckOptions),
        ("test", _options.CaseOptions),
    ],
)
def test_the_keywords_are_the_flags_of_the_program(command, options):
    text = subprocess.run(["millrace", command, "--help"], capture_output=True, text=True, check=True).stdout
    flags = set(re.findall(r"^ +(?:-\w, +)?(--[a-z-]+)", text.partition("Examples:")[0], re.MULTILINE))
    assert set(map(_options.flag_of, options.__annotations__)) - NOT_KEYWORDS == flags - NOT_KEYWORDS


def test_the_version_is_the_programs():
    assert subprocess.check_output(["millrace", "--version"], text=True) == f"millrace {millrace.__version__}\n"


def test_an_unknown_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="unexpected option 'tables'"):
        millrace.read("in.xml", tables=True)


def test_a_wrong_value_is_a_wrong_call():
    with pytest.raises(millrace.Error, match="--threads.*not in range") as raised:
        millrace.convert("in.xml", "out.csv", threads=0)
    assert raised.value.diagnostic.code == "bad-call"


def test_a_path_need_not_be_utf8(tmp_path):
    path = tmp_path / "caf\udce9.csv"
    path.write_text("a\n1\n")
    assert millrace.convert(path, tmp_path / "out.json").rows_out == 1


def test_a_flow_writes_its_sink(example):
    factory = example("split-rows")
    report = millrace.run(factory, "colors")
    written = pl.read_csv(factory / "data/lake/files/vertical/vertical.csv")
    assert written.equals(pl.read_csv(factory / "expected/vertical.csv"))
    assert (report.rows_out, report.tables) == (len(written), {})


def test_a_pipeline_takes_parameters_of_each_type(tmp_path):
    given = {"text": "-a=b", "big": 2**62 + 1, "flag": True, "items": ["é", 1], "day": date(2024, 5, 1)}
    types = {"text": "String", "big": "Int", "flag": "Bool", "items": "Array", "day": "String"}
    value = [
        {"key": name, "value": {"type": "Expression", "content": f"@pipeline().parameters.{name}"}} for name in given
    ]
    properties = {"variableName": "pipelineReturnValue", "setSystemVariable": True, "value": value}
    activity = {"name": "Give", "type": "SetVariable", "typeProperties": properties}
    factory = define_pipeline(tmp_path, [activity], parameters={name: {"type": kind} for name, kind in types.items()})
    report = millrace.run(factory, "job", parameters=given)
    assert report.details["run"]["pipelineReturnValue"] == given | {"day": "2024-05-01"}


def test_a_failed_pipeline_raises_its_cause_and_can_be_resumed(tmp_path):
    stop = {"name": "Stop", "type": "Fail", "typeProperties": {"message": "no orders came", "errorCode": "7"}}
    with pytest.raises(millrace.Error, match="no orders came") as raised:
        millrace.run(define_pipeline(tmp_path, [stop]), "job")
    error = pickle.loads(pickle.dumps(raised.value))
    define_pipeline(tmp_path, [{"name": "Stop", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 0}}])
    assert millrace.run(tmp_path, resume=error.details["runId"]).details["run"]["status"] == "Succeeded"


def test_an_error_quotes_the_script(flow):
    factory = flow("source(output(amount as long)) ~> given\ngiven filter(amuont > 0) ~> paid")
    with pytest.raises(millrace.Error, match=r"(?s)filter\(amuont > 0\).*\^{6}") as raised:
        millrace.preview(factory, "flow", sources={"given": pl.DataFrame({"amount": [1]})})
    diagnostic = raised.value.diagnostic
    assert (diagnostic.code, diagnostic.line, diagnostic.hint) == ("unknown-column", 2, "did you mean `amount`?")


def test_preview_gives_the_first_rows_at_a_step(example):
    given = {"users": pl.DataFrame({"UserId": ["1", "2"], "FavoriteColor": ["red,blue", "green"]})}
    preview = millrace.preview(example("split-rows"), "colors", at="listed", rows=1, sources=given)
    assert (pl.DataFrame(preview).rows(), preview.has_more) == ([("1", ["red", "blue"])], True)


def test_check_is_true_only_without_errors(example):
    factory = example("split-rows")
    assert millrace.check(factory, execute=True)
    path = factory / "dataflow/colors.json"
    path.write_text(path.read_text().replace("split(FavoriteColor", "splt(FavoriteColor"))
    findings = millrace.check(factory)
    assert not findings
    assert findings.errors[0].hint == "did you mean `split`?"
    assert ("colors", "error") in [(each.name, each.status) for each in findings.resources]
