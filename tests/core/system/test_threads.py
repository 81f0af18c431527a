import os
import subprocess
import sys

import numpy  # noqa: F401  (loads BLAS)
from threadpoolctl import threadpool_info

from linkwright.core.system.threads import limited_threads, thread_count


def test_a_limit_holds_within_its_block():
    before = thread_count(), dict(os.environ)
    with limited_threads(1):
        assert {thread_count(), *(pool["num_threads"] for pool in threadpool_info())} == {1}
    assert (thread_count(), dict(os.environ)) == before


def test_the_default_follows_affinity(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 5, 9}, raising=False)
    assert thread_count() == 3


def test_the_flag_reaches_polars(tmp_path):
    (table := tmp_path / "a.csv").write_text("id,name\n1,Lamp\n")
    script = (
        "import atexit, sys; from linkwright.cli import main\n"
        "atexit.register(lambda: print(sys.modules['polars'].thread_pool_size())); main()"
    )
    command = [sys.executable, "-c", script, "link", table, table, "--jobs", "3"]
    assert subprocess.check_output(command, text=True).splitlines()[-1] == "3"
