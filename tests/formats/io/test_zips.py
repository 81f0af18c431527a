import zipfile

import pytest

from linkwright import InputError
from linkwright.formats import check_writable
from linkwright.sources import open_target

OBO = "[Term]\nid: X:1\nname: fever\n"


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("kb.obo.zip", {"kb.obo": OBO}),
        ("download.zip", {"v2/kb.obo": OBO, "README.md": "Hello", "__MACOSX/v2/._kb.obo": ""}),
        ("kb.obo.zip", {"kb.obo": OBO, "kb.owl": ""}),
        ("kb.zip", {"kb.csv": "id,name\nX:1,fever\n"}),
    ],
)
def test_the_one_file_inside_is_read(tmp_path, name, files):
    assert open_target(zipped(tmp_path / name, files))[0].labels == ["fever"]


def test_faults(tmp_path):
    with pytest.raises(InputError, match="several files"):
        open_target(zipped(tmp_path / "kb.obo.zip", {"a.obo": OBO, "b.obo": OBO}))
    path = zipped(tmp_path / "kb.obo.zip", {"kb.obo": OBO * 9})
    data = path.read_bytes()
    path.write_bytes(data[:40] + bytes(8) + data[48:])
    with pytest.raises(InputError, match="damaged"):
        open_target(path)


def test_an_archive_is_not_written_over(tmp_path):
    with pytest.raises(InputError):
        check_writable(zipped(tmp_path / "old.csv.zip", {"old.csv": "a\n"}))
