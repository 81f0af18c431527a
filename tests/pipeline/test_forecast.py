import logging
import re

import pytest

from linkwright import LinkwrightError, read_entities
from linkwright.pipeline import forecast
from linkwright.pipeline.choice import choose
from linkwright.pipeline.options import Options

ROWS = read_entities([{"id": f"r{number}", "name": f"n{number}"} for number in range(100)])


def check(free, monkeypatch, **options):
    monkeypatch.setattr(forecast, "free_memory", lambda: free)
    monkeypatch.setattr(forecast, "used_memory", lambda: 10**8)
    asked = Options(ROWS, ROWS, **options)
    forecast.check_fit(choose(ROWS, ROWS, asked), forecast.Size(10**6), ROWS, asked)


def test_a_long_job_is_foreseen(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "linkwright")
    check(10**11, monkeypatch, top_k=20)
    assert re.search(r"up to 20,000,000 pairs and about [\d.]+ GB", caplog.text)


def test_a_refusal_names_the_largest_top_k_that_fits(monkeypatch):
    with pytest.raises(LinkwrightError, match="would fit with --top-k") as refusal:
        check(4 * 10**9, monkeypatch, top_k=100)
    top_k = int(re.search(r"--top-k (\d+)", str(refusal.value))[1])
    check(4 * 10**9, monkeypatch, top_k=top_k)
    with pytest.raises(LinkwrightError):
        check(4 * 10**9, monkeypatch, top_k=top_k + 1)


@pytest.mark.parametrize(
    ("flag", "value", "error"),
    [
        ("--max-memory", 0.001, "to try anyway"),
        ("--max-memory", "nan", "more than 0"),
        ("--jobs", 0, "at least 1"),
    ],
)
def test_the_command_refuses_in_one_line(cli, tmp_path, flag, value, error):
    (table := tmp_path / "a.csv").write_text("id,name\n1,Lamp\n")
    done = cli("link", table, table, flag, value, "-q")
    assert (done.code, done.out, done.err.count("\n")) == (1, "", 1)
    assert error in done.err
