import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright import Entity, read_entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.mentions import documents_of
from linkwright.linkers.senses.baselines import FirstSenseLinker

ENGLISH = (
    "in;a;IT;WA;US;May;will;can;don;win;re;dog;mouse;catch;café;ice;cream;ice cream;point;"
    "point out/v;do it;well;know;well-known;enter;o'clock;U.S.;C++;White House;house;10;example;"
    "mother-in-law;cat's eye"
)


def table(lemmas):
    entries = [entry.partition("/") for entry in lemmas.split(";")]
    return [Entity(lemma, [lemma], properties={"pos": pos or None}) for lemma, _, pos in entries]


def linked(text, senses, **options):
    links = FirstSenseLinker(**options).link(documents_of({"doc": text}), senses)
    spans = [links.source.get(source).context for source, _ in links.pairs()]
    assert all(context == text for context, _, _ in spans)
    return [(text[a:b], sense) for (_, a, b), (_, sense) in zip(spans, links.pairs(), strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was in a box, and I will do it for us.", []),
        ("IT WAS IN A BOX", []),
        ("The will left a can to the US in May.", ["will", "can", "US", "May"]),
        ("We don't, they won’t, you're.", []),
        ("The dog's ice, the dogs' cream", ["dog", "ice", ("dogs", "dog"), "cream"]),
        ("Mice were caught.", [("Mice", "mouse"), ("caught", "catch")]),
        ("She pointed out ice creams", [("pointed out", "point out"), ("ice creams", "ice cream")]),
        ("an ice-cream, ice\r\ncream", [("ice-cream", "ice cream"), ("ice\r\ncream", "ice cream")]),
        ("ice, cream; ice\n\ncream", ["ice", "cream", "ice", "cream"]),
        ("the point out there", ["point"]),
        ("well-known dog-house, re-enter", ["well-known", "dog", "house", "enter"]),
        ("both mothers-in-law", [("mothers-in-law", "mother-in-law")]),
        ("C++ at 10 o'clock in the U.S. today", ["C++", "o'clock", "U.S."]),
        ("a cat’s eye", [("cat’s eye", "cat's eye")]),
        ("The White House is a white house.", ["White House", "house"]),
        ("https://example.org/dog dog@example.org xyzzy", []),
        ("👩‍👩‍👧 İß\r\n❤️cafe\u0301 _dog_", [("cafe\u0301", "café"), "dog"]),
        ("ho\u00aduse", [("ho\u00aduse", "house")]),
        ("", []),
    ],
)
def test_english(text, expected):
    pairs = [(each, each) if isinstance(each, str) else each for each in expected]
    assert linked(text, table(ENGLISH)) == pairs


@pytest.mark.parametrize(
    ("text", "lemmas", "expected"),
    [
        (
            "L'avocat a vendu les chevaux et des pommes de terre.",
            "a;avocat;cheval;pomme;pomme de terre",
            [("avocat", "avocat"), ("chevaux", "cheval"), ("pommes de terre", "pomme de terre")],
        ),
        ("Han har två hästar och en av dem är vit.", "häst;en", [("hästar", "häst")]),
        ("我去中国银行取钱。", "银行;中国;中;钱", [(w, w) for w in ("中国", "银行", "钱")]),
        ("यह किताब है।", "किताब;कि", [("किताब", "किताब")]),
    ],
)
def test_other_languages(text, lemmas, expected):
    assert linked(text, table(lemmas)) == expected


def test_the_language_can_be_given():
    assert linked("chevaux", table("cheval")) == []
    assert linked("chevaux", table("cheval"), language="fr-CA") == [("chevaux", "cheval")]
    with pytest.raises(LinkwrightError, match="code such as"):
        FirstSenseLinker(language="French")


def test_a_dictionary_may_define_a_function_word_as_one():
    senses = [Entity(pos, ["in"], properties={"pos": pos}) for pos in ("noun", "preposition")]
    assert linked("a cat in a hat", senses) == [("in", "preposition")]


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(["dog", "café", "😀", "\r\n", "İ", "ﬁn", "銀", "qq"])), st.booleans()
)
def test_offsets_fit_the_original(pieces, decompose):
    written = [unicodedata.normalize("NFD", piece) if decompose else piece for piece in pieces]
    expected = [pair for pair in zip(written, pieces, strict=True) if pair[1] in ("dog", "café")]
    assert linked(" ".join(written), table("dog;café"), language="en") == expected


def test_a_long_text_without_stops_is_read_to_its_end():
    documents = documents_of({"doc": "dog " * 20_000})
    assert len(FirstSenseLinker().find_mentions(documents, read_entities(table("dog")))) == 20_000


@pytest.mark.parametrize(
    ("text", "found", "not_found"),
    [
        ("The firm opened a new line of shoes.", "line", "new line"),
        ("She rang the bell three times.", "times", "three times"),
        ("They look up to see the stars.", "look", "look up to"),
        ("He gave up and took off his coat.", "took off", "took"),
        ("She paid for the ice cream by credit card.", "credit card", "cream"),
    ],
)
def test_a_phrase_competes_with_its_words(wordnet, text, found, not_found):
    mentions = FirstSenseLinker().find_mentions(documents_of({"doc": text}), wordnet)
    chances = {
        text[slice(*m.context[1:])]: float(m.properties["span_probability"]) for m in mentions
    }
    assert 0.5 < chances[found] < 1
    assert not_found not in chances


def test_a_phrase_whose_words_are_no_entries_has_no_rival():
    assert linked("a new line of code", table("new line")) == [("new line", "new line")]
