"""Check the base install's dependencies. Needs the `installs` extra, and a package index.

python scripts/check_install.py wheels    every one has a wheel on each usual platform
python scripts/check_install.py lowest    the lowest versions allowed can link and score
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
UV = (sys.executable, "-m", "uv", "--quiet")
# Between them these load every base dependency that a default job uses.
COMMANDS = (
    "--help",
    "link {data}/shop.csv {data}/supplier.csv -o links.xlsx",
    "link {data}/members.csv {data}/entrants.csv -o links.sssom.tsv",
    "eval links.xlsx {data}/gold.csv",
    "link western.csv terms.obo -o links.ttl",
    "link note.txt terms.obo -o links.sqlite#mentions",
    "link terms.obo terms.obo -o links.rdf",
    "link note.txt {data}/tiny-wordnet",
    "index terms.obo -o index",
)
FILES = {
    "western.csv": "id,name\nMESH:D1,fièvre\nMESH:D2,cough\n".encode("cp1252"),
    "terms.obo": b"[Term]\nid: X:1\nname: fever\n[Term]\nid: X:2\nname: cough\nis_a: X:1\n",
    "note.txt": b"The mouse on the river bank had a fever and a cough.\n",
}


def wheels() -> list[str]:
    """Return the platforms on which some dependency would have to be built."""
    command = (*UV, "pip", "compile", "pyproject.toml", "--only-binary", ":all:")
    return [
        platform
        for platform in PLATFORMS
        if _fails(*command, "--python-version", "3.11", "--python-platform", platform, cwd=ROOT)
    ]


def lowest() -> list[str]:
    """Return the commands that fail with the lowest version of each direct dependency."""
    with tempfile.TemporaryDirectory() as folder:
        python = Path(folder, "venv", "Scripts" if os.name == "nt" else "bin", "python")
        install = (*UV, "pip", "install", "--python", python, "--resolution", "lowest-direct")
        if _fails(*UV, "venv", "--python", sys.executable, "venv", cwd=folder):
            return ["venv"]
        if _fails(*install, "--only-binary", ":all:", "-r", "pyproject.toml", cwd=ROOT):
            return ["the dependencies"]
        if _fails(*install[:-2], "--no-deps", ROOT, cwd=folder):
            return ["the package"]
        for name, content in FILES.items():
            Path(folder, name).write_bytes(content)
        failed = []
        for command in COMMANDS:
            words = [word.format(data=ROOT / "examples/data") for word in command.split()]
            if _fails(python, "-I", "-m", "linkwright", *words, cwd=folder):
                failed.append(command)
        return failed


def _fails(*command: str | Path, cwd: str | Path) -> bool:
    return bool(subprocess.run(command, cwd=cwd, stdout=subprocess.DEVNULL).returncode)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("check", choices=("wheels", "lowest"))
    failures = {"wheels": wheels, "lowest": lowest}[parser.parse_args().check]()
    sys.exit(f"failed: {'; '.join(failures)}" if failures else 0)
