"""Does a language model count for as much as it should?

    python benchmarks/llm_trust.py [--words 600] [--llm PROVIDER/MODEL]

Without `--llm`, stand-ins answer from the gold, each right at a set rate. "Obeyed" is what the
same answers would give if every word were asked about and every answer followed.
"""

import argparse
import json
import random
import statistics

from harness import data_folder, print_table

from linkwright.datasets.senses import RaganatoDataset
from linkwright.eval import evaluate_senses
from linkwright.linkers.llm import LlmRerankerLinker
from linkwright.linkers.llm.questions import Answer
from linkwright.linkers.llm.verdicts import Verdict
from linkwright.linkers.senses.default import SenseLinker
from linkwright.llm import LlmClient, create_client

TOP_K, SEEDS = 5, 5
RATES = (0.95, 0.8, 0.6, 0.4, None)


class Silent(LlmClient):
    def generate(self, messages, schema, max_tokens):
        raise NotImplementedError


class StandIn(LlmRerankerLinker):
    """Right at a given rate, or with `None` a guesser. A `plausible` error is a likely sense."""

    def __init__(self, links, gold, rate, seed, plausible):
        super().__init__(SenseLinker(), Silent(), "wsd", TOP_K)
        self.links, self.gold, self.rate = links, set(gold), rate
        self.seed, self.plausible = seed, plausible

    def choose(self, source, pairs):
        links, chance = self.links, random.Random(f"{self.seed} {source}")
        if self.rate is None:
            return chance.choice([*pairs, None])
        id_, targets = links.source.ids[source], links.candidates.targets
        right = [pair for pair in pairs if (id_, links.target.ids[targets[pair]]) in self.gold]
        wrong = [pair for pair in pairs if pair not in right] + [None] * bool(right)
        if chance.random() < self.rate:
            return right[0] if right else None
        return wrong[0] if self.plausible else chance.choice(wrong)

    def obeyed(self):
        links, pairs = self.links, []
        for source, id_ in enumerate(links.source.ids):
            own = list(range(*links.candidates.offsets[source : source + 2]))[:TOP_K]
            pair = self.choose(source, own) if len(own) > 1 else next(iter(own), None)
            if pair is not None:
                pairs.append((id_, links.target.ids[links.candidates.targets[pair]]))
        return pairs

    def _ask(self, questioner, case, allowed):
        return Verdict(case, 1, Answer(self.choose(case.source, case.pairs.tolist()), None, True))


class Brief(LlmClient):
    """Cuts short the reason of a model in this process. Its choice comes first, and is the same."""

    def __init__(self, name):
        self.name, self.client = name, create_client(name)

    def generate(self, messages, schema, max_tokens):
        return json.dumps(self.client.complete(messages, schema=schema, max_tokens=16).data)


def sample(words):
    folder = data_folder("wsd")
    archive = folder / "wordnet-3.0" / "wordnet-3.0-princeton.tar.xz"
    mentions, senses, gold = RaganatoDataset(folder / "raganato" / "ALL", wordnet=archive).load()
    mentions = mentions.take(sorted(random.Random(0).sample(range(len(mentions)), words)))
    return SenseLinker().link(mentions, senses), [p for p in gold if p[0] in mentions.positions]


def f1(links, gold):
    return evaluate_senses(links, gold).metrics["f1"]


def stand_ins(links, gold):
    before = f1(links, gold)
    for rate, plausible in [*((rate, False) for rate in RATES), (0.8, True), (0.6, True)]:
        runs = [StandIn(links, gold, rate, seed, plausible) for seed in range(SEEDS)]
        weighed = statistics.mean(f1(run.rerank(links), gold) for run in runs)
        obeyed = statistics.mean(f1(run.obeyed(), gold) for run in runs)
        name = "guesses" if rate is None else f"right {rate:.0%}"
        yield {
            "Stand-in": name + ", errs plausibly" * plausible,
            "Asked": runs[0].counts.asked,
            "F1 before": f"{before:.3f}",
            "Obeyed": f"{obeyed:.3f}",
            "Weighed": f"{weighed:.3f}",
            "Gain kept": f"{(weighed - before) / (obeyed - before):.0%}"
            if obeyed > before
            else "-",
        }


def real_model(links, gold, client):
    after = LlmRerankerLinker(SenseLinker(), client, "wsd", TOP_K).rerank(links)
    yield {
        "Asked": after.counts.asked,
        "Changed": after.counts.changed,
        "Failed": after.counts.failed,
        "Trust": f"{after.trust:.3f}",
        "F1 before": f"{f1(links, gold):.3f}",
        "F1 after": f"{f1(after, gold):.3f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=600)
    parser.add_argument("--llm")
    options = parser.parse_args()
    links, gold = sample(options.words)
    client = options.llm and (Brief if options.llm.startswith("hf/") else create_client)(
        options.llm
    )
    print_table(list(real_model(links, gold, client) if client else stand_ins(links, gold)))


if __name__ == "__main__":
    main()
