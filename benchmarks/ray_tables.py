"""What the driver and each worker spend on synthetic tables, on a cluster on this machine.

    python benchmarks/ray_tables.py [--task link|dedupe] [--rows N] [--workers 1 2 4]

Each run is the whole command, from joining the cluster to the written file, with one thread for
each worker and one worker on each node. The most workers also get a tenth of the rows. The script
fails unless every run writes the very file that one process does.
"""

import argparse
import re
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from harness import LINKWRIGHT, cpu_seconds, measure, print_table
from ray_cluster import local_cluster
from synthetic.tables import generate, with_duplicates

WARM_UP_ROWS = 31_000


def job(task, rows, folder):
    """Write the tables, and return the command's first words."""
    tables = generate(rows, 7)[:2] if task == "link" else with_duplicates(rows, 7)[:1]
    paths = [folder / f"{rows}-{number}.csv" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.write_csv(path)
    return [*LINKWRIGHT, task, *paths]


@contextmanager
def watching(pid):
    """Yield a dict that ends with the CPU seconds of each node's workers, and of Ray itself."""
    first, last, spent, done = {}, {}, {}, threading.Event()

    def look():
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                words = " ".join(process.cmdline())
                is_worker = words.startswith("ray::") or "default_worker.py" in words.split("--")[0]
                if words:  # not one that has just ended
                    is_helper = re.search(r"^ray::\w*(Agent|Spill|Restore)", words)
                    owner = process.ppid() if is_worker and not is_helper else "ray"
                    last[process.pid] = owner, sum(process.cpu_times()[:2])

    def watch():
        while not done.wait(0.5):
            look()

    look()
    first.update(last)
    (thread := threading.Thread(target=watch)).start()
    try:
        yield spent
    finally:
        done.set()
        thread.join()
    for process, (owner, seconds) in last.items():
        spent[owner] = spent.get(owner, 0) + seconds - first.get(process, (None, 0))[1]


def on_ray(command, nodes, log):
    before = cpu_seconds()
    with watching(nodes.pid) as spent:
        cost = measure([*command, "--ray", nodes.address, "--jobs", 1], log)
    driver, own = cpu_seconds() - before, spent.pop("ray")
    total, most = map(int, re.search(r"takes (\d+) MB, at most (\d+)", log.read_text()).groups())
    return {
        "Seconds": f"{cost.seconds:.0f}",
        "CPU seconds": f"{driver + own + sum(spent.values()):.1f}",
        "Of Ray's own": f"{own:.1f}",
        "Busiest worker": f"{max(spent.values()):.1f}",
        "Driver": f"{driver:.1f} ({driver / (driver + own + sum(spent.values())):.1%})",
        "Driver's peak MiB": f"{cost.peak_mib:,.0f}",
        "Index on a node": f"{most:,} of {total:,} MB ({most / total:.0%})",
    }


def runs(task, size, counts, folder):
    commands = {rows: job(task, rows, folder) for rows in (size // 10, size)}
    alone, shared, log = (folder / name for name in ("alone.csv", "shared.csv", "log"))
    expected, warm_up = {}, [*job(task, WARM_UP_ROWS, folder), "-o", shared]
    measure(warm_up)  # compiles the kernels, once for all
    for rows, command in commands.items():
        before = cpu_seconds()
        cost = measure([*command, "-o", alone, "--jobs", 1])
        expected[rows] = alone.read_bytes()
        yield {
            "Rows": f"{rows:,}",
            "Workers": "no Ray",
            "Seconds": f"{cost.seconds:.0f}",
            "CPU seconds": f"{cpu_seconds() - before:.1f}",
            "Driver's peak MiB": f"{cost.peak_mib:,.0f}",
        }
    with local_cluster(object_mib=4_000) as nodes:
        measure([*warm_up, "--ray", nodes.address])
        for count in range(1, max(counts) + 1):
            if count > 1:
                nodes.add()
            for rows in [size] * (count in counts) + [size // 10] * (count == max(counts)):
                figures = on_ray([*commands[rows], "-o", shared], nodes, log)
                if shared.read_bytes() != expected[rows]:
                    sys.exit(f"error: {count} workers wrote another file for {rows:,} rows")
                yield {"Rows": f"{rows:,}", "Workers": count, **figures}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--task", choices=["link", "dedupe"], default="link")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = list(runs(options.task, options.rows, options.workers, Path(folder)))
    print_table([{key: row.get(key, "") for key in found[-1]} for row in found])


if __name__ == "__main__":
    main()
