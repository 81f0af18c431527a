import pytest

from linkwright import LinkwrightError
from linkwright.encoders import multilingual


def test_an_encoder_that_cannot_be_loaded_is_an_error_with_both_ways_out(monkeypatch, tmp_path):
    monkeypatch.setattr(multilingual, "MULTILINGUAL_ENCODER", str(tmp_path))
    with pytest.raises(LinkwrightError, match=r"linkwright\[torch\].*--encoder none"):
        multilingual.multilingual_encoder("the names are in Polish")
