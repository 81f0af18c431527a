"""Many clients at once against `serve` on MEDIC, beside release 0.1; and a small request's time.

    python benchmarks/serve_load.py [--clients 16] [--seconds 30] [--without-released]

A request is one of NCBI Disease's documents with its mentions, to `POST /link`, or ten of the
mentions' names, to `/reconcile`. Both servers find the vectors in the cache.
The largest request is as much plain text as the default limits allow.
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
from harness import LINKWRIGHT, data_folder, print_table, released_python
from serving import serving

from linkwright.datasets.mentions import MEDIC, load_ncbi
from linkwright.datasets.storage import data_file
from linkwright.server.guards import Limits

SMALL_REQUESTS, PAUSE = 40, 0.1


def batches():
    """Return the lists of mentions and the lists of names to send."""
    documents, names = defaultdict(list), {}
    for mention in load_ncbi(data_folder("el/ncbi-disease"), "test")[0]:
        text, start, end = mention.context
        documents[text].append({"id": mention.id, "text": text, "start": start, "end": end})
        names[text[start:end]] = None
    records = [{"id": f"q{number}", "name": name} for number, name in enumerate(names)]
    return list(documents.values()), [records[i : i + 10] for i in range(0, len(records) - 9, 10)]


def largest(size):
    """Return the body of a request of just under so many bytes."""
    limits, corpus = Limits(), load_ncbi(data_folder("el/ncbi-disease"), "train+dev+test")[0]
    text = "\n\n".join(corpus.texts)
    text = (text * (size // len(text) + 1))[: int(0.99 * size)]
    parts = {str(at): text[at : at + limits.text] for at in range(0, len(text), limits.text)}
    return json.dumps({"text": parts})


def by_command(rows, target, *options):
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


def client_of(address):
    return httpx.Client(base_url=address, timeout=600, trust_env=False)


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


def drive(client, work, expected, end):
    """Return the seconds, size and differing answers of each request."""
    done = []
    with client:
        while (start := time.perf_counter()) < end:
            found = ask(client, batch := next(work))
            wrong = sum(not same(found[row["id"]], expected.get(row["id"], {})) for row in batch)
            done.append((time.perf_counter() - start, len(batch), wrong))
    return done


def under_load(server, address, work, expected, given):
    process, clients = (
        psutil.Process(server.pid),
        [client_of(address) for _ in range(given.clients)],
    )
    firsts = (number * len(work) // given.clients for number in range(given.clients))
    shares = [islice(cycle(work), first, None) for first in firsts]
    with ThreadPoolExecutor(given.clients) as pool:
        start, before = time.perf_counter(), sum(process.cpu_times()[:2])
        runs = [
            pool.submit(drive, client, share, expected, start + given.seconds)
            for client, share in zip(clients, shares, strict=True)
        ]
        seconds, sizes, wrong = np.array([each for run in runs for each in run.result()]).T
    return {
        "Items a second": sizes.sum() / (time.perf_counter() - start),
        "Items a second of the server's CPU": sizes.sum() / (sum(process.cpu_times()[:2]) - before),
        "Median, ms": 1000 * np.median(seconds),
        "99th percentile, ms": 1000 * np.percentile(seconds, 99),
        "Memory at the end, MiB": process.memory_info().rss / 2**20,
    }, (int(wrong.sum()), int(sizes.sum()))


def small_times(client, work, going_on):
    """Time one request after another, with a pause between them."""
    seconds = []
    for batch in cycle(work[:SMALL_REQUESTS]):
        time.sleep(PAUSE)
        if not going_on(len(seconds)):
            break
        start = time.perf_counter()
        ask(client, batch)
        seconds.append(time.perf_counter() - start)
    return np.array(seconds)


def beside_the_largest(address, work, size):
    body, headers = largest(size), {"content-type": "application/json"}
    with client_of(address) as client, client_of(address) as other, ThreadPoolExecutor(1) as pool:
        idle = small_times(client, work, lambda count: count < SMALL_REQUESTS)
        large = pool.submit(other.post, "/link", content=body, headers=headers)
        busy = small_times(client, work, lambda _: not large.done())
        large.result().raise_for_status()
    return [
        {
            "A small request, ms": name,
            "Idle": f"{1000 * np.percentile(idle, rank):.0f}",
            f"During the largest ({len(busy)} sent)": f"{1000 * np.percentile(busy, rank):.0f}",
            "Ratio": f"{np.percentile(busy, rank) / np.percentile(idle, rank):.2f}",
        }
        for name, rank in (("median", 50), ("95th percentile", 95), ("slowest", 100))
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--without-released", action="store_true")
    parser.add_argument("--largest", type=int, default=Limits().body, help="its bytes")
    given = parser.parse_args()
    medic, (documents, names) = data_file(data_folder("el/ncbi-disease"), MEDIC), batches()
    expected = by_command([row for batch in documents for row in batch], medic)
    lookup = "--method", "lookup", "--min-probability", "0"
    expected |= by_command([row for batch in names for row in batch], medic, *lookup)
    work = [batch for both in zip(documents, cycle(names)) for batch in both]

    with serving(medic) as (server, address):
        ours, (wrong, count) = under_load(server, address, work, expected, given)
        waits = beside_the_largest(address, work, given.largest)
    rows = [{"Figure": name, "Now": f"{value:,.0f}"} for name, value in ours.items()]
    if not given.without_released:
        python = released_python()
        # It encodes more of the mentions, and so would not find them all in the cache.
        with serving(medic, python=python) as (server, address):
            with client_of(address) as client:
                for batch in documents, names:
                    items = [row for rows_ in batch for row in rows_]
                    for at in range(0, len(items), Limits().batch):
                        ask(client, items[at : at + Limits().batch])
            theirs, _ = under_load(server, address, work, expected, given)
        for row, (name, value) in zip(rows, theirs.items(), strict=True):
            row |= {"0.1": f"{value:,.0f}", "Ratio": f"{ours[name] / value:.2f}"}
    print_table(rows)
    print(f"\nAnswers unlike the command's: {wrong} of {count:,}.\n")
    print_table(waits)
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
