"""Time to link all NCBI Disease mentions to MEDIC, beside Gilda, with both indexes built.

    python benchmarks/mentions_speed.py [--runs 5] [--encoders none auto] [--without-gilda]

A first call, which learns word statistics, is apart. The encoder's disk cache is used for
MEDIC's names only, so every timed call encodes its mentions afresh.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import ROOT, data_folder, peer_python, print_table

from linkwright.datasets.mentions import MEDIC, load_ncbi
from linkwright.datasets.storage import data_file
from linkwright.encoders import TextEncoder
from linkwright.eval.annotated.linked_mentions import score_mentions
from linkwright.formats import read_entities
from linkwright.linkers.mentions import MentionLinker
from linkwright.sources.index import AliasIndex


def gilda(mentions, medic, runs):
    job = {
        "concepts": medic.table.select("id", "labels").rows(),
        "mentions": mentions.names.to_list(),
        "runs": runs,
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job.json")
        path.write_text(json.dumps(job), encoding="utf-8")
        command = [peer_python("gilda", ["gilda"]), ROOT / "benchmarks/peers/gilda_link.py", path]
        result = json.loads(subprocess.check_output(command))
    pairs = [pair for pair in zip(mentions.ids, result["answers"], strict=True) if pair[1]]
    return result["seconds"], pairs


def ours(mentions, medic, runs, name):
    stored = fresh = None
    if name != "none":
        named = () if name == "auto" else (name,)
        stored, fresh = TextEncoder(*named), TextEncoder(*named, cache=False)
    index, linker = AliasIndex.build(medic, stored), MentionLinker(encoder=fresh)
    seconds = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        links = linker.link(mentions, index)
        seconds.append(time.perf_counter() - start)
    return seconds, links.pairs()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--encoders", nargs="+", default=["none", "auto"])
    parser.add_argument("--without-gilda", action="store_true")
    args = parser.parse_args()
    folder = data_folder("el") / "ncbi-disease"
    medic = read_entities(data_file(folder, MEDIC))
    mentions, gold = load_ncbi(folder, "train+dev+test")
    results = {} if args.without_gilda else {"Gilda": gilda(mentions, medic, args.runs)}
    for name in args.encoders:
        results[f"Linkwright, encoder {name}"] = ours(mentions, medic, args.runs, name)
    medians = {name: statistics.median(seconds[1:]) for name, (seconds, _) in results.items()}
    print_table(
        [
            {
                "System": name,
                "Accuracy": f"{score_mentions(pairs, gold, medic).metrics['accuracy']:.3f}",
                "First call, s": f"{seconds[0]:.2f}",
                "Later calls, s": f"{medians[name]:.2f}",
                "Mentions a second": f"{len(mentions) / medians[name]:,.0f}",
                "Time, relative": f"{medians[name] / next(iter(medians.values())):.2f}",
            }
            for name, (seconds, pairs) in results.items()
        ]
    )


if __name__ == "__main__":
    main()
