import pytest

from linkwright.core.errors import LinkwrightError
from linkwright.core.system.retries import Retries, TransientError, retry_after

NOON = "Wed, 21 Oct 2015 12:00:00 GMT"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, None),
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "7", "Retry-After-Ms": "250"}, 0.25),
        ({"Retry-After": "7", "retry-after-ms": "soon"}, 7),
        ({"Retry-After": "Wed, 21 Oct 2015 12:00:30 GMT", "Date": NOON}, 30),
        ({"Retry-After": "Wed Oct 21 12:00:30 2015", "Date": NOON}, 30),
        ({"Retry-After": NOON}, 0),
        *(({"Retry-After": bad}, None) for bad in ("-1", "nan", "inf", "soon", "")),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers) == seconds


def failing(wait=None):
    def request():
        raise TransientError("busy", wait)

    return request


def test_pauses_double_with_jitter_up_to_the_bound():
    pauses = []
    with pytest.raises(LinkwrightError, match="busy; gave up after try 7"):
        Retries(7, 1, 8, pauses.append).call(failing())
    assert all(top / 2 <= p <= top for p, top in zip(pauses, [1, 2, 4, 8, 8, 8], strict=True))
    assert len(set(pauses)) == 6


def test_it_never_comes_back_earlier_than_asked():
    pauses = []
    with pytest.raises(LinkwrightError):
        Retries(3, 1, 10, pauses.append).call(failing(10))
    with pytest.raises(LinkwrightError, match="try again in 11 s"):
        Retries(3, 1, 10, pauses.append).call(failing(11))
    assert pauses == [10, 10]
