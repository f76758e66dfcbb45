"""Runs clang-tidy on all cores, and remembers each verdict by the content that decided it."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path

ENVIRONMENT = Path(os.environ["MILLRACE_ENVIRONMENT"])
CACHE = Path(os.environ["MILLRACE_CACHE"]) / "clang-tidy"
TARGET = "x86_64-conda-linux-gnu"
INCLUDE_FOLDERS = [Path("src"), Path("tests")]
COMMON_HEADERS = Path("build/CMakeFiles/millrace_tests.dir/cmake_pch.hxx")
PROJECT_INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
START_OF_FINDING = re.compile(r"^(?=.*\berror: )", re.MULTILINE)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def command_of(object_folder: str) -> list[str]:
    entries = json.loads(Path("build/compile_commands.json").read_text())
    return shlex.split(next(entry["command"] for entry in entries if object_folder in entry["output"]))


def library_flags() -> list[str]:
    """How the build finds and configures the libraries. No path of this clone is in them."""
    words = command_of("millrace_tests.dir")
    flags = [f"--target={TARGET}", f"--gcc-toolchain={ENVIRONMENT}", f"--sysroot={ENVIRONMENT / TARGET / 'sysroot'}"]
    for word, following in pairwise(words):
        if word == "-isystem":
            flags += [word, following]
        elif word.startswith(("-D", "-std=")):
            flags.append(word)
    return flags


def python_flags() -> list[str]:
    """Where the Python module finds the headers of Python and nanobind."""
    words = command_of("millrace_python.dir/native")
    folders = [following for word, following in pairwise(words) if word == "-isystem"]
    return [f"-isystem{folder}" for folder in folders if "python3" in folder]


def precompiled_header(flags: list[str]) -> Path:
    """Parsing the libraries' headers would otherwise take most of each file's time."""
    includes = "".join(line for line in COMMON_HEADERS.read_text().splitlines(True) if line.startswith("#include"))
    header = CACHE / f"{digest(sys.prefix, includes, *flags)}.h"
    compiled = header.with_suffix(".pch")
    if not compiled.exists():
        header.write_text(includes)
        options = ["-x", "c++-header", "-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"]
        subprocess.run(["clang-22", *flags, *options, header, "-o", compiled], check=True)
    return compiled


@cache
def included_by(file: Path) -> list[Path]:
    names = PROJECT_INCLUDE.findall(file.read_text())
    return [folder / name for name in names for folder in [file.parent, *INCLUDE_FOLDERS] if (folder / name).is_file()]


def with_project_headers(source: Path) -> list[Path]:
    files = [source]
    for file in files:
        files.extend(header for header in included_by(file) if header not in files)
    return files


def findings_in(source: Path, flags: list[str]) -> str:
    deciding = [Path(".clang-tidy"), *source.parent.glob(".clang-tidy"), *with_project_headers(source)]
    verdict = CACHE / digest(*flags, *(f"{file}\0{file.read_text()}" for file in deciding))
    if verdict.exists():
        return verdict.read_text()
    run = subprocess.run(["clang-tidy", "--quiet", source, "--", *flags], capture_output=True, text=True, check=False)
    findings = run.stdout.replace(f"{Path.cwd()}/", "")
    if run.returncode != 0 and not findings:
        return f"{source}: error: clang-tidy ended with status {run.returncode}\n{run.stderr}"
    with tempfile.NamedTemporaryFile("w", dir=CACHE, delete=False) as whole:
        whole.write(findings)
    Path(whole.name).replace(verdict)
    return findings


def passes(sources: list[Path]) -> bool:
    if not sources:
        return True
    CACHE.mkdir(parents=True, exist_ok=True)
    flags = library_flags()
    flags += ["-include-pch", str(precompiled_header(flags)), *(f"-I{folder}" for folder in INCLUDE_FOLDERS)]
    module_flags = flags + python_flags()

    def check(source: Path) -> str:
        return findings_in(source, module_flags if source.is_relative_to("python") else flags)

    shown: set[str] = set()
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        for findings in pool.map(check, sources):
            # A fault in a header is found by every file that includes it.
            for finding in START_OF_FINDING.split(findings):
                if finding and finding not in shown:
                    shown.add(finding)
                    print(finding, end="", flush=True)
    return not shown
