"""Many clients at once against `serve` on MEDIC, beside the command and the same work in process.

    python benchmarks/serve_load.py [--clients 16] [--seconds 60] [--encoder none]

A request is one of NCBI Disease's test documents with its mentions, to `POST /link`, or ten of the
mentions' names, to `/reconcile`. The commands run first, so both timings find their vectors cached.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import psutil
from harness import LINKWRIGHT, data_folder, print_table
from serving import serving

from linkwright import link
from linkwright.datasets.mentions import MEDIC, load_ncbi
from linkwright.datasets.storage import data_file
from linkwright.formats import read_entities
from linkwright.linkers.mentions.linker import MentionLinker
from linkwright.linkers.tables.lookup.linker import LookupLinker


def batches():
    """Return the lists of mentions and the lists of names to send."""
    documents, names = defaultdict(list), {}
    for mention in load_ncbi(data_folder("el/ncbi-disease"), "test")[0]:
        text, start, end = mention.context
        documents[text].append({"id": mention.id, "text": text, "start": start, "end": end})
        names[text[start:end]] = None
    records = [{"id": f"q{number}", "name": name} for number, name in enumerate(names)]
    return list(documents.values()), [records[i : i + 10] for i in range(0, len(records) - 9, 10)]


def by_command(rows, target, options):
    """Link all the rows in one file, and return the probability of each source's targets."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "source.parquet"), Path(folder, "links.parquet")
        pl.DataFrame(rows).write_parquet(source)
        subprocess.run([*LINKWRIGHT, "link", source, target, "-qo", output, *options], check=True)
        return answers(
            pl.read_parquet(output).select("source_id", "target_id", "probability").rows()
        )


def answers(triples):
    found = defaultdict(dict)
    for source, target, probability in triples:
        found[source][target] = probability
    return found


def ask(client, batch):
    if "text" in batch[0]:
        links = client.post("/link", json={"mentions": batch}).raise_for_status().json()["links"]
        return answers(
            (each["source_id"], each["target_id"], each["probability"]) for each in links
        )
    queries = json.dumps({row["id"]: {"query": row["name"]} for row in batch})
    reply = client.post("/reconcile", data={"queries": queries}).raise_for_status().json()
    best = [(key, each) for key in reply for each in reply[key]["result"][:1]]
    return answers((key, each["id"], each["score"] / 100) for key, each in best)


def same(ours, theirs):
    return ours.keys() == theirs.keys() and all(abs(ours[k] - theirs[k]) < 1e-3 for k in ours)


def drive(address, work, expected, end):
    """Return the seconds, size and differing answers of each request, and how many failed."""
    done, errors = [], 0
    with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
        while (start := time.perf_counter()) < end:
            batch = next(work)
            try:
                found = ask(client, batch)
            except httpx.HTTPError:
                errors += 1
                continue
            wrong = sum(not same(found[row["id"]], expected.get(row["id"], {})) for row in batch)
            done.append((time.perf_counter() - start, len(batch), wrong))
    return done, errors


def in_process(work, target, linkers, seconds):
    """Return how many items were linked, and in how long."""
    count, start = 0, time.perf_counter()
    for batch in cycle(work):
        link(read_entities(batch), target, method=linkers["text" in batch[0]])
        count += len(batch)
        if (spent := time.perf_counter() - start) > seconds:
            break
    return np.array([count, spent])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--encoder")
    given = parser.parse_args()
    options = ["--encoder", given.encoder] if given.encoder else []
    medic, (documents, names) = data_file(data_folder("el/ncbi-disease"), MEDIC), batches()
    expected = by_command([row for batch in documents for row in batch], medic, options)
    lookup = [*options, "--method", "lookup", "--min-probability", "0"]
    expected |= by_command([row for batch in names for row in batch], medic, lookup)
    work = [batch for both in zip(documents, cycle(names)) for batch in both]

    target, mentions = read_entities(medic), MentionLinker(encoder=given.encoder or "auto")
    linkers = {True: mentions, False: LookupLinker(mentions)}
    for batch in work[:2]:
        in_process([batch], target, linkers, 0)
    with serving(medic, *options) as (server, address), ThreadPoolExecutor(given.clients) as pool:
        # Before and after, so that a drift in the machine's load falls on both.
        alone = in_process(work, target, linkers, given.seconds / 6)
        start, memory = time.perf_counter(), []
        shares = [
            islice(cycle(work), client * len(work) // given.clients, None)
            for client in range(given.clients)
        ]
        runs = [pool.submit(drive, address, w, expected, start + given.seconds) for w in shares]
        while not all(run.done() for run in runs):
            memory.append(psutil.Process(server.pid).memory_info().rss / 2**20)
            time.sleep(0.2)
        spent = time.perf_counter() - start
        alone += in_process(work[len(work) // 2 :], target, linkers, given.seconds / 6)

    seconds, sizes, wrong = np.array([each for run in runs for each in run.result()[0]]).T
    errors, rate = sum(run.result()[1] for run in runs), sizes.sum() / spent
    quarters = [f"{part.max():.0f}" for part in np.array_split(np.array(memory), 4)]
    figures = {
        "Requests": len(seconds),
        "Errors": errors,
        "Answers unlike the command's": f"{wrong.sum():.0f} of {sizes.sum():.0f}",
        "Items a second, served": f"{rate:.1f}",
        "Items a second, in process": f"{alone[0] / alone[1]:.1f}",
        "Ratio": f"{rate * alone[1] / alone[0]:.2f}",
        "p50, ms": f"{1000 * np.percentile(seconds, 50):.0f}",
        "p99, ms": f"{1000 * np.percentile(seconds, 99):.0f}",
        "Peak MiB in each quarter": ", ".join(quarters),
    }
    print_table([{"Figure": name, "Value": value} for name, value in figures.items()])
    sys.exit(bool(errors or wrong.any()))


if __name__ == "__main__":
    main()
