import subprocess
import sys

import numpy as np
import pytest

from linkwright.core.errors import LinkwrightWarning
from linkwright.core.system.cache import cache_folder
from linkwright.encoders.vector_cache import VectorCache

WRITER = """
import itertools, numpy as np
from linkwright.encoders.vector_cache import VectorCache
for start in itertools.count(0, 500):
    numbers = np.arange(start, start + 500)
    VectorCache("model").write([str(n) for n in numbers], np.tile(numbers[:, None], 64))
    print(flush=True)
"""


def test_concurrent_writers_that_are_killed_leave_right_vectors():
    command = [sys.executable, "-W", "error::UserWarning", "-c", WRITER]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    try:
        assert all(writer.stdout.readline() for _ in range(4) for writer in writers)
    finally:
        for writer in writers:
            writer.kill()
            writer.communicate()
    found = list(VectorCache("model").read([str(n) for n in range(20_000)]))
    count = sum(len(rows) for rows, _ in found)
    assert count >= 2000
    assert count % 500 == 0
    assert all((vectors == np.array(rows)[:, None]).all() for rows, vectors in found)


def test_a_damaged_cache_warns_once():
    VectorCache("model").write(["a"], np.ones((1, 2)))
    cache_folder("vectors", "v1", "model.sqlite").write_text("damaged " * 100)
    cache = VectorCache("model")
    with pytest.warns(LinkwrightWarning, match="not cached") as warnings:
        assert list(cache.read(["a"])) == []
        cache.write(["a"], np.ones((1, 2)))
    assert len(warnings) == 1
