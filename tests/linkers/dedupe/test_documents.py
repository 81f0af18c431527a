import random
import string

import polars as pl

import linkwright


def test_documents_from_one_template_are_not_one_thing():
    rng = random.Random(0)

    def passage(length):
        return " ".join("".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(length))

    template = passage(200)
    texts = [f"{template} {passage(7)}" for _ in range(4)]
    mistyped = texts[0][:50] + texts[0][51:]
    clusters = linkwright.dedupe(pl.DataFrame({"name": [*texts, mistyped]})).to_frame()["cluster"]
    assert clusters.n_unique() == 4
    assert clusters[0] == clusters[4]
