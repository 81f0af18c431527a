"""Does a budget go where the errors are? No language model is called.

    python benchmarks/llm_budget.py [--only wsd|ncbi]

The sources are taken in the order in which the reranker asks about them.
"""

import argparse

from harness import data_folder, print_table

from linkwright.datasets.mentions import MEDIC, load_ncbi
from linkwright.datasets.senses import RaganatoDataset
from linkwright.datasets.storage import data_file
from linkwright.eval import evaluate_senses
from linkwright.eval.annotated.linked_mentions import score_mentions
from linkwright.formats import read_entities
from linkwright.linkers.llm.selection import choose_cases
from linkwright.linkers.mentions import MentionLinker
from linkwright.linkers.senses.default import SenseLinker

SHARES = (0.05, 0.1, 0.2, 0.4)
TOP_K = 5


def wsd():
    folder = data_folder("wsd")
    archive = folder / "wordnet-3.0" / "wordnet-3.0-princeton.tar.xz"
    mentions, senses, gold = RaganatoDataset(folder / "raganato" / "ALL", wordnet=archive).load()
    links = SenseLinker().link(mentions, senses)
    yield "WSD ALL", "wsd", links, evaluate_senses(links, gold)


def ncbi():
    folder = data_folder("el") / "ncbi-disease"
    medic = read_entities(data_file(folder, MEDIC))
    mentions, gold = load_ncbi(folder, "test")
    linker = MentionLinker()
    links = linker.link(mentions, medic)
    yield "NCBI Disease, untrained", "el", links, score_mentions(links, gold, medic)
    examples, known = load_ncbi(folder, "train+dev")
    links = linker.fit(examples, medic, known).link(mentions, medic)
    yield "NCBI Disease, trained", "el", links, score_mentions(links, gold, medic)


def errors_reached(task, links, report):
    """Return the number of errors, and the share of them that each budget asks about."""
    outcomes = report.outcomes.select("source_id", "outcome").rows()
    wrong = {id_ for id_, outcome in outcomes if outcome != "correct"}
    order = [links.source.ids[case.source] for case in choose_cases(links, task, TOP_K, None)]
    return len(wrong), {
        share: len(wrong.intersection(order[: int(share * len(links.source))])) / len(wrong)
        for share in SHARES
    }


def main():
    sets = {"wsd": wsd, "ncbi": ncbi}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(sets))
    only = parser.parse_args().only
    rows = []
    for runs in [sets[only]] if only else sets.values():
        for name, task, links, report in runs():
            errors, reached = errors_reached(task, links, report)
            sizes = {"Set": name, "Sources": f"{len(links.source):,}", "Errors": f"{errors:,}"}
            rows.append(sizes | {f"Budget {s:.0%}": f"{r:.1%}" for s, r in reached.items()})
    print_table(rows)


if __name__ == "__main__":
    main()
