import json
import socket
import subprocess
import sys

import httpx
import polars as pl
import pytest
from starlette.testclient import TestClient

from linkwright.core.system.threads import thread_count
from linkwright.kernels.tfidf import Tfidf
from linkwright.server.guards import Access, Limits
from linkwright.server.serve_app import create_app
from linkwright.server.service import Service
from linkwright.sources.index import AliasIndex

PLACES = [
    ("C1", "Paris", "France", "city"),
    ("C2", "Paris", "United States", "city"),
    ("C3", "Köln", "Germany", "city"),
    ("P1", "Paris", None, "person"),
    ("X/1", "<script>alert(1)</script>", "Nowhere", "joke"),
    *((f"S{n}", "Springfield", f"Land {n}", "city") for n in range(60)),
]
OBO = """format-version: 1.2

[Term]
id: D:1
name: renal failure
alt_id: D:9
synonym: "kidney failure" EXACT []

[Term]
id: D:2
name: heart attack
is_a: D:1
"""
NOTE = "Kidney failure followed a heart attack."


def client_of(service, *settings):
    return TestClient(create_app(service, *settings), base_url="http://127.0.0.1:8000")


def reconcile(client, *queries):
    batch = {f"q{n}": q if isinstance(q, dict) else {"query": q} for n, q in enumerate(queries)}
    reply = client.post("/reconcile", data={"queries": json.dumps(batch)})
    assert reply.status_code == 200, reply.text
    return [reply.json()[key]["result"] for key in batch]


def matches(client, *queries):
    return [
        [each["id"] for each in found if each["match"]] for found in reconcile(client, *queries)
    ]


def within(name, country):
    return {"query": name, "properties": [{"pid": "country", "v": country}]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    places = pl.DataFrame(PLACES, ["id", "name", "country", "type"], orient="row")
    places.write_csv(folder / "places.csv")
    (folder / "diseases.obo").write_text(OBO)
    AliasIndex.build(folder / "places.csv", None, folder / "index")
    return folder


@pytest.fixture(scope="module")
def service(folder):
    return Service(folder / "places.csv")


@pytest.fixture(scope="module")
def places(service):
    return client_of(service, None, Limits(body=20_000, batch=10, text=100))


@pytest.fixture(scope="module")
def diseases(folder):
    return client_of(Service(folder / "diseases.obo", encoder="none"))


def test_every_reconciliation_route_answers_openrefines_origin(places):
    extend = {"ids": ["C1", "P1", "gone"], "properties": [{"id": "country"}]}
    asked = {
        "manifest": ("", {}),
        "reconciliation-result-batch": ("", {"queries": '{"a": {"query": "Paris"}}'}),
        "data-extension-response": ("", {"extend": json.dumps(extend)}),
        "suggest-entities-response": ("/suggest/entity", {"prefix": "kol"}),
        "suggest-properties-response": ("/suggest/property", {"prefix": "Co"}),
        "suggest-types-response": ("/suggest/type", {"prefix": "pe"}),
    }
    replies, refine = {}, "http://localhost:3333"
    for name, (path, parameters) in asked.items():
        reply = places.get(f"/reconcile{path}", params=parameters, headers={"origin": refine})
        replies[name] = reply.raise_for_status().json()
        assert reply.headers["access-control-allow-origin"] == refine
    suggested = [[each["id"] for each in r["result"]] for r in replies.values() if "result" in r]
    assert suggested == [["C3"], ["country"], ["person"]]
    values = [row["country"] for row in replies["data-extension-response"]["rows"].values()]
    assert values == [[{"str": "France"}], [], []]


@pytest.mark.parametrize("target", ["places.csv", "index"])
def test_properties_types_and_ids_tell_namesakes_apart(folder, target):
    client = client_of(Service(folder / target))
    person = {"query": "Paris", "type": "person"}
    assert matches(
        client, "Paris", within("Paris", "united states"), person, "KOLN", "C2", "Atlantis"
    ) == [[], ["C2"], ["P1"], ["C3"], ["C2"], []]
    (unsure,) = reconcile(client, {"query": "Paris", "limit": 3})
    assert [each["score"] for each in unsure] == pytest.approx([33.3] * 3, abs=2)
    many = reconcile(client, *(within("Springfield", f"Land {n}") for n in range(0, 60, 7)))
    assert [found[0]["id"] for found in many] == [f"S{n}" for n in range(0, 60, 7)]
    assert reconcile(client, within(None, "Germany"))[0][0]["id"] == "C3"
    assert reconcile(client, {"query": "Paris", "type": "planet"}) == [[]]


def test_an_answer_owes_nothing_to_its_batch(places, diseases):
    queries = ["Paris", within("Pariss", "France"), "Koln", "Koln", "", "kidney failures", "heart"]
    for client, batch in (places, queries), (diseases, queries[2:]):
        assert reconcile(client, *batch) == [reconcile(client, query)[0] for query in batch]


def test_the_target_is_not_indexed_again(places, diseases, monkeypatch):
    monkeypatch.delattr(Tfidf, "fit_transform")
    monkeypatch.delattr(AliasIndex, "build")
    assert matches(places, "Köln") == [["C3"]]
    assert matches(diseases, "Kidney failure", "D:9") == [["D:1"], ["D:1"]]
    assert len(diseases.post("/link", json={"text": NOTE}).json()["links"]) == 2


def test_a_match_needs_the_stated_probability(service):
    strict = client_of(service, None, None, 1.0)
    assert matches(strict, "Köln") == [[]]
    assert "100%" in strict.get("/reconcile").json()["name"]


def test_a_wordnet_is_served(tiny_wordnet_folder):
    client = client_of(Service(tiny_wordnet_folder))
    mice, banks = reconcile(client, "mice", {"query": "bank", "type": "v"})
    assert {each["name"] for each in mice} == {"mouse"}
    assert {each["id"][:6] for each in banks} == {"bank%2"}
    links = client.post("/link", json={"text": "He sat on the river bank."}).json()["links"]
    assert links[-1]["target_id"] == "bank%1:17:01::"


@pytest.mark.parametrize("kind", ["records", "together", "mentions", "text"])
def test_link_answers_as_the_command_does(kind, places, diseases, folder, tmp_path, cli):
    records = [{"id": "a", "name": "Paris", "country": "France"}, {"id": "b", "name": "Koln"}]
    mentions = [{"text": NOTE, "start": 0, "end": 14}, {"text": NOTE, "start": 26, "end": 38}]
    table, ontology = [folder / "places.csv"], [folder / "diseases.obo", "--encoder", "none"]
    client, body, target = {
        "records": (places, {"records": records}, [*table, "--method", "lookup"]),
        "together": (places, {"records": records, "together": True}, table),
        "mentions": (diseases, {"mentions": mentions}, ontology),
        "text": (diseases, {"text": {"source.txt": NOTE}}, ontology),
    }[kind]
    source = tmp_path / ("source.txt" if kind == "text" else "source.json")
    source.write_text(NOTE if kind == "text" else json.dumps(next(iter(body.values()))))
    assert cli("link", source, *target, "-o", tmp_path / "links.parquet").code == 0
    expected = pl.read_parquet(tmp_path / "links.parquet").to_dicts()
    links = client.post("/link", json=body).json()["links"]
    assert len(links) == 2
    for ours, theirs in zip(links, expected, strict=True):
        assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("body", [{"records": []}, {"mentions": []}, {"text": ""}, {"text": {}}])
def test_nothing_gives_no_links(diseases, body):
    assert diseases.post("/link", json=body).json() == {"links": [], "unmatched": {}}
    assert reconcile(diseases) == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{", 422, "JSON"),
        ({}, 422, "exactly one of"),
        ({"txet": "a"}, 422, "txet"),
        ({"records": "places.csv"}, 422, "records"),
        ({"records": [{}]}, 400, "item 1 is empty"),
        ({"records": [{"name": "\ud800"}]}, 400, "surrogate"),
        ({"records": [{"name": "a"}], "source_label": ["title"]}, 400, "title"),
        ({"mentions": [{"text": "a", "start": 0, "end": 5}]}, 400, "mentions"),
        ({"text": "a" * 101}, 413, "100 characters"),
        ({"records": [{"name": "a"}] * 11}, 413, "10 items"),
        ({"text": "a" * 20_000}, 413, "20000 bytes"),
    ],
)
def test_a_bad_link_request_is_told_why(places, body, status, cause):
    content = body if isinstance(body, str) else json.dumps(body)
    reply = places.post("/link", content=content, headers={"content-type": "application/json"})
    assert (reply.status_code, cause in reply.json()["error"]) == (status, True), reply.text


@pytest.mark.parametrize(
    ("queries", "status", "cause"),
    [
        ([], 400, "queries"),
        ({"a": {}}, 400, "a query or properties"),
        ({"a": {"query": "x", "limit": -1}}, 400, "queries.a.limit"),
        ({"a": {"properties": [{"pid": "size", "v": 1}]}}, 400, "no property 'size'"),
        ({"a": {"query": "x" * 101}}, 413, "100 characters"),
        ({n: {"query": "x"} for n in range(11)}, 413, "10 items"),
    ],
)
def test_a_bad_batch_is_told_why(places, queries, status, cause):
    form, refine = {"queries": json.dumps(queries)}, "http://127.0.0.1:3333"
    reply = places.post("/reconcile", data=form, headers={"origin": refine})
    assert (reply.status_code, cause in reply.json()["error"]) == (status, True), reply.text
    assert reply.headers["access-control-allow-origin"] == refine


def test_a_preview_keeps_text_as_text(places):
    page = places.get("/reconcile/preview", params={"id": "X/1"}).text
    assert "&lt;script&gt;" in page and "<script" not in page and "Nowhere" in page
    assert places.get("/reconcile/preview?id=gone").status_code == 404


def test_the_openapi_page_brings_its_own_files(places):
    page = places.get("/").text
    assert "swagger-ui-bundle.js" in page and "://" not in page
    assert places.get("/static-offline-docs/swagger-ui-bundle.js").status_code == 200
    assert "/link" in places.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("origin", "welcome"),
    [
        ("http://127.0.0.1:3333", True),
        ("http://localhost:3333", True),
        ("http://[::1]", True),
        ("https://refine.test", True),
        ("http://refine.test", False),
        ("https://refine.test:8443", False),
        ("http://localhost.other.test", False),
        ("null", False),
    ],
)
def test_only_this_machines_pages_and_listed_ones_may_reconcile(service, origin, welcome):
    client = client_of(service, Access(origins=("https://Refine.test:443/",)))
    for method, status in ("OPTIONS", 204), ("GET", 200):
        reply = client.request(method, "/reconcile", headers={"origin": origin})
        assert reply.status_code == (status if welcome else 403)
        assert reply.headers.get("access-control-allow-origin") == (origin if welcome else None)


def test_only_reconciliation_is_open_to_other_origins(places):
    assert places.get("/reconcile", headers={"origin": "https://refine.test"}).status_code == 403
    other = {"origin": "http://127.0.0.1:3333"}
    assert places.post("/link", json={"records": []}, headers=other).status_code == 403
    assert places.get("/reconcile", headers={"host": "other.test"}).status_code == 403
    assert "access-control-allow-origin" not in places.get("/health").headers


def test_a_token_is_needed_once_set(service):
    client = client_of(service, Access(token="s3cret"))
    assert client.get("/health").status_code == 200
    assert client.get("/reconcile?token=guess").status_code == 401
    assert client.get("/reconcile", headers={"authorization": "Bearer s3cret"}).status_code == 200
    preview = client.get("/reconcile?token=s3cret").json()["preview"]["url"]
    client.cookies.clear()
    assert "France" in client.get(preview.replace("{{id}}", "C1")).text


def test_the_manifest_carries_the_token_where_openrefine_can_add_a_query(service):
    token = "a/b?c é"
    manifest = client_of(service, Access(token=token)).get("/reconcile", params={"token": token})
    services = [manifest.json()["extend"]["propose_properties"], manifest.json()["suggest"]["type"]]
    for each in services:
        address = f"{each['service_url']}{each['service_path']}?type=city&prefix=c"
        assert "city" in client_of(service, Access(token=token)).get(address).text
        assert client_of(service, Access(token="another")).get(address).status_code == 401


def test_the_command_obeys_jobs_and_checks_origins(folder, cli, monkeypatch):
    threads = []
    monkeypatch.setattr("linkwright.server.running.run", lambda *_: threads.append(thread_count()))
    assert (cli("serve", folder / "places.csv", "--jobs", 3).code, threads) == (0, [3])
    assert "not an origin" in cli("serve", folder / "places.csv", "--allow-origin", "a.test").err


def test_the_command_refuses_an_open_address_and_a_busy_port(folder, cli):
    # With no target to read, nothing could listen even if the check were gone.
    refused = cli("serve", folder / "absent.csv", "--host", "0.0.0.0")
    assert refused.code == 1 and "--no-token" in refused.err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = cli("serve", folder / "places.csv", "--port", taken.getsockname()[1])
    assert busy.code == 1 and "cannot listen" in busy.err


def test_the_command_serves(folder):
    command = [sys.executable, "-m", "linkwright", "serve", folder / "places.csv", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                assert client.get("/health").json() == {"status": "ok"}
                assert matches(client, "Koln") == [["C3"]]
                assert client.post("/link", content=iter([b" " * 10**6] * 3)).status_code == 413
        finally:
            server.terminate()
