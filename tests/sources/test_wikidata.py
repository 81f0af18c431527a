"""Everything here asks a stand-in on the loopback address, written from the API's documents."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from linkwright import Entity, read_links
from linkwright.core.errors import LinkwrightError
from linkwright.core.system.retries import Retries
from linkwright.sources import open_target
from linkwright.sources.wikidata import WikidataEntitySource

LABELS = {
    "Q64": {"en": "Berlin", "de": "Berlin"},
    "Q220": {"en": "Rome", "de": "Rom"},
    "Q42": {"mul": "Douglas Adams"},
    "Q7": {"en": "R&D | 100% #1"},
    **{f"Q{1000 + n}": {"en": f"star {n}"} for n in range(120)},
}
MERGED, DELETED = {"Q5000": "Q64"}, {"Q6000"}


def term(language, value):
    return {"language": language, "value": value}


def search(asked):
    assert int(asked["limit"]) <= 50
    hits = [
        {"id": id_}
        for id_, labels in LABELS.items()
        if labels.get(asked["language"], labels.get("mul", "")).startswith(asked["search"])
    ]
    start = int(asked["continue"])
    end = start + int(asked["limit"])
    return {"search": hits[start:end]} | ({"search-continue": end} if end < len(hits) else {})


def entities(asked):
    ids, languages, found = asked["ids"].split("|"), asked["languages"].split("|"), {}
    assert len(ids) <= 50
    for id_ in ids:
        real = MERGED.get(id_, id_)
        if id_ in DELETED:
            found[id_] = {"id": id_, "missing": ""}
            continue
        if real not in LABELS:
            return {"error": {"code": "no-such-entity", "info": "Could not find it.", "id": id_}}
        labels = {code: term(code, v) for code, v in LABELS[real].items() if code in languages}
        found[id_] = {"id": real, "labels": labels, "aliases": [], "descriptions": []}
        if real == "Q64":
            found[id_] |= {
                "aliases": {"en": [term("en", "Berlin, Germany")]},
                "descriptions": {"en": term("en", "a capital")},
                "sitelinks": {"enwiki": {}, "dewiki": {}},
            }
        if real != id_:
            found[id_]["redirects"] = {"from": id_, "to": real}
    return {"entities": found}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = dict(parse_qsl(urlsplit(self.path).query))
        self.server.seen.append(asked | {"agent": self.headers["User-Agent"]})
        if self.server.script:
            status, headers, reply = self.server.script.pop(0)
            if status is None:
                return  # hangs up
        else:
            answer = {"wbsearchentities": search, "wbgetentities": entities}[asked["action"]]
            status, headers, reply = 200, {}, answer(asked)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.script = [], []
        url = f"http://127.0.0.1:{server.server_port}/w/api.php"
        monkeypatch.setenv("LINKWRIGHT_WIKIDATA_URL", url)
        monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def ids(entities):
    return [entity and entity.id for entity in entities]


def test_a_hit_has_names_a_description_and_a_prior(server):
    (berlin,) = WikidataEntitySource(["de", "en"], user_agent="Atlas (a@example.org)").search("Ber")
    labels = [("Berlin", "de"), ("Berlin", "en"), ("Berlin, Germany", "en")]
    assert berlin == Entity("Q64", labels, ("a capital", "en"), properties={"prior": 2})
    for asked in server.seen:
        assert asked["agent"].startswith("Atlas (a@example.org) Linkwright/")
        assert asked["maxlag"] == "5"


def test_a_batch_asks_once_for_each_name_and_once_for_all_hits(server):
    queries = ["Rome", " ", "Rome ", "R&D | 100% #", "x" * 999, "Douglas", "Atlantis"]
    found = WikidataEntitySource().search_batch(queries)
    assert list(map(ids, found)) == [["Q220"], [], ["Q220"], ["Q7"], [], ["Q42"], []]
    assert found[5][0].labels == [("Douglas Adams", "mul")]
    assert [a["action"] for a in server.seen] == ["wbsearchentities"] * 4 + ["wbgetentities"]


def test_pages_and_batches_hold_fifty(server):
    assert ids(WikidataEntitySource().search("star", 110)) == [f"Q{1000 + n}" for n in range(110)]
    assert len(server.seen) == 6


def test_merged_deleted_and_unknown_ids_spoil_no_batch():
    asked = ["Q5000", "Q6000", "Q999999", "wd:q220", "Q64|Q220", "", "Q64"]
    assert ids(WikidataEntitySource().get_batch(asked)) == [
        *("Q64", None, None, "Q220", None, None, "Q64")
    ]


def test_a_second_run_asks_nothing(server):
    def run(*languages, **options):
        server.seen.clear()
        source = WikidataEntitySource(*languages, **options)
        return source.search_batch(["Berlin", "Atlantis"]), source.get_batch(["Q6000", "Q5000"])

    assert run() == run()
    assert not server.seen
    for options in {"cache": False}, {"cache_days": 0}, {"languages": "de"}:
        run(**options)
        assert len(server.seen) == 4


def test_it_waits_as_asked(server):
    lagged = {"error": {"code": "maxlag", "info": "7 seconds lagged"}}
    server.script += [(200, {"Retry-After": "5"}, lagged), (429, {"Retry-After": "9"}, "")]
    server.script += [(None, {}, ""), (503, {}, "")]
    pauses = []
    source = WikidataEntitySource(retries=Retries(first_wait=0, sleep=pauses.append))
    assert source.get("Q64").id == "Q64"
    assert pauses == [5, 9, 0, 0]


@pytest.mark.parametrize(
    ("status", "reply", "message"),
    [
        (403, "", "LINKWRIGHT_USER_AGENT"),
        (503, "", "gave up after try 1"),
        (200, "<html>", "not answer as a Wikibase API"),
        (200, {"entities": [1]}, "not answer as a Wikibase API"),
        (200, {"error": {"code": "badvalue", "info": "No such language"}}, "No such language"),
    ],
)
def test_a_failure_is_one_error_and_is_not_cached(server, status, reply, message):
    server.script.append((status, {}, reply))
    source = WikidataEntitySource(retries=Retries(1))
    with pytest.raises(LinkwrightError, match=message):
        source.get("Q64")
    assert source.get("Q64").id == "Q64"


def test_the_target_word_takes_languages():
    assert open_target("wikidata:de,en").languages == ["de", "en"]
    with pytest.raises(LinkwrightError, match="language codes"):
        open_target("wikidata:en|de")


@pytest.mark.parametrize("method", [[], ["--method", "string"]])
def test_the_command_links_mentions(cli, tmp_path, method):
    mentions, out = tmp_path / "mentions.csv", tmp_path / "links.csv"
    mentions.write_text("id,text,start,end\nm1,We left Rome.,8,12\n")
    finished = cli("link", mentions, "wikidata", "-o", out, "--encoder", "none", *method)
    assert finished.code == 0, finished.err
    assert "m1,Q220" in out.read_text()


def test_a_reader_does_not_wait_for_the_query_service(server):
    lagged = {"code": "maxlag", "info": "Waiting for all", "type": "wikibase-queryservice"}
    server.script = [(200, {"Retry-After": "5"}, {"error": lagged})]
    assert ids(WikidataEntitySource(retries=Retries(attempts=1)).search("Ber")) == ["Q64"]
    assert [asked.get("maxlag") for asked in server.seen] == ["5", None, None]


def test_wikimedia_is_not_asked_without_a_contact(monkeypatch):
    asked = []
    monkeypatch.setattr(
        WikidataEntitySource, "_try", lambda _, p: asked.append(p) or {"search": []}
    )
    monkeypatch.delenv("LINKWRIGHT_WIKIDATA_URL")
    with pytest.raises(LinkwrightError, match="set LINKWRIGHT_USER_AGENT"):
        WikidataEntitySource(user_agent="Atlas").search("Ber")
    assert not asked
    assert WikidataEntitySource(user_agent="Atlas (a@example.org)").search("Ber") == []


@pytest.mark.parametrize("suffix", [".nt", ".sssom.tsv", ".rdf", ".nif.ttl"])
def test_items_are_written_under_wikidata_s_address(cli, tmp_path, suffix):
    (spans := tmp_path / "spans.csv").write_text("text,start,end\nBerlin is large.,0,6\n")
    link = "link", spans, "wikidata", "--encoder", "none"
    assert cli(*link, "-o", output := tmp_path / f"links{suffix}").code == 0
    assert "http://www.wikidata.org/entity/" in output.read_text()
    assert read_links(output, target_ids=["Q64"])["target_id"].to_list() == ["Q64"]
    if suffix != ".nif.ttl":
        assert "Q64" not in cli(*link, "--rejected", output).out


def test_another_wikibase_has_its_own_address(server):
    hit = {"id": "Q64", "concepturi": "https://example.org/entity/Q64"}
    server.script = [(200, {}, {"search": [hit]})]
    WikidataEntitySource().search("Ber")
    assert WikidataEntitySource().prefixes == {"": "https://example.org/entity/"}
