"""Run the commands of docs/benchmarks.md, and put the tables that they print into that page.

    python benchmarks/regenerate.py [--list] [SECTION ...]

A section is named by its heading's anchor, such as `word-senses`, and includes its subsections.
The page says what to run. Each block is rewritten as soon as its command ends:

    <!-- generated -->
    `python benchmarks/SCRIPT.py ARGUMENTS`

    | the tables |
    <!-- end -->

A table keeps its columns if the command prints them all, so the page may show only some.
Exits with 1 if a command fails, which leaves its block as it was.
"""

import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

from linkwright.core.system.files import atomic_file

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = {"python": [sys.executable], "linkwright": [sys.executable, "-m", "linkwright"]}

START = "<!-- generated -->"
BLOCK = re.compile(
    rf"^{START}\n`(?P<command>(?:python|linkwright) [^`\n]+)`\n"
    rf"(?P<tables>(?:(?!{START}).)*?)^<!-- end -->$",
    re.M | re.S,
)
HEADING = re.compile(r"^(#{2,}) +(.*)", re.M)
TABLE = re.compile(r"(?:^\|.*\n)+", re.M)


def blocks_of(page):
    """Return the page's text and its blocks."""
    text = page.read_text(encoding="utf-8")
    blocks = list(BLOCK.finditer(text))
    starts = {block.start() for block in blocks}
    for marker in re.finditer(f"^{START}", text, re.M):
        if marker.start() not in starts:
            line = text.count("\n", 0, marker.start()) + 1
            sys.exit(f"error: {page}:{line}: a block needs a `command` and then <!-- end -->")
    return text, blocks


def commands_of(page):
    """Return each command with the anchors of the headings that it stands under."""
    text, blocks = blocks_of(page)
    commands = {}
    for block in blocks:
        above = {}
        for marks, title in HEADING.findall(text, 0, block.start()):
            above = {level: anchor for level, anchor in above.items() if level < len(marks)}
            above[len(marks)] = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        commands[block["command"]] = list(above.values())
    return commands


def run(command):
    """Return the tables that a command prints, or none if it fails."""
    program, *arguments = shlex.split(command)
    finished = subprocess.run(
        [*PROGRAMS[program], *arguments],
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    print(finished.stdout + finished.stderr, file=sys.stderr, flush=True)
    return [] if finished.returncode else TABLE.findall(finished.stdout + "\n")


def cells(table):
    return [list(map(str.strip, re.split(r"(?<!\\)\|", row)[1:-1])) for row in table.splitlines()]


def narrowed(table, shown):
    """Keep the columns of the first table on the page whose columns this one has."""
    rows = cells(table)
    for header, *_ in map(cells, TABLE.findall(shown)):
        if set(header) < set(rows[0]):
            kept = [rows[0].index(name) for name in header]
            return "".join(f"| {' | '.join(row[at] for at in kept)} |\n" for row in rows)
    return table


def rewrite(page, command, tables):
    # Read again: the page may have been edited while the command ran.
    text, blocks = blocks_of(page)
    for block in reversed(blocks):
        if block["command"] == command:
            body = "".join(f"\n{narrowed(table, block['tables'])}" for table in tables) + "\n"
            text = text[: block.start("tables")] + body + text[block.end("tables") :]
    with atomic_file(page) as scratch:
        scratch.write_text(text, encoding="utf-8")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="all by default")
    parser.add_argument("--list", action="store_true", help="show the commands, and run none")
    parser.add_argument("--page", type=Path, default=ROOT / "docs" / "benchmarks.md")
    options = parser.parse_args(arguments)
    commands, wanted = commands_of(options.page), set(options.sections)
    if unknown := wanted.difference(*commands.values()):
        parser.error(f"no such section: {', '.join(sorted(unknown))}; see --list")
    problems = []
    for command, sections in commands.items():
        if wanted and wanted.isdisjoint(sections):
            continue
        print(f"{' > '.join(sections)}: {command}", flush=True)
        if options.list:
            continue
        if tables := run(command):
            rewrite(options.page, command, tables)
        else:
            problems.append(f"failed or printed no table, so not rewritten: {command}")
    for problem in problems:
        print(problem, file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
