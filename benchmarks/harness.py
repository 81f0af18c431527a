"""What the benchmarks share: data, peers' environments, whole-process timing and tables."""

import os
import resource
import runpy
import shlex
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LINKWRIGHT = [sys.executable, "-m", "linkwright"]
RELEASE = "32b0b1b"

# A child's peak memory starts at its parent's, so a bare interpreter starts the command.
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""
_MAXRSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10


@dataclass(frozen=True)
class Cost:
    """Wall time from start to exit, and the peak resident memory of the largest process."""

    seconds: float
    peak_mib: float


def data_folder(name):
    """Return a folder of the public data sets, which lie in $LINKWRIGHT_DATA or ../shared/data."""
    folder = Path(os.environ.get("LINKWRIGHT_DATA", ROOT.parent / "shared" / "data"), name)
    if not folder.is_dir():
        sys.exit(f"error: {folder} is missing; set LINKWRIGHT_DATA to the folder of data sets")
    return folder


def peer_python(name, requirements, needs=None):
    """Return the Python of a peer's own environment, kept in $LINKWRIGHT_PEERS or .venv-peers."""
    install = runpy.run_path(str(ROOT / "scripts" / "environment.py"))["install"]
    folder = Path(os.environ.get("LINKWRIGHT_PEERS") or ROOT / ".venv-peers", name).absolute()
    return install(folder, requirements, needs=needs or set(requirements)) / "python"


def released_python():
    """Return the Python of an environment that holds Linkwright 0.1, from this clone's history."""
    wanted = f"linkwright[serve] @ git+file://localhost{ROOT.as_posix()}@{RELEASE}"
    return peer_python("released", [wanted], needs={RELEASE})


def environment_of(python):
    """Return the variables to run a Python with. Another one must not import this checkout."""
    # Without cached bytecode, every run would be charged for compiling its imports.
    variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    return variables if str(python) == sys.executable else variables | {"PYTHONPATH": ""}


def measure(command, log=None):
    """Run a command once and return its `Cost`. Its output goes to `log`, or shows if it fails."""
    words = [str(word) for word in command]
    finished = subprocess.run(
        [sys.executable, "-S", "-c", _STOPWATCH, *words],
        env=environment_of(words[0]),
        capture_output=True,
        errors="replace",
    )
    if finished.returncode:
        sys.exit(f"{finished.stderr}error: this failed: {shlex.join(words)}")
    if log:
        log.write_text(finished.stderr)
    seconds, peak = map(float, finished.stdout.split())
    return Cost(seconds, peak / _MAXRSS_PER_MIB)


def cpu_seconds():
    """Return the processor time of all the commands that have ended so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(commands, *, runs, warm_ups):
    """Return the median time and the highest peak memory of each command in a dict, by its key.

    The commands take turns, so that a change in the machine's load falls on all alike.
    """
    rounds = [
        {name: measure(command) for name, command in commands.items()}
        for _ in range(warm_ups + runs)
    ][warm_ups:]
    return {
        name: Cost(
            statistics.median(costs[name].seconds for costs in rounds),
            max(costs[name].peak_mib for costs in rounds),
        )
        for name in commands
    }


def print_table(rows):
    """Print dicts that share their keys as a Markdown table."""
    header = list(rows[0])
    lines = [header, *([str(row[key]).replace("|", r"\|") for key in header] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
