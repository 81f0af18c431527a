import shutil
from collections import Counter

import pytest

from linkwright import link, read_entities
from linkwright.bench import run_named
from linkwright.core.errors import InputError, LinkwrightError, LinkwrightWarning
from linkwright.datasets.senses import RaganatoDataset, SemCorDataset, UfsacDataset
from linkwright.formats.lexical.sense_keys import read_sense_keys

UFSAC = """<corpus><document id="tale"><paragraph>
<sentence id="one"><word surface_form="Zoë &amp; I" pos="NNP"/>
<word surface_form="caught" lemma="catch" pos="VBD" wn30_key="catch%2:35:00::;catch%2:29:00::"/>
<word surface_form="mice" lemma="mouse" pos="NNS" wn30_key="mouse%1:05:00::" id="own"/></sentence>
<sentence><word surface_form="Able" lemma="able" pos="JJ" wn30_key="able%3:00:00:capable(a):00"/>
</sentence></paragraph></document></corpus>"""
SEMCOR = """<contextfile concordance=brown>
<context filename=br-z01 paras=yes>
<s snum=1>
<wf cmd=done pos=JJ lemma=able wnsn=1 lexsn=5:00:00:capable(a):00>Able</wf>
<punc>&</punc>
<wf cmd=done sep="-" pos=NN lemma=bank wnsn=1;2 lexsn=1:17:01::;1:14:00::>banks</wf>
<wf cmd=done pos=VB lemma=point_out wnsn=1 lexsn=2:32:01::>pointed_out</wf>
<wf cmd=done pos=NN lemma=gone wnsn=0 lexsn=1:04:00::>nothing</wf>
</s>
</context>
</contextfile>
"""


def surface(mention):
    text, start, end = mention.context
    return text[start:end]


def saved(path, text, encoding="utf-8"):
    path.write_text(text, encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_ufsac_keeps_lemmas_spans_ids_and_every_key(tmp_path, tiny_wordnet, encoding):
    path = saved(tmp_path / "tale.xml", UFSAC, encoding)
    mentions, senses, gold = UfsacDataset(path, wordnet=tiny_wordnet).load()
    assert senses is tiny_wordnet
    assert (mentions[0].labels, mentions[0].context) == (["catch"], ("Zoë & I caught mice", 8, 14))
    assert mentions[0].properties == {"pos": "v", "document": "tale"}
    assert gold == [
        ("ufsac:tale:one:1", "catch%2:35:00::"),
        ("ufsac:tale:one:1", "catch%2:29:00::"),
        ("own", "mouse%1:05:00::"),
        ("ufsac:tale:1:0", "able%5:00:00:capable:00"),
    ]
    assert list(read_entities(path)) == list(mentions)


def test_ufsac_drops_nothing_in_silence(tmp_path, tiny_wordnet):
    path = saved(tmp_path / "a.xml", UFSAC.replace("1:05:00", "1:99:00"))
    with pytest.warns(LinkwrightWarning, match="lacks the gold key mouse%1:99"):
        assert ("own", "mouse%1:99:00::") in UfsacDataset(path, wordnet=tiny_wordnet).load()[2]
    saved(path, UFSAC.replace("wn30_key", "wn21_key", 1))
    with pytest.warns(LinkwrightWarning, match="line 3: a sense of another WordNet"):
        assert len(read_entities(path)) == 2


def test_untagged_ufsac_can_be_linked_but_has_no_gold(tmp_path, tiny_wordnet):
    path = saved(tmp_path / "a.xml", UFSAC.replace("wn30_key", "note").replace(' id="own"', ""))
    assert list(map(surface, read_entities(path))) == ["Zoë & I", "caught", "mice", "Able"]
    with pytest.raises(InputError, match="has a wn30_key"):
        UfsacDataset(path, wordnet=tiny_wordnet).load()


@pytest.mark.filterwarnings("ignore::linkwright.core.errors.LinkwrightWarning")
@pytest.mark.parametrize(
    ("name", "tagged", "several"), [("2007task17", 455, 0), ("2015task13", 1053, 193)]
)
def test_published_ufsac_files(shared, wordnet, name, tagged, several):
    mentions, _, gold = UfsacDataset(
        shared / f"wsd/ufsac/semeval{name}.xml", wordnet=wordnet
    ).load()
    keys = Counter(id_ for id_, _ in gold)
    assert len(mentions) == len(keys) == tagged
    assert sum(count > 1 for count in keys.values()) == several
    assert all(wordnet.get(key).id == key for _, key in gold)


def test_semcor_markup(tmp_path, tiny_wordnet_folder):
    path = saved(tmp_path / "br-z01", SEMCOR)
    dataset = SemCorDataset(tmp_path, wordnet=tiny_wordnet_folder)
    with pytest.warns(LinkwrightWarning, match="left out 1 tags"):
        mentions, _, gold = dataset.load()
    assert dataset.left_out == 1
    assert list(map(surface, mentions)) == ["Able", "banks", "pointed out"]
    assert gold[:3] == [
        ("br-z01.s000.t000", "able%5:00:00:capable:00"),
        ("br-z01.s000.t002", "bank%1:17:01::"),
        ("br-z01.s000.t002", "bank%1:14:00::"),
    ]
    with pytest.raises(LinkwrightError, match="no document 'br-a01'"):
        SemCorDataset(tmp_path, documents=["br-a01"], wordnet=tiny_wordnet_folder).load()
    for text, message in (SEMCOR[:200], "not a whole"), (SEMCOR.replace("</wf>", "", 1), "line 4"):
        saved(path, text)
        with pytest.raises(InputError, match=message):
            dataset.load()


def test_all_of_semcor(shared, wordnet):
    dataset = SemCorDataset(shared / "wsd/semcor-3.0/semcor3.0.tar.xz", wordnet=wordnet)
    with pytest.warns(LinkwrightWarning, match="8,100 words"):
        mentions, _, gold = dataset.load()
    assert len(mentions) == len(dict(gold)) == 226_036
    assert mentions.properties["document"].n_unique() == 352


def test_raganato_files_and_their_faults(root, tmp_path, tiny_wordnet):
    for name in "words.data.xml", "words.gold.key.txt":
        shutil.copy(root / "examples/data" / name, tmp_path)
    dataset = RaganatoDataset(tmp_path, wordnet=tiny_wordnet)
    mentions, _, gold = dataset.load()
    assert (mentions[0].labels, surface(mentions[0])) == (["catch"], "caught")
    assert (mentions[4].labels, surface(mentions[4])) == (["point_out"], "pointed out")
    assert [id_ for id_, _ in gold] == mentions.ids
    keys, words = tmp_path / "words.gold.key.txt", tmp_path / "words.data.xml"
    saved(keys, "d000.s000.t000 catch%2:35:00::")
    with pytest.warns(LinkwrightWarning, match="such instances: 5"):
        assert len(dataset.load()[0]) == 6
    saved(keys, "d9.s0.t0 catch%2:35:00::")
    with pytest.raises(InputError, match="is not an instance"):
        dataset.load()
    text = words.read_text()
    for broken, message in [
        (text.replace("s000.t001", "s000.t000"), r"line 8: the id .* more than once"),
        (text.replace(' id="d000.s000.t001"', ""), "line 8: <instance> has no id"),
        (text.replace("</wf>", "", 1), r"line \d+: not well-formed"),
    ]:
        with pytest.raises(InputError, match=message):
            read_entities(saved(words, broken))


def test_first_senses_of_all_are_the_published_ones(shared, wordnet):
    mentions, senses, gold = RaganatoDataset(shared / "wsd/raganato/ALL", wordnet=wordnet).load()
    assert Counter(mentions.properties["pos"]) == {"n": 4300, "v": 1652, "a": 955, "r": 346}
    assert sum(count > 1 for count in Counter(id_ for id_, _ in gold).values()) == 340
    published = read_sense_keys(shared / "wsd/system-outputs/baselines/WNFirstsense.key")
    first = [(m.id, senses.senses(m.labels[0], m.properties["pos"])[0].id) for m in mentions]
    assert dict(first) == dict(published.rows())


def test_a_known_part_of_speech_limits_the_candidates(tmp_path, tiny_wordnet):
    mentions = read_entities(saved(tmp_path / "a.xml", UFSAC))
    pairs = dict(link(mentions, tiny_wordnet, method="first-sense").pairs())
    assert tiny_wordnet.search("catch")[0].id == "catch%1:23:00::"
    assert pairs["ufsac:tale:one:1"] == "catch%2:35:00::"


def test_the_benchmark_scores_under_the_published_ids(shared):
    (result,) = run_named(["semeval2007"], ["first-sense"], data=shared)
    assert result.metrics["f1"] == pytest.approx(0.552, abs=0.0005)
    assert result.report.counts["answered"] == 455
