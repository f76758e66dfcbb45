"""An archive that runs wherever it is unpacked: what `cmake --install` gives, with its libraries and their licences."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ENVIRONMENT = Path(os.environ["MILLRACE_ENVIRONMENT"])
PUBLIC_DOMAIN = "blessing"  # SQLite's.


def libraries_of(binaries: list[Path]) -> dict[str, Path]:
    """By the name that they are loaded under. The C library is the system's."""
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=True).stdout
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/.+) \(0x", listing)}
    return {name: path for name, path in found.items() if path.is_relative_to(ENVIRONMENT)}


def copy_licences(libraries: set[Path], folder: Path) -> None:
    rows = ["package\tversion\tlicence"]
    for record in sorted(ENVIRONMENT.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if not any(ENVIRONMENT / file in libraries for file in package["files"]):
            continue
        rows.append("\t".join(package[key] for key in ("name", "version", "license")))
        texts = Path(package["extracted_package_dir"], "info/licenses")
        installed = [ENVIRONMENT / file for file in package["files"] if file.startswith("share/licenses/")]
        if texts.is_dir():
            shutil.copytree(texts, folder / package["name"])
        elif installed:
            shutil.copytree(installed[0].parent, folder / package["name"])
        elif package["license"] != PUBLIC_DOMAIN:
            raise SystemExit(f"{texts} is missing; remove {ENVIRONMENT}, so that its packages are fetched again")
    folder.mkdir(exist_ok=True)
    (folder / "packages.tsv").write_text("\n".join(rows) + "\n")


def make(output: Path, name: str) -> Path:
    with tempfile.TemporaryDirectory(dir=output) as work:
        prefix = Path(work, name)
        subprocess.run(
            ["cmake", "--install", "build", "--prefix", prefix, "--strip"], stdout=subprocess.DEVNULL, check=True
        )
        binaries = [prefix / "bin/millrace", *prefix.glob("lib/python*/site-packages/millrace/*.so")]
        libraries = libraries_of(binaries)
        for library, path in libraries.items():
            shutil.copy(path, prefix / "lib" / library)
        for binary in binaries:
            way = (prefix / "lib").relative_to(binary.parent, walk_up=True)
            subprocess.run(["patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{way}", binary], check=True)
        if outside := libraries_of(binaries):
            raise SystemExit(f"these would still be loaded from {ENVIRONMENT}: {', '.join(outside)}")
        copy_licences(set(libraries.values()), prefix / "share/doc/millrace/libraries")
        packed = output / f"{name}.tar.gz"
        subprocess.run(["tar", "-czf", packed, "--owner=0", "--group=0", "-C", work, name], check=True)
    return packed
