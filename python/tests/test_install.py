"""What `cmake --install` gives, which is also what every package holds."""

import os
import re
import shlex
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    cmake = re.search(r"^CMAKE_COMMAND:INTERNAL=(.*)", (ROOT / "build/CMakeCache.txt").read_text(), re.MULTILINE)[1]
    subprocess.run([cmake, "--install", ROOT / "build", "--prefix", folder], check=True, capture_output=True)
    return folder


def test_the_module_is_imported_from_the_prefix(prefix, python, orders):
    code = "import millrace, sys; print(millrace._native.__file__, millrace.read(sys.argv[1]).columns[0])"
    modules = prefix / f"lib/python3.{sys.version_info.minor}/site-packages"
    file, column = python(code, orders, env={"PYTHONPATH": str(modules)}).split()
    assert (Path(file).parent, column) == (modules / "millrace", "@id")
    assert (modules / "millrace/py.typed").is_file()


def test_the_packages_in_the_page_have_their_notices(prefix):
    notices = (prefix / "share/doc/millrace/designer-licenses.md").read_text()
    assert "## react-dom" in notices
    assert not re.search(r"^## .*\((?!MIT|ISC|BSD-3-Clause).*\)$", notices, re.MULTILINE), (
        "THIRD_PARTY_NOTICES.md is stale"
    )


def test_the_program_loads_no_library_from_the_current_folder(tmp_path):
    (tmp_path / "libstdc++.so.6").write_text("not a library")
    subprocess.run(["millrace", "--version"], cwd=tmp_path, check=True, capture_output=True)


def test_the_service_keeps_its_token_out_of_the_journal(prefix, example, tmp_path):
    line = re.search(r"^ExecStart=(.*)", (prefix / "share/millrace/millrace.service").read_text(), re.MULTILINE)[1]
    os.mkfifo(tmp_path / "address")
    variables = {
        "MILLRACE": str(prefix / "bin/millrace"),
        "FACTORY": str(example("split-rows")),
        "OPTIONS": "--triggers --port 0",
        "RUNTIME_DIRECTORY": str(tmp_path),
    }
    command = shlex.split(line.replace("$$", "$"))
    with subprocess.Popen(
        command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            with (tmp_path / "address").open() as file:
                address = file.readline().strip()
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                    assert b"designer.js" in page.read()
        finally:
            server.terminate()
        assert address.partition("token=")[2] not in server.stdout.read()
    assert server.returncode == 0


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("co", "convert completions"),
        ("--v", "--version"),
        ("convert in.xml --un", "--unroll"),
        ("convert in.xml --mode ''", "append replace upsert"),
        ("convert in.xml --record -", ""),
        ("run ''", ""),
        ("completions z", "zsh"),
    ],
)
def test_bash_completes(prefix, line, offers):
    script = f"""
        source {prefix}/share/bash-completion/completions/millrace
        COMP_WORDS=(millrace {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _millrace millrace "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[*]}}"
    """
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == offers


def test_the_recipe_names_the_libraries_of_the_environment():
    libraries = (ROOT / "environment.yml").read_text().partition("# Libraries")[2].partition("# Tests")[0]
    recipe = (ROOT / "packages/recipe.yaml").read_text().partition("host:")[2].partition("run:")[0]
    assert re.findall(r"- (\S+) (\S+)\.\*", recipe) == re.findall(r"- (\S+)=(\S+)", libraries)
