import pickle

import numpy as np
import pytest

from linkwright import Entity, MentionLinker, documents_of
from linkwright.core.entities import Entities

ORGANS = ("lung", "heart", "liver", "spleen")
CONCEPTS = [
    *([f"renal {noun}", f"kidney {noun}"] for noun in ("cyst", "stone", "failure")),
    *([f"{organ} abnormality", f"{organ} anomaly"] for organ in ORGANS),
    ["skin abnormality"],
    ["renal abnormality"],
    ["nail abnormality"],
    ["hair anomaly", "hair manifestation"],
    ["ocular pain", "eye pain"],
    ["eye swelling"],
    ["recurrent infections"],
    ["mild fever"],
]


class Angle:
    """Puts every phrase at one cosine from every alias."""

    def __init__(self, cosine):
        self.cosine = cosine

    def encode(self, texts):
        aliases = {name for names in CONCEPTS for name in names}
        apart = [self.cosine, np.sqrt(1 - self.cosine**2)]
        return np.array([[1.0, 0.0] if text in aliases else apart for text in texts])


def found(text, linker):
    target = Entities.of(Entity(names[0], names) for names in CONCEPTS)
    mentions = linker.find_mentions(documents_of({"d": text}), target)
    return [(text[m.context[1] : m.context[2]], m.labels[0]) for m in mentions]


def test_two_sure_swaps_need_no_encoder():
    linker = MentionLinker(encoder="none")
    assert found("kidney anomalies; ocular swelling", linker) == [
        ("kidney anomalies", "renal abnormality")
    ]


@pytest.mark.parametrize(
    ("phrase", "alias", "enough", "too_little"),
    [
        ("ocular swelling", "eye swelling", 0.65, 0.55),
        ("skin manifestations", "skin abnormality", 0.65, 0.55),
        ("recurrent mild infections", "recurrent infections", 0.9, 0.8),
    ],
)
def test_the_encoder_checks_a_weaker_rewording(phrase, alias, enough, too_little):
    text = f"She had {phrase} at birth."
    assert found(text, MentionLinker(encoder=Angle(enough))) == [(phrase, alias)]
    assert found(text, MentionLinker(encoder=Angle(too_little))) == []


@pytest.mark.parametrize("text", ["ocular swelling tests", "ocular, swelling", "nail growth"])
def test_nearness_alone_finds_nothing(text):
    assert found(text, MentionLinker(encoder=Angle(1.0))) == []


def test_an_item_of_a_list_may_be_reworded():
    assert found("skin and nail manifestations", MentionLinker(encoder=Angle(0.7))) == [
        ("skin and nail manifestations", "skin abnormality"),
        ("nail manifestations", "nail abnormality"),
    ]


def test_a_used_linker_can_go_to_another_process():
    linker = MentionLinker(encoder="none")
    before = found("kidney anomalies", linker)
    assert before and found("kidney anomalies", pickle.loads(pickle.dumps(linker))) == before
