import pytest
from lxml import html

import linkwright
from linkwright import Entity
from linkwright.core.errors import InputError
from linkwright.core.mentions import documents_of
from linkwright.formats import write_links

TEXT = "😀 <script>x</script> &amp; red wine glass\nZurich"
TERMS = [Entity('"><b>', ["red wine"]), Entity("T2", ["<i>cup</i>", "wine glass"])]


def page_of(text, path, **options):
    write_links(
        linkwright.link(documents_of({"<u>": text}), TERMS, encoder="none", **options), path
    )
    return html.fromstring(path.read_text("utf-8"))


def test_crossing_spans_are_marked_and_text_stays_text(tmp_path):
    names = ("red wine", "wine glass", "Zurich")
    spans = [(TEXT.index(name), TEXT.index(name) + len(name)) for name in names]
    page = page_of(TEXT, tmp_path / "out.html", recogniser=lambda text: spans)
    assert page.find_class("text")[0].text_content() == TEXT
    assert [(mark.text, mark.get("data-links")) for mark in page.iter("mark")] == [
        ("red ", None),
        ("wine", '"><b>'),
        (" glass", "T2"),
        ("Zurich", "NIL"),
    ]
    assert not page.xpath("//script | //b | //i | //u | //*[@src or @href]")


def test_a_text_without_mentions_is_shown(tmp_path):
    assert page_of("Nothing.", tmp_path / "out.html").find_class("text")[0].text == "Nothing."


def test_links_without_spans_are_refused(tmp_path):
    with pytest.raises(InputError, match="have none"):
        write_links(linkwright.link(TERMS, TERMS, encoder="none"), tmp_path / "out.html")
    assert not list(tmp_path.iterdir())
