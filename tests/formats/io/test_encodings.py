import logging

import pytest

from linkwright import InputError, LinkwrightError
from linkwright.formats import assumed_encoding, read_table


def table(names):
    return "id,name\n" + "".join(f"{number},{name}\n" for number, name in enumerate(names))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Małgorzata Wiśniewska", "Tomáš Němec", "Świętokrzyskie"]),
        ("cp1251", ["Сергей Волков", "Екатеринбург"]),
        ("cp1253", ["Θεσσαλονίκη", "Νίκος Παπαδόπουλος"]),
        ("cp1254", ["Ayşe Yıldız", "Eskişehir", "Muğla"]),
        ("gbk", ["南京大学", "中国移动"]),
        ("big5", ["臺灣銀行", "國立大學"]),
        ("cp932", ["大阪ガス", "ソニー株式会社"]),
        ("cp949", ["현대자동차", "부산광역시"]),
        *(
            ("cp1252", [name])
            for name in ("Peña", "Zoë", "Genève", "Ibáñez", "£5", "O’Neil", "Ærø")
        ),
        *((wide, ["Łódź", "東京"]) for wide in ("utf-16", "utf-16-le", "utf-32", "utf-8-sig")),
    ],
)
def test_names_are_read_as_written(save, encoding, names):
    assert read_table(save(table(names).encode(encoding)))["name"].to_list() == names


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
def test_accents_that_come_late_in_a_long_file(save, encoding):
    names = ["Plain Name"] * 30_000 + ["Małgorzata Wiśniewska"]
    assert read_table(save(table(names).encode(encoding)))["name"][-1] == names[-1]


def test_a_guess_is_shown_with_the_first_accented_value(save, caplog):
    with caplog.at_level(logging.INFO, "linkwright"):
        read_table(save(table(["Ann", "Сергей Волков"]).encode()))
        assert not caplog.text
        read_table(save(table(["Ann", "Сергей Волков"]).encode("cp1251")))
    assert "read as Windows-1251, as in 'Сергей Волков'" in caplog.text


@pytest.mark.parametrize("encoding", ["cp850", "mac_roman"])
def test_the_flag_names_the_encoding_of_what_is_not_utf_8(save, cli, encoding):
    text = table(["Günther Weiß", "Noémie Lefèvre"])
    old, new = save(text.encode(encoding), "old.csv"), save(text, "new.csv")
    done = cli("link", old, new, "--method", "exact", "--encoding", encoding)
    assert "Günther Weiß\tGünther Weiß" in done.out and "Lefèvre\tNoémie Lefèvre" in done.out


def test_a_wrong_encoding_is_one_error(save):
    with assumed_encoding("ascii"), pytest.raises(InputError, match=r"line 2: .*--encoding"):
        read_table(save(table(["Peña"]).encode("cp1252")))
    for name in "klingon", "hex":
        with pytest.raises(LinkwrightError, match="no encoding"), assumed_encoding(name):
            pass
