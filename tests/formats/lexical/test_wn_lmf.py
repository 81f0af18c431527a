import pytest

from linkwright import read_entities
from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.sources.wordnet import WnEntitySource


def lexicon(tmp_path, body):
    path = tmp_path / "lexicon.xml"
    path.write_text(f'<LexicalResource><Lexicon id="x">\n{body}</Lexicon></LexicalResource>')
    return path


def entry(senses):
    return f'<LexicalEntry><Lemma writtenForm="it\'s" partOfSpeech="s"/>{senses}</LexicalEntry>'


def test_a_file_as_a_source_lists_what_it_gives_as_a_target(tiny_wordnet_folder):
    path = f"{tiny_wordnet_folder}.xml"
    listed, queried = read_entities(path), WnEntitySource(path)
    assert (listed.origin.kind, len(listed)) == ("senses", 21)
    for sense in listed:
        other = queried.get(sense.id)
        assert (sense.labels, sense.description) == (other.labels, other.description)
        assert int(sense.properties["sense_number"]) == other.properties["sense_number"]


@pytest.mark.parametrize(
    ("name", "count"), [("noun.feeling", 821), ("verb.weather", 145), ("adj.ppl", 76)]
)
def test_open_english_wordnet_goes_by_sense_keys(shared, wordnet, name, count):
    senses = read_entities(shared / f"wsd/wn-lmf/oewn-2021/wn-{name}.xml")
    assert len(senses) == count
    assert all("%" in key for key in senses.ids)
    assert sum(wordnet.get(key) is not None for key in senses.ids) > 0.5 * count


def test_lexicons_share_synsets_and_one_can_be_chosen(shared):
    path = shared / "wsd/wn-lmf/gwa-example/example.xml"
    with pytest.warns(LinkwrightWarning, match="lemma is in another file"):
        assert WnEntitySource(path).search("farfar")[0].labels == ["farfar", "paternal grandfather"]
    swedish = WnEntitySource(path, lexicon="example_sv")
    assert swedish.base_forms("farfäder") == [("farfar", "n")]
    assert not swedish.search("grandfather")
    with pytest.raises(InputError, match="try example-en, example_sv"):
        WnEntitySource(path, lexicon="fi")


def test_escaped_keys_and_numbered_senses(tmp_path):
    senses = (
        '<Sense id="x-it-ap-s__5.00.00.far-sp-off.01" n="1" synset="a"/>'
        '<Sense id="plain" n="0" synset="b"/>'
    )
    with pytest.warns(LinkwrightWarning, match="line 2: the synset 'b' is not in the file"):
        source = WnEntitySource(lexicon(tmp_path, entry(senses) + '<Synset id="a"/>'))
    assert [sense.id for sense in source.senses("it's", "a")] == [
        "plain",
        "it's%5:00:00:far_off:01",
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "no <Sense>"),
        ("<LexicalEntry/>", "line 2: <LexicalEntry> has no <Lemma>"),
        (entry('<Sense id="a"/>'), "line 2: <Sense> has no synset"),
        (entry('<Sense id="a" synset="b"/>' * 2), "line 2: the id 'a' occurs more"),
        (entry('<Sense id="a" synset="b" n="one"/>'), "whole numbers"),
        ("<Synset id='a'>", "line 2: not well-formed"),
    ],
)
def test_faults_are_located(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        WnEntitySource(lexicon(tmp_path, body))
