import hashlib
import io
import lzma
import re
import shutil
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from linkwright.core.errors import InputError, LinkwrightError, LinkwrightWarning
from linkwright.datasets.archives import sha256
from linkwright.datasets.catalogue import DATASETS, Dataset
from linkwright.datasets.storage import altered_files, fetch, find, locate

TOY = Dataset("toy", "", "", "group/toy", {"a b.txt": hashlib.sha256(b"right").hexdigest()})


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("LINKWRIGHT_DATA", raising=False)
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def site(tmp_path):
    folder, asked = tmp_path / "site", []
    folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(
            folder=folder, asked=asked, url=f"http://127.0.0.1:{server.server_port}"
        )
        server.shutdown()


def write(folder, content=b"right"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "a b.txt").write_bytes(content)
    return folder


def pack(path, name="toy/a b.txt", kind=tarfile.REGTYPE):
    path.parent.mkdir(parents=True, exist_ok=True)
    member = tarfile.TarInfo(name)
    member.type, member.size = kind, 5 if kind == tarfile.REGTYPE else 0
    with tarfile.open(path, "w:xz") as tar:
        tar.addfile(member, io.BytesIO(b"right"))
    return path


def test_a_download_is_cached_and_repaired(site, cache):
    write(site.folder)
    dataset = replace(TOY, address=site.url)
    assert fetch(dataset) == locate(dataset) == cache / "data/group/toy"
    assert len(site.asked) == 1
    write(cache / "data/group/toy", b"rotten")
    assert (locate(dataset) / "a b.txt").read_bytes() == b"right"


def test_a_failed_download_leaves_nothing(site, cache):
    dataset = replace(TOY, address=site.url)
    with pytest.raises(InputError, match="HTTP 404"):
        fetch(dataset)
    write(site.folder, b"wrong")
    with pytest.raises(InputError, match="wrong checksum"):
        fetch(dataset)
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_an_archive_is_downloaded_once(site):
    digest = sha256(pack(site.folder / "toy.tar.xz"))
    dataset = replace(TOY, address=f"{site.url}/toy.tar.xz", archive_sha256=digest)
    assert (fetch(dataset) / "a b.txt").read_bytes() == b"right"
    assert locate(dataset) == find(dataset)
    assert len(site.asked) == 1


@pytest.mark.parametrize("within", ["group/toy", "toy", "."])
def test_local_layouts(within, tmp_path, monkeypatch):
    place = write(tmp_path / "data" / within)
    assert locate(TOY, tmp_path / "data") == place
    monkeypatch.setenv("LINKWRIGHT_DATA", str(tmp_path / "data"))
    assert locate(TOY) == place


def test_a_local_archive_is_unpacked_into_the_cache(tmp_path, cache):
    archive = pack(tmp_path / "data/group/toy.tar.xz")
    place = locate(TOY, tmp_path / "data")
    assert place.is_relative_to(cache)
    assert place == locate(TOY, archive)
    assert list(archive.parent.iterdir()) == [archive]


def test_a_fetched_folder_is_no_longer_needed(tmp_path):
    with pytest.raises(LinkwrightError, match="no confirmed public address"):
        locate(TOY)
    fetch(TOY, write(tmp_path / "mine"))
    shutil.rmtree(tmp_path / "mine")
    assert (locate(TOY) / "a b.txt").read_bytes() == b"right"
    with pytest.raises(InputError, match="toy needs a b"):
        locate(TOY, tmp_path)


def test_an_altered_local_file_warns(tmp_path):
    with pytest.warns(LinkwrightWarning, match="not the published a b"):
        locate(TOY, write(tmp_path / "mine", b"other"))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("../../../out", tarfile.REGTYPE),
        ("{tmp}/out", tarfile.REGTYPE),
        ("out", tarfile.SYMTYPE),
        ("out", tarfile.FIFOTYPE),
    ],
)
def test_unsafe_members_are_refused(name, kind, tmp_path, cache):
    with pytest.raises(InputError, match=r"outside|not a file"):
        locate(TOY, pack(tmp_path / "toy.tar.xz", name.format(tmp=tmp_path), kind))
    assert not list(tmp_path.rglob("out"))
    assert not list((cache / "unpacked").iterdir())


def test_a_cut_archive_is_an_error(tmp_path):
    archive = pack(tmp_path / "toy.tar.xz")
    archive.write_bytes(archive.read_bytes()[:60])
    with pytest.raises(InputError, match="damaged"):
        locate(TOY, archive)


@pytest.mark.parametrize("name", [n for n, d in DATASETS.items() if all(d.files.values())])
def test_the_catalogue_matches_the_real_files(name, shared):
    assert altered_files(DATASETS[name], locate(DATASETS[name], shared)) == []


def test_a_file_may_be_plain_or_compressed(tmp_path):
    (packed := tmp_path / "packed").mkdir()
    (packed / "a b.txt.xz").write_bytes(lzma.compress(b"right"))
    assert altered_files(TOY, fetch(TOY, packed)) == []
    assert not [name for dataset in DATASETS.values() for name in dataset.files if ".xz" in name]


def test_each_dataset_is_pinned_to_a_commit_or_says_where_it_is():
    for dataset in DATASETS.values():
        assert dataset.source or re.search("/[0-9a-f]{40}/", dataset.address), dataset.name


def test_a_real_dataset_comes_down_whole(site, shared, monkeypatch, cli):
    umls = DATASETS["umls"]
    path = urlsplit(umls.address).path
    shutil.copytree(shared / umls.home, site.folder / path[1:])
    monkeypatch.setitem(DATASETS, "umls", replace(umls, address=site.url + path))
    assert cli("data", "fetch", "umls").code == 0
    assert len(site.asked) == 3 and altered_files(umls, find(umls)) == []
