import mimetypes
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from fastapi.testclient import TestClient

from linkwright.review import Review
from linkwright.server.review.app import create_app

PAIR = {"id": "S01", "target_id": "7005"}
CHANGES = "accept", "reject", "no-match", "above", "undo", "relink", "audit", "export"


@pytest.fixture
def review(tables, tmp_path):
    with Review(*tables, tmp_path / "review.sqlite") as opened:
        yield opened


@pytest.fixture
def client(review):
    client = TestClient(create_app(review, lambda: "links.tsv"), "http://127.0.0.1:8765")
    client.headers["authorization"] = f"Bearer {review.token}"
    client.headers["linkwright-run"] = client.get("/api/run").json()["run"]
    return client


@pytest.fixture
def pair(client):
    return PAIR | {"stamp": client.get("/api/screen?id=S01").json()["item"]["stamp"]}


def test_only_the_pages_own_files_need_no_token(client, review, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    monkeypatch.setattr("starlette.responses.guess_type", mimetypes.guess_type)
    del client.headers["authorization"]
    opened = client.get("/", params={"token": review.token})
    assert (opened.status_code, dict(opened.cookies)) == (200, {})
    for path in "/", "/api/run", "/api/screen", "/api/search?query=a&id=S01", "/?token=guess":
        assert client.get(path).status_code == 401
    assert {client.post(f"/api/{route}", json=PAIR).status_code for route in CHANGES} == {401}
    for name, kind in ("main.js", "text/javascript"), ("base.css", "text/css"):
        assert client.get(f"/page/{name}").headers["content-type"].startswith(kind)


def test_changes_refuse_other_origins_host_names_and_runs(client, review, pair):
    refused = [
        ({"origin": "http://example.org"}, 403),
        ({"origin": "http://127.0.0.1:9000"}, 403),
        ({"host": "example.org:8765", "origin": "http://example.org:8765"}, 403),
        ({"linkwright-run": "earlier"}, 409),
    ]
    for route in CHANGES:
        for headers, status in refused:
            reply = client.post(f"/api/{route}", json=pair | {"size": 3}, headers=headers)
            assert reply.status_code == status
            assert "access-control-allow-origin" not in reply.headers
        assert client.get(f"/api/{route}").is_client_error
    assert (review.progress()["decisions"], review.audit()) == (0, None)
    own = {"origin": "http://127.0.0.1:8765"}
    assert client.post("/api/accept", json=pair, headers=own).status_code == 200
    assert review.progress()["accepted"] == 1


def test_bad_requests_name_their_cause(client, pair):
    for reply, cause in [
        (client.post("/api/accept", json=pair | {"target_id": "nobody"}), "nobody"),
        (client.post("/api/reject", json={"id": "S01", "stamp": ""}), "target_id"),
        (client.post("/api/audit", json={"size": 0}), "size"),
        (client.get("/api/screen?id=nobody"), "nobody"),
        (client.get("/api/screen?state=lost"), "no state"),
        (client.get("/api/above?probability=99"), "from 0 to 1"),
        (client.get("/api/screen?position=-1"), "position"),
    ]:
        assert reply.is_client_error
        assert cause in reply.json()["error"]


def test_the_screen_follows_the_queue_and_wraps_round(client, review):
    queue = review.queue(100)

    def shown(**where):
        screen = client.get("/api/screen", params=where).json()
        return screen["position"], screen["item"]["id"]

    assert shown(position=3) == shown(id=queue[3]) == (3, queue[3])
    assert shown(position=len(queue)) == (0, queue[0])
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]


def test_the_command_links_as_link_does(cli, tables, tmp_path, monkeypatch):
    opened, pages = threading.Event(), []

    def open_browser(address):
        page = Path(url2pathname(urlsplit(address).path))
        pages.append((address, page.stat().st_mode & 0o777, page.read_text()))
        opened.set()

    monkeypatch.setattr("uvicorn.Server.run", lambda *_: opened.wait(30))
    monkeypatch.setattr("webbrowser.open", open_browser)
    flags = "--method", "string", "--match", "best", "--source-label", "product", "--keep-unmatched"
    output = tmp_path / "links.tsv"
    finished = cli("review", *tables, *flags, "-o", output, "--port", 0)
    [(address, mode, page)] = pages
    assert (finished.code, mode) == (0, 0o600)
    assert "?token=" in finished.out and finished.out.strip() in page and "token" not in address

    def pairs(text):
        return [line.split("\t")[:2] for line in text.splitlines()]

    assert pairs(output.read_text()) == pairs(cli("link", *tables, *flags).out)
    assert (tmp_path / "links.tsv.sqlite").stat().st_mode & 0o777 == 0o600


def test_a_second_process_is_refused(review, tables, tmp_path):
    flags = "-o", tmp_path / "links.tsv", "--database", tmp_path / "review.sqlite", "--no-browser"
    command = [sys.executable, "-m", "linkwright", "review", *tables, *flags, "--port", "0"]
    second = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (second.returncode, "another process has this review open" in second.stderr) == (1, True)


def test_the_command_refuses_what_would_lose_work(cli, tables, tmp_path):
    output = tmp_path / "links.tsv"
    (tmp_path / "mine.rejected.tsv").write_text("left\tright\nS01\t7005\n")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for flags, cause in [
            (["-o", tables[0]], "one of the inputs"),
            (["-o", output, "--database", tables[1]], "one of the inputs"),
            (["-o", output, "--database", output], "replace the database"),
            (["-o", tmp_path / "mine.tsv"], "a review did not write this"),
            (["-o", output, "--rejected-output", tables[0]], "one of the inputs"),
            (["-o", output, "--port", taken.getsockname()[1]], "cannot listen"),
        ]:
            finished = cli("review", *tables, "--no-browser", *flags)
            assert finished.code == 1
            assert cause in finished.err
    assert not output.exists()
