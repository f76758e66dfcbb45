"""Builds the pugixml and Arrow program, with the compiler and the Arrow that millrace uses."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from bench.inputs import CACHE


def program() -> Path:
    here = Path(__file__).parent
    toolchain, peers = os.environ["MILLRACE_ENVIRONMENT"], sys.prefix
    command = [
        *(f"{toolchain}/bin/x86_64-conda-linux-gnu-g++", "-std=c++20", "-O3", "-DNDEBUG", "-march=native", "-pthread"),
        *("-isystem", f"{toolchain}/include", "-isystem", f"{peers}/include", "pugixml_to_parquet.cpp"),
        *(f"-L{toolchain}/lib", "-larrow", "-lparquet", f"{peers}/lib/libpugixml.so"),
        f"-Wl,-rpath,{toolchain}/lib:{peers}/lib",
    ]
    recipe = [*command, *(source.read_text() for source in sorted(here.glob("pugixml_*")))]
    built = CACHE / f"pugixml-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    if not built.exists():
        unfinished = built.with_suffix(".unfinished")
        subprocess.run([*command, "-o", unfinished], cwd=here, check=True)
        unfinished.replace(built)
    return built
