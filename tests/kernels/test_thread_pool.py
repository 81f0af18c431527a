import threading

import pytest

from linkwright.core.system.threads import limited_threads
from linkwright.kernels.thread_pool import ThreadPool


@pytest.mark.parametrize("jobs", [1, 3])
def test_exactly_the_jobs_work_and_the_caller_is_one(jobs):
    all_at_work = threading.Barrier(jobs, timeout=30)

    def task(item):
        all_at_work.wait()
        return item, threading.get_ident()

    with limited_threads(jobs), ThreadPool() as pool:
        items, threads = zip(*pool.map(task, range(jobs)), strict=True)
    assert items == tuple(range(jobs))
    assert len(set(threads)) == jobs
    assert threading.get_ident() in threads


def test_an_error_reaches_who_asks_and_what_is_left_is_dropped():
    done = []
    with limited_threads(1), ThreadPool() as pool:
        failing, fine = pool.start(int, "x"), pool.start(int, "1")
        pool.start(done.append, 1)
        assert fine() == 1
        with pytest.raises(ValueError, match="'x'"):
            failing()
    assert not done
