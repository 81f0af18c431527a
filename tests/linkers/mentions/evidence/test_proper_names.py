"""Pronouns, initials and shortened names, through the linker."""

import pytest

from linkwright import Entity
from linkwright.blocking import BlockingStrategy
from linkwright.core.candidates import Candidates
from linkwright.linkers.mentions import MentionLinker

KB = [
    Entity("helium", ["Helium", "He"], "a noble gas"),
    Entity("computing", ["IT"]),
    Entity("surname", ["Quill"], "Quill is an English surname."),
    Entity("poet", ["Ada Quill, Lady Marsh"], "a poet"),
    Entity("only-a-name", ["Thorne"], "family name"),
    Entity("east", ["Harbury, Eastshire"]),
    Entity("west", ["Harbury, Westmoor"]),
    Entity("office", ["Northern Office of Lighthouses (Erith)"]),
]


class Every(BlockingStrategy):
    def candidates(self, source, target):
        return Candidates.from_pairs(source, target, [0] * len(target), list(range(len(target))))


def ask(marked, blocking=None):
    """Link the mention in square brackets, and return the links."""
    start, end = marked.index("["), marked.index("]") - 1
    text = marked.replace("[", "").replace("]", "")
    mention = Entity("m", [text[start:end]], context=(text, start, end))
    return MentionLinker(encoder="none").link([mention], KB, blocking=blocking)


def amounts(links, target):
    return {piece.name: piece.amount for piece in links.explain("m", target).evidence}


@pytest.mark.parametrize("marked", ["[He] left.", 'Go. "[He] left."', "So [he] left.", "[It] is."])
def test_a_pronoun_is_not_linked(marked):
    why = ask(marked).explain("m")
    assert (why.status, why.evidence[-1].name) == ("not linked", "pronoun")


@pytest.mark.parametrize(
    ("marked", "target"), [("It is cooled by [He].", "helium"), ("[IT] is dear.", "computing")]
)
def test_a_name_that_is_spelled_like_a_pronoun_is_linked(marked, target):
    assert ask(marked).pairs() == [("m", target)]


def test_a_bare_name_is_no_pronoun():
    assert MentionLinker(encoder="none").link([Entity("m", ["He"])], KB).pairs() == [
        ("m", "helium")
    ]


def test_an_entry_about_a_name_counts_less_only_beside_a_rival():
    links = ask("The poet [Quill] wrote it.", Every())
    assert amounts(links, "surname")["entry for a name"] < 0
    assert "entry for a name" not in amounts(links, "poet")
    assert ask("Call [Thorne] now.").pairs() == [("m", "only-a-name")]


@pytest.mark.parametrize(
    ("near", "far", "target"),
    [("Eastshire", "Westmoor", "east"), ("Westmoor", "Eastshire", "west")],
)
def test_the_words_beside_a_mention_complete_its_name(near, far, target):
    links = ask(f"From {far} she went a long way to [Harbury] in {near}.")
    assert links.pairs() == [("m", target)]
    assert amounts(links, target)["rest of name"] > 0


@pytest.mark.parametrize(("short", "fits"), [("NOL", True), ("N.O.L.", True), ("NLO", False)])
def test_initials(short, fits):
    assert ("initials" in amounts(ask(f"Ask the [{short}] first.", Every()), "office")) == fits
