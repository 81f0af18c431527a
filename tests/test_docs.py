"""The manual's examples run, and its links lead somewhere. docs/development.md has the rules."""

import doctest
import os
import re
import shutil
import subprocess
import sysconfig
import textwrap
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

FENCE = re.compile(
    r"^ *(?P<fence>`{3,})(?P<language>\w*)[^\n`]*\n(?P<body>.*?)^ *(?P=fence) *$", re.M | re.S
)
COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.M)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)", re.M)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run_console(body, page, line):
    assert body.startswith("$ "), f"{page}:{line + 1}: a console block starts with `$ `"
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    for step in COMMAND.finditer(body):
        finished = subprocess.run(
            ["bash", "-c", step["command"]],
            env={**os.environ, "PATH": path, "COLUMNS": "100"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        number = line + body.count("\n", 0, step.start()) + 1
        where = f"{page}:{number}: $ {step['command']}"
        assert finished.returncode == 0, f"{where}\nfailed:\n{finished.stderr}"
        agrees = doctest.OutputChecker().check_output(step["output"], finished.stdout, LOOSELY)
        assert agrees, f"{where}\nshows:\n{step['output']}\nbut printed:\n{finished.stdout}"


def run_doctest(body, page, line, namespace):
    session = doctest.DocTestParser().get_doctest(body, {}, page.name, str(page), line)
    session.globs = namespace  # `get_doctest` would copy it
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=LOOSELY)
    failed = runner.run(session, out=report.append, clear_globs=False).failed
    assert not failed, "".join(report)


def run_examples(page):
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in FENCE.finditer(text):
        body, line = textwrap.dedent(block["body"]), text.count("\n", 0, block.start("body"))
        if block["language"] == "console":
            run_console(body, page, line)
        elif block["language"] in ("python", "pycon"):
            if re.search(r"^>>> ", body, re.M):
                run_doctest(body, page, line, namespace)
            else:
                # The blank lines make a traceback name the page's own line.
                exec(compile("\n" * line + body, page, "exec"), namespace)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ +(.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for match in LINK.finditer(re.sub(r"`[^`]*`", "", prose(page))):
        link = urlsplit(match[1] or match[2])
        if link.scheme:
            continue
        target = page.parent / unquote(link.path) if link.path else page
        names_heading = link.fragment and target.suffix == ".md"
        if not target.exists() or (names_heading and link.fragment not in anchors(target)):
            yield link.geturl()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@each_page
def test_examples_run(page, scratch):
    run_examples(page)


@each_page
def test_relative_links_resolve(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize(
    ("language", "body"),
    [
        ("console", "$ echo one\ntwo"),
        ("console", "$ echo one"),
        ("console", "$ true\n$ false"),
        ("console", "echo no prompt"),
        ("python", ">>> 1 + 1\n3"),
        ("python", "assert 1 + 1 == 3"),
    ],
)
def test_a_wrong_example_fails(language, body, scratch):
    page = scratch / "page.md"
    page.write_text(f"```{language}\n{body}\n```\n")
    with pytest.raises(AssertionError):
        run_examples(page)


def test_blocks_share_names_and_files(scratch):
    page = scratch / "page.md"
    page.write_text(
        "```python\nfrom pathlib import Path\n```\n"
        "```sh\nfalse\n```\n"
        "```python\n>>> words = 'one two three'\n```\n"
        "```python\nPath('first').write_text(words)\n```\n"
        "```console\n$ tee second \\\n    < first\none ... three\n```\n"
    )
    run_examples(page)
    assert (scratch / "second").read_text() == "one two three"


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `title`\n[a](#a-title) [b](page.md#other) [c](gone.md) `x[0](y)`\n")
    assert list(broken_links(page)) == ["page.md#other", "gone.md"]
