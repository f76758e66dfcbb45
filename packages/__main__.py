"""Makes a package in build/packages. Run it as ./dev package."""

import argparse
import os
import re
import subprocess
from pathlib import Path

from packages import archive

OUTPUT = Path("build/packages").absolute()


def version() -> str:
    found: list[str] = re.findall(r'version = "(.+)"', Path("src/base/version.h").read_text())
    return found[0]


def make_conda_package(flags: list[str]) -> None:
    # With one folder for every build, the compiler's cache serves the next.
    command = ["rattler-build", "build", "--recipe", "packages", "--channel", "conda-forge", "--no-build-id"]
    command += ["--output-dir", str(OUTPUT), "--env-isolation", "none"]
    launcher = f"{os.environ['MILLRACE_ENVIRONMENT']}/bin/ccache"
    variables = os.environ | {"MILLRACE_VERSION": version(), "CMAKE_CXX_COMPILER_LAUNCHER": launcher}
    subprocess.run([*command, *flags], env=variables, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument("kind", choices=["archive", "conda"])
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="for rattler-build")
    arguments = parser.parse_args()
    OUTPUT.mkdir(parents=True, exist_ok=True)
    if arguments.kind == "conda":
        make_conda_package(arguments.flags)
    else:
        print(archive.make(OUTPUT, f"millrace-{version()}-linux-x86_64"))


main()
