"""Checks the format, style and types of the sources. Run it as ./dev lint."""

import argparse
import subprocess
import sys
from pathlib import Path

from tools import clang_tidy, layers

SOURCE_FOLDERS = ["src", "tests", "bench", "tools", "python", "packages", "web"]
PAGE_TOOLS = "web/node_modules/.bin"


def files_under(paths: list[Path], *suffixes: str) -> list[Path]:
    found = {file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])}
    return sorted(file for file in found if file.suffix in suffixes and "node_modules" not in file.parts)


def passes(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files], check=False).returncode == 0


def chosen_paths() -> list[Path]:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("--relative-to", type=Path, default=Path.cwd(), help=argparse.SUPPRESS)
    parser.add_argument("paths", nargs="*", help="files or folders; by default all sources")
    arguments = parser.parse_args()
    paths: list[Path] = []
    for name in arguments.paths:
        path = (arguments.relative_to / name).resolve()
        if not path.exists() or not path.is_relative_to(Path.cwd()):
            parser.error(f"{name} is not a file or folder of the project")
        if path != Path.cwd():
            paths.append(path.relative_to(Path.cwd()))
    return paths or [Path(folder) for folder in SOURCE_FOLDERS]


def main() -> int:
    paths = chosen_paths()
    cpp = files_under(paths, ".cpp", ".h")
    python = files_under(paths, ".py", ".pyi")
    typed_python = [file for file in python if "tests" not in file.parts]
    # The benchmarks' peers include libraries that only their own environment has.
    compiled = [file for file in cpp if file.suffix == ".cpp" and not file.is_relative_to("bench")]
    page = [file for file in files_under(paths, ".ts", ".tsx", ".css") if file.is_relative_to("web")]
    typescript = [file for file in page if file.suffix != ".css"]
    results = {
        "clang-format": passes(["clang-format", "--dry-run", "--Werror"], cpp),
        "the order of folders": layers.passes(cpp),
        "ruff format": passes(["ruff", "format", "--check", "--quiet"], python),
        "ruff check": passes(["ruff", "check", "--quiet"], python),
        "mypy": passes([sys.executable, "-m", "mypy", "--no-error-summary"], typed_python),
        "prettier": passes([f"{PAGE_TOOLS}/prettier", "--check", "--log-level=warn"], page),
        "eslint": passes([f"{PAGE_TOOLS}/eslint", "--max-warnings=0"], typescript),
        "tsc": passes([f"{PAGE_TOOLS}/tsc", "--project"], [Path("web")] if typescript else []),
        "clang-tidy": clang_tidy.passes(compiled),
    }
    failed = [tool for tool, passed in results.items() if not passed]
    count = len(cpp) + len(python) + len(page)
    print(f"lint: {', '.join(failed)} found faults" if failed else f"lint: {count} files are clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
