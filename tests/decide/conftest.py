import pytest

from verifier.decide.search import samples


@pytest.fixture
def no_sample_points(monkeypatch):
    """The sample points stop most searches for a false goal, and would so hide a wrong rule."""
    monkeypatch.setattr(samples, "fails", lambda *_: False)
    monkeypatch.setattr(samples, "truths", lambda *_: (0, 0))
