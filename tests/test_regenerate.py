"""benchmarks/regenerate.py rewrites the tables that it is asked for, and nothing else."""

import runpy
import shlex
from pathlib import Path

import pytest

from linkwright.bench.catalogue import BENCHMARKS, METHODS

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = runpy.run_path(str(ROOT / "benchmarks" / "regenerate.py"))

OLD = "| old |\n|---|\n| 1 |\n"
NEW = "| new |\n|---|\n| \\1 |\n"


def block(script, tables):
    command = f"python {shlex.quote(str(script))}"
    return f"<!-- generated -->\n`{command}`\n\n{tables}\n<!-- end -->\n"


def page_text(folder, speed, other):
    return (
        f"# Page\n\n## Word senses\n\nProse.\n\n### Speed\n\n{block(folder / 'speed.py', speed)}"
        f"\n{OLD}\n## Other\n\n{block(folder / 'other.py', other)}"
    )


@pytest.fixture
def regenerate(tmp_path):
    """Return a function that regenerates a page, after the given end to its first script."""
    page = tmp_path / "page.md"
    page.write_text(page_text(tmp_path, OLD, OLD))
    (tmp_path / "other.py").write_text(f"print({NEW!r}, 'a note', {NEW!r}, sep='\\n')")

    def run(*arguments, ending=""):
        (tmp_path / "speed.py").write_text(f"import sys\nprint({NEW!r})\n{ending}")
        return SCRIPT["main"](["--page", str(page), *arguments]), page.read_text()

    return run


def test_all_tables_are_rewritten(regenerate, tmp_path):
    assert regenerate() == regenerate() == (0, page_text(tmp_path, NEW, f"{NEW}\n{NEW}"))


@pytest.mark.parametrize("section", ["word-senses", "speed"])
def test_a_section_is_rewritten_alone(regenerate, tmp_path, section):
    assert regenerate(section) == (0, page_text(tmp_path, NEW, OLD))


def test_a_table_keeps_the_columns_that_the_page_shows():
    printed = "| a | b | c |\n|---|---:|---|\n| x \\| y | 2 | 3 |\n"
    narrow = SCRIPT["narrowed"](printed, "\n| b | a |\n|---|---|\n| 0 | 0 |\n")
    assert narrow == "| b | a |\n| ---: | --- |\n| 2 | x \\| y |\n"


@pytest.mark.parametrize("ending", ["1 / 0", "sys.exit('error: no data')", "sys.exit(2)"])
def test_a_failure_keeps_its_table_and_the_rest_go_on(regenerate, tmp_path, ending):
    assert regenerate(ending=ending) == (1, page_text(tmp_path, OLD, f"{NEW}\n{NEW}"))


def test_listing_runs_nothing(regenerate, tmp_path, capsys):
    assert regenerate("--list") == (0, page_text(tmp_path, OLD, OLD))
    assert "word-senses > speed: python" in capsys.readouterr().out


def test_an_unknown_section_is_refused(regenerate, capsys):
    with pytest.raises(SystemExit):
        regenerate("sped")
    assert "no such section: sped" in capsys.readouterr().err


def test_a_block_without_an_end_is_refused(regenerate, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(page.read_text().replace("<!-- end -->", "", 1))
    with pytest.raises(SystemExit, match=r"page\.md:9: a block needs"):
        regenerate()


def test_the_real_page_names_scripts_that_exist():
    commands = [each.split() for each in SCRIPT["commands_of"](ROOT / "docs" / "benchmarks.md")]
    scripts = [words[1] for words in commands if words[0] == "python"]
    assert scripts
    assert [script for script in scripts if not (ROOT / script).is_file()] == []


def test_the_real_page_names_rows_that_exist():
    commands = [each.split() for each in SCRIPT["commands_of"](ROOT / "docs" / "benchmarks.md")]
    runs = [words[2:] for words in commands if words[:2] == ["linkwright", "bench"]]
    assert runs
    for words in runs:
        flag = words.index("--method")
        for dataset in words[:flag]:
            for method in words[flag + 1].split(","):
                assert BENCHMARKS[dataset].kind in METHODS[method].kinds
