import re
from itertools import product

import polars as pl
import pytest

import linkwright
from linkwright import Entity, documents_of
from linkwright.linkers.mentions import negation
from linkwright.linkers.mentions.negation import negated


def is_denied(marked, language=None):
    start, end = marked.index("["), marked.index("]") - 1
    span = pl.DataFrame({"document": 0, "start": [start], "end": [end]})
    return negated(span, [marked.replace("[", "").replace("]", "")], language)[0]


@pytest.mark.parametrize(
    "marked",
    [
        "She didn’t have a rash or [nausea].",
        "Denies chills, sweats, and [nausea].",
        "There is no\nevidence of [pneumonia].",
        "NEGATIVE FOR [EDEMA]",
        "[Pneumonia] was ruled out.",
        "[Rash], edema and pallor were absent.",
        "[Edema] was not seen on the scan.",
        "He is [pain]-free.",
        "[Fever]: no\nCough: yes",
        "A cough, but no [fever].",
    ],
)
def test_denied(marked):
    assert is_denied(marked) is True


@pytest.mark.parametrize(
    "marked",
    [
        "No rash, but [nausea].",
        "No rash. [Nausea] began today.",
        "No rash; [nausea] began today.",
        "She has no rash and reports [nausea].",
        "She has [nausea] and no rash.",
        "She has a [cough], fever is absent.",
        "Not only [nausea] was seen.",
        "No change in her [asthma].",
        "We cannot rule out [pneumonia].",
        "[Pneumonia] was not excluded.",
        "Gram-negative [sepsis].",
        "Fever: no\n[Cough]: yes",
        "The nose had a [cyst].",
        "The [asthma] did not improve.",
    ],
)
def test_affirmed(marked):
    assert is_denied(marked) is False


def test_other_languages():
    assert is_denied("Kein Husten oder [Fieber].", "de") is True
    assert is_denied("Kein Husten, aber [Fieber].", "de") is False
    assert is_denied("Pas de [fièvre].", "fr") is True
    assert is_denied("Ei [kuumetta].", "fi") is None


def test_the_column_is_there_for_spans_and_not_for_terms():
    concepts = [Entity("r", ["rash"]), Entity("h", ["Absence of speech"])]
    text = documents_of({"d": "Absence of speech was noted. No rash."})
    frame = linkwright.link(text, concepts, encoder="none").to_frame()
    assert frame.select("target_id", "negated").rows() == [("h", False), ("r", True)]
    terms = linkwright.link([Entity("1", ["rash"])], concepts, task="el", encoder="none")
    assert len(terms) == 1 and "negated" not in terms.to_frame()


@pytest.mark.parametrize("language", list(negation._CUES))
def test_the_hints_miss_no_cue(language):
    cues = negation._CUES[language]
    for pattern in cues.before, cues.after:
        # Look-arounds say only where a cue may stand.
        bare = re.sub(r"\(\?<?[=!](?:[^()]|\([^()]*\))*\)", "", pattern)
        for cue in spelled(re._parser.parse(bare)):
            assert re.search(cues.hints, cue), cue


def spelled(parsed):
    """Return the texts that a pattern matches, with one letter for any word."""
    options = []
    for kind, value in parsed:
        if kind.name == "BRANCH":
            options.append([text for branch in value[1] for text in spelled(branch)])
        elif kind.name == "MAX_REPEAT":
            options.append(spelled(value[2]) + [""] * (value[0] == 0))
        elif kind.name == "IN":
            options.append([chr(each) if how.name == "LITERAL" else "x" for how, each in value])
        else:
            options.append([chr(value)])
    return list(map("".join, product(*options)))
