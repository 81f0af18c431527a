import pytest

from linkwright.core.errors import InputError, MissingExtraError, import_extra
from linkwright.core.system.files import atomic_file
from linkwright.core.system.store import read_manifest, write_manifest


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_write_keeps_the_link_and_the_mode(tmp_path):
    real, alias = tmp_path / "real", tmp_path / "alias"
    real.touch(mode=0o600)
    alias.symlink_to(real)
    with atomic_file(alias) as scratch:
        scratch.write_text("new")
    assert alias.is_symlink() and real.read_text() == "new" and real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", [".", "absent/out"])
def test_an_unwritable_place_is_named(tmp_path, name):
    with pytest.raises(InputError, match="cannot write"), atomic_file(tmp_path / name):
        pass


def test_manifests_are_checked(tmp_path):
    with pytest.raises(InputError, match="not a stored model"):
        read_manifest(tmp_path, "model", 2)
    write_manifest(tmp_path, "model", 2, {"size": 3})
    assert read_manifest(tmp_path, "model", 2)["size"] == 3
    with pytest.raises(InputError, match="found model"):
        read_manifest(tmp_path, "index", 2)
    with pytest.raises(InputError, match="upgrade"):
        read_manifest(tmp_path, "model", 1)
    (tmp_path / "manifest.json").write_text("{\n?")
    with pytest.raises(InputError, match="line 2: damaged"):
        read_manifest(tmp_path, "model", 2)


@pytest.mark.parametrize(
    ("record", "wanted"),
    [
        ('{"url": "file:///l.whl", "archive_info": {}}', "linkwright[wn] @ file:///l.whl"),
        (
            '{"url": "file:///l", "vcs_info": {"vcs": "git", "commit_id": "c0"}}',
            "linkwright[wn] @ git+file:///l@c0",
        ),
        ('{"url": "file:///l", "dir_info": {}}', ".[wn]"),
        ("", ".[wn]"),
    ],
)
def test_the_install_command_follows_the_install(tmp_path, monkeypatch, record, wanted):
    (folder := tmp_path / "linkwright-0.1.0.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: linkwright\nVersion: 0.1.0\n")
    (folder / "direct_url.json").write_text(record)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(MissingExtraError) as raised:
        import_extra("no_such_module", "wn")
    assert f'pip install "{wanted}"' in str(raised.value)


def test_a_missing_extra_says_what_to_install():
    with pytest.raises(MissingExtraError, match="'torch' extra"):
        import_extra("no_such_module", "torch")
